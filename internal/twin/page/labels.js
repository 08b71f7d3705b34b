// Labels go where they cover no other label and no sensor. Those that find no room are left out.

import { byId, svg } from "./dom.js";

const height = 14;
const gap = 12; // clears the ring around a selected sensor
const maxLabels = 150;
const maxLetters = 40;
const ruler = document.createElement("canvas").getContext("2d");

const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const isFree = (box, others) => !others.some((other) => overlap(box, other));

// placesFor returns boxes near a label's point, best first, that lie within the view.
// An area's label stays centred above or below it, since elsewhere it would seem to name a neighbour.
function placesFor({ at: [x, y], style, bottom }, width, view) {
  const centred = Math.max(2, Math.min(x - width / 2, view.width - width - 2));
  const rows = [y - gap - height, y + gap, y - gap - 2 * height, y + gap + height];
  const corners = style === "area"
    ? [[centred, y - height - 2], [centred, bottom + 2]]
    : rows.flatMap((top) => [centred, x - 6, x + 6 - width].map((left) => [left, top]));
  return corners
    .map(([left, top]) => ({ x: left, y: top, width, height }))
    .filter((box) => box.x >= 0 && box.y >= 0 && box.x + width <= view.width && box.y + height <= view.height);
}

// leaderTo returns the line from a sensor to its label, as a box one pixel wide.
function leaderTo(place, [x, y]) {
  const [top, bottom] = place.y < y ? [place.y + height, y - 6] : [y + 6, place.y];
  return { x: x - 0.5, y: top, width: 1, height: bottom - top };
}

// drawLabels takes labels as { name, suffix, at, style }, the most important first, and the points of the sensors.
// An area's also has the y of its bottom. It returns how many of those in view it has left out.
export function drawLabels(labels, sensorPoints, view) {
  const inView = ([x, y]) => x >= 0 && x <= view.width && y >= 0 && y <= view.height;
  const wanted = labels.filter((label) => inView(label.at));
  const taken = [];
  const squares = sensorPoints.filter(inView).map(([x, y]) => ({ x: x - 5, y: y - 5, width: 10, height: 10 }));
  const family = getComputedStyle(document.body).fontFamily;
  const drawn = [];
  const leaders = [];
  for (const label of wanted.slice(0, maxLabels)) {
    const cut = label.name.length > maxLetters ? `${label.name.slice(0, maxLetters)}…` : label.name;
    const text = cut + label.suffix;
    ruler.font = `${label.style === "area" ? "bold" : "normal"} 12px ${family}`;
    const places = placesFor(label, ruler.measureText(text).width + 6, view);
    const leaderFor = (box) => label.style === "area" ? [] : [leaderTo(box, label.at)];
    const place = places.find((box) => isFree(box, squares) && [box, ...leaderFor(box)].every((b) => isFree(b, taken)));
    if (!place) continue;
    taken.push(place, ...leaderFor(place));
    leaders.push(...leaderFor(place).map((box) => svg("rect", box)));
    drawn.push(svg("text", { x: place.x + 3, y: place.y + height - 3, class: label.style }, text));
  }
  byId("labels").replaceChildren(...leaders, ...drawn);
  return wanted.length - drawn.length;
}
