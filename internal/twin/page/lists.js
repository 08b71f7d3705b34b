// The figures above and beside the map.

import { byId, html, setText } from "./dom.js";
import { clock, count, day, number, sentences } from "./words.js";

const maxRows = 50;

export function showStatus({ status }) {
  const parts = [
    status.time && `Event time ${day(status.time)} ${clock(status.time)} UTC`,
    count(status.vehicles, "probe"),
    count(status.sensors, "sensor"),
    count(status.messages, "message"),
    status.malformed && `${number(status.malformed)} malformed`,
    status.stale && `${number(status.stale)} stale`,
    count(status.events, "geofence event"),
  ];
  // A line breaks only between two figures.
  byId("status").replaceChildren(...parts.filter(Boolean).flatMap((part) => [" · ", html("span", part)]).slice(1));
}

export function showGroups({ by, groups }) {
  const cut = groups.length > maxRows;
  const shown = cut ? groups.toSorted((a, b) => b.count - a.count).slice(0, maxRows) : groups;
  byId("groups").replaceChildren(...shown.map((group) => {
    const speeds = [group.mean, group.min, group.max].map((speed) => group.count ? speed.toFixed(0) : "–");
    return html("tr", ...[group.group, number(group.count), ...speeds].map((cell) => html("td", cell)));
  }));
  setText("counted", by === "camera" ? "Vehicles" : "Probes");
  setText("groups-note", sentences(
    cut && `These are the ${maxRows} busiest of ${number(groups.length)}.`,
    groups.length === 0 && (by === "area" ? "There are no areas: give the twin --geofences." : "None so far."),
    by === "camera"
      ? "All the vehicles in each camera's latest report."
      : "Probes are the vehicles that send their GPS position, not all of the traffic.",
  ));
}

function alertItem(alert, date, onPick) {
  const time = `${day(alert.time) === date ? "" : day(alert.time)} ${clock(alert.time)}`.trim();
  const button = html("button", html("time", time), " ", html("b", alert.subject), " ", alert.text);
  button.title = "Show on the map";
  button.addEventListener("click", () => onPick(alert.place));
  return html("li", button);
}

let alertItems = new Map();

// showAlerts keeps the items that stay, so that a refresh loses neither a click nor the focus.
export function showAlerts({ feed, status, state }, onPick) {
  const date = day(status.time ?? "");
  const items = new Map();
  for (const alert of state.alerts.toReversed()) {
    const key = `${feed.run} ${date} ${alert.id} ${alert.place.kind}`;
    items.set(key, alertItems.get(key) ?? alertItem(alert, date, onPick));
  }
  for (const [key, item] of alertItems) {
    if (!items.has(key)) item.remove();
  }
  const list = byId("alerts");
  [...items.values()].forEach((item, index) => {
    if (list.children[index] !== item) list.insertBefore(item, list.children[index] ?? null);
  });
  alertItems = items;

  const listed = state.alerts.length;
  setText("alerts-note", sentences(
    listed < state.alerts_total && `These are the latest ${listed} of ${count(state.alerts_total, "alert")}.`,
    listed > 0 ? "Click or tap one to find it on the map." : "None so far.",
  ));
}
