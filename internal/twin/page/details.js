// The details of the selected probe, sensor or area.

import { byId, html, setText } from "./dom.js";
import { same } from "./map.js";
import { clock, count } from "./words.js";

const kinds = { probe: "Probe", area: "Area", loop: "Loop set", camera: "Camera", toll: "Toll camera" };

const position = ({ lat, lon }) => `${lat.toFixed(5)}°, ${lon.toFixed(5)}°`;
const speed = (kmh) => `${kmh.toFixed(0)} km/h`;

function probeFacts(selected, { state }) {
  const probe = state.vehicles.find(({ id }) => id === selected.id);
  const stood = selected.at && position(selected.at);
  if (!probe) return { "Stood at": stood, Now: "not on the map" };
  return {
    "Stood at": stood,
    "Vehicle type": probe.type,
    Speed: speed(probe.speed_kmh),
    "Last fix": `${clock(probe.time)} UTC${probe.late ? ", and the next is late" : ""}`,
    Position: position(probe),
  };
}

function areaFacts(selected, { layout, byArea }) {
  const { threshold } = layout.areas.find(({ id }) => id === selected.id);
  const group = byArea.find(({ group }) => group === selected.id);
  return {
    Holds: count(group.count, "probe"),
    Threshold: threshold !== undefined && count(threshold, "probe"),
    "Mean speed": group.count > 0 && speed(group.mean),
  };
}

function sensorFacts(selected, { layout, state }) {
  const placed = layout.sensors.find((sensor) => same(sensor, selected));
  const report = state.sensors.find((sensor) => same(sensor, selected));
  const where = placed ? position(placed) : "unknown without this sensor's --dataset";
  if (!report) return { State: "no report yet", Position: where };
  return {
    State: report.silent && "silent",
    "Last report": `${clock(report.time)} UTC`,
    Counted: `${count(report.vehicles, "vehicle")} ${selected.kind === "loop" ? "so far" : "in one report"}`,
    Position: where,
  };
}

export function showDetails(selected, latest) {
  byId("details").hidden = !selected;
  if (!selected) return;
  const factsOf = { probe: probeFacts, area: areaFacts }[selected.kind] ?? sensorFacts;
  const facts = Object.entries(factsOf(selected, latest)).filter(([, value]) => value);
  setText("details-title", `${kinds[selected.kind]} ${selected.id}`);
  byId("details-facts").replaceChildren(...facts.flatMap(([name, value]) => [html("dt", name), html("dd", value)]));
}
