// The map of one run of a twin. A thing on it is named by { kind, id }, as an alert's place is.

import { byId, setText, svg } from "./dom.js";
import { drawLabels } from "./labels.js";
import { View, boxOf, centreOf } from "./view.js";
import { count, number, sentences } from "./words.js";

const maxTrackDots = 20_000;
const laneWidth = 3.4; // metres
const reach = 20; // pixels around a tap

export const same = (a, b) => a?.kind === b?.kind && a?.id === b?.id;

const keyOf = (thing) => `${thing.kind} ${thing.id}`;
const pathOf = (line) => `M${line.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}`;

function probeStyle(probe) {
  if (probe.late) return "late";
  if (probe.speed_kmh < 25) return "slow";
  return probe.speed_kmh < 60 ? "middling" : "fast";
}

function sensorStyle({ report }) {
  if (!report) return "unheard";
  return report.silent ? "silent" : "";
}

export class TwinMap {
  view = new View();
  #areas;
  #sensors;
  #hasRoads;
  #probes = [];
  #probesTotal = 0;
  #dots = new Map();
  #tracks = new Set();

  constructor(layout) {
    const toGround = (line) => line.map(([lon, lat]) => this.view.toGround(lon, lat));
    const roads = layout.roads.map(toGround);
    this.#hasRoads = roads.length > 0;
    this.#sensors = layout.sensors.map((sensor) => this.#placed(sensor));
    this.#areas = layout.areas.map(({ id, shape, threshold }) => {
      const rings = shape.flat().map(toGround);
      const path = svg("path", { d: rings.map((ring) => `${pathOf(ring)}Z`).join("") }, svg("title", {}, id));
      this.view.include(rings.flat());
      return { kind: "area", id, threshold, path, box: boxOf(rings.flat()), firstBox: boxOf(rings[0]), probes: 0 };
    });
    this.view.include(this.#sensors.map((sensor) => sensor.ground));
    if (layout.bounds) {
      const { west, south, east, north } = layout.bounds;
      this.view.include(toGround([[west, south], [east, north]]));
    }
    byId("areas").replaceChildren(...this.#areas.map((area) => area.path));
    byId("roads").setAttribute("d", roads.map(pathOf).join(""));
    byId("tracks").removeAttribute("d");
    byId("vehicles").replaceChildren();
    byId("sensors").replaceChildren();
  }

  #placed(thing) {
    return { ...thing, ground: this.view.toGround(thing.lon, thing.lat) };
  }

  update({ state, byArea }) {
    const counts = new Map(byArea.map((group) => [group.group, group.count]));
    for (const area of this.#areas) area.probes = counts.get(area.id) ?? 0;
    const reports = new Map(state.sensors.map((report) => [keyOf(report), report]));
    for (const sensor of this.#sensors) sensor.report = reports.get(keyOf(sensor));
    this.#probes = state.vehicles.map((probe) => this.#placed({ kind: "probe", ...probe }));
    this.#probesTotal = state.vehicles_total;
    this.view.include(this.#probes.map((probe) => probe.ground));
    if (!this.#hasRoads) this.#extendTracks();
  }

  // Without roads, the map shows where probes have been.
  #extendTracks() {
    if (this.#tracks.size >= maxTrackDots) return;
    for (const { ground } of this.#probes) {
      this.#tracks.add(`M${ground.map((metres) => 5 * Math.round(metres / 5))}h.01`);
    }
    byId("tracks").setAttribute("d", [...this.#tracks].join(""));
  }

  draw(selected) {
    const { width, height } = byId("map").getBoundingClientRect();
    this.view.update(width, height);
    // Probes glide from fix to fix, but must keep to the ground when that moves.
    byId("vehicles").classList.toggle("gliding", byId("ground").getAttribute("transform") === this.view.transform);
    byId("ground").setAttribute("transform", this.view.transform);
    byId("roads").setAttribute("stroke-width", Math.max(2, laneWidth * this.view.scale));
    for (const area of this.#areas) {
      area.path.classList.toggle("over", area.probes > area.threshold);
      area.path.classList.toggle("selected", same(area, selected));
    }
    this.#drawProbes();
    this.#drawSensors();
    this.#drawRing(selected);
    this.#drawScale();
    this.#drawNotes(this.#drawLabels());
  }

  #drawProbes() {
    const left = new Set(this.#dots.keys());
    for (const probe of this.#probes) {
      if (!this.#dots.has(probe.id)) {
        const dot = svg("circle", { r: 4 }, svg("title", {}, probe.id));
        byId("vehicles").append(dot);
        this.#dots.set(probe.id, dot);
      }
      const dot = this.#dots.get(probe.id);
      const [x, y] = this.view.toScreen(probe.ground);
      dot.style.transform = `translate(${x}px, ${y}px)`;
      dot.setAttribute("class", probeStyle(probe));
      left.delete(probe.id);
    }
    for (const id of left) {
      this.#dots.get(id).remove();
      this.#dots.delete(id);
    }
  }

  // The squares stay the same elements, since a browser drops a click on one that is replaced meanwhile.
  #drawSensors() {
    for (const sensor of this.#sensors) {
      sensor.square ??= svg("rect", { width: 10, height: 10 }, svg("title", {}, keyOf(sensor)));
      const [x, y] = this.view.toScreen(sensor.ground);
      sensor.square.setAttribute("x", x - 5);
      sensor.square.setAttribute("y", y - 5);
      sensor.square.setAttribute("class", `sensor ${sensorStyle(sensor)}`);
      if (!sensor.square.isConnected) byId("sensors").append(sensor.square);
    }
  }

  #drawRing(selected) {
    const ground = selected && this.#pointOf(selected);
    byId("selected").setAttribute("visibility", ground ? "visible" : "hidden");
    if (ground) byId("selected").setAttribute("transform", `translate(${this.view.toScreen(ground)})`);
  }

  #drawLabels() {
    const areas = this.#areas.map((area) => ({
      name: area.id,
      suffix: `: ${count(area.probes, "probe")}`,
      at: this.view.toScreen([centreOf(area.firstBox)[0], area.firstBox.top]),
      bottom: this.view.toScreen([0, area.firstBox.bottom])[1],
      style: "area",
    }));
    const sensors = this.#sensors.map((sensor) => ({
      name: sensor.id,
      suffix: sensor.report?.silent ? ` (${sensor.kind}, silent)` : ` (${sensor.kind})`,
      at: this.view.toScreen(sensor.ground),
      style: sensorStyle(sensor),
    }));
    const silent = sensors.filter((label) => label.style === "silent");
    const others = sensors.filter((label) => label.style !== "silent");
    return drawLabels([...silent, ...areas, ...others], sensors.map((label) => label.at), this.view);
  }

  #drawScale() {
    const most = 120 / this.view.scale;
    const power = 10 ** Math.floor(Math.log10(most));
    const metres = power * ([5, 2].find((step) => step * power <= most) ?? 1);
    byId("scale").hidden = this.view.empty;
    byId("scale").style.width = `${metres * this.view.scale}px`;
    setText("scale", metres < 1000 ? `${metres} m` : `${number(metres / 1000)} km`);
  }

  #drawNotes(labelsLeftOut) {
    const drawn = this.#probes.length;
    setText("map-notes", sentences(
      "Click or tap anything for details.",
      drawn < this.#probesTotal && `The map shows ${number(drawn)} of ${count(this.#probesTotal, "probe")}.`,
      labelsLeftOut > 0 && `Zoom in for ${count(labelsLeftOut, "more label")}.`,
      !this.#hasRoads && "Roads need a --dataset with its truth; pale dots show where probes have been.",
    ));
  }

  // #pointOf returns where a probe or a sensor is, or where an alert's probe was.
  #pointOf(thing) {
    if (thing.at) return this.view.toGround(thing.at.lon, thing.at.lat);
    return [...this.#sensors, ...this.#probes].find((other) => same(other, thing))?.ground;
  }

  // goTo moves the view to a thing, if its place is known.
  goTo(thing) {
    const point = this.#pointOf(thing);
    const box = point ? boxOf([point]) : this.#areas.find((area) => same(area, thing))?.box;
    if (box) this.view.goTo(box);
  }

  // thingsAt returns what lies at a point of the screen: sensors and probes, the nearest first, and then areas.
  thingsAt([x, y]) {
    const [east, south] = this.view.fromScreen([x, y]);
    const pixelsTo = ({ ground }) => Math.hypot(ground[0] - east, ground[1] - south) * this.view.scale;
    const near = (things) => things.filter((thing) => pixelsTo(thing) <= reach);
    // A sensor is drawn over the probes that pass it, so within its square it comes first.
    const rank = (thing) => pixelsTo(thing) - (thing.kind === "probe" ? 0 : 7);
    const points = [...near(this.#sensors), ...near(this.#probes)].sort((a, b) => rank(a) - rank(b));
    const areas = this.#areas.filter((area) => area.path.isPointInFill(new DOMPoint(east, south)));
    return [...points, ...areas].map(({ kind, id }) => ({ kind, id }));
  }
}
