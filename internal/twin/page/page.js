// Ids are the user's text, so they only ever become text nodes.

const interval = 500, maxRoadDots = 20000, maxRows = 50, maxLabels = 30;
const byId = (id) => document.getElementById(id);

async function get(path) {
  const response = await fetch(`api/${path}`);
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

function html(name, ...children) {
  const element = document.createElement(name);
  element.append(...children);
  return element;
}

function svg(name, attributes, ...children) {
  const element = document.createElementNS(byId("map").namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children);
  return element;
}

// The view grows to hold all that has been seen.
const view = { west: Infinity, east: -Infinity, south: Infinity, north: -Infinity };
const roads = new Map(), dots = new Map();

function include(lon, lat) {
  view.west = Math.min(view.west, lon);
  view.east = Math.max(view.east, lon);
  view.south = Math.min(view.south, lat);
  view.north = Math.max(view.north, lat);
}

function projection() {
  const { width, height } = byId("map").getBoundingClientRect();
  const lon = (view.west + view.east) / 2, lat = (view.south + view.north) / 2, narrowing = Math.cos(lat * Math.PI / 180);
  const scale = 0.92 * Math.min(width / narrowing / Math.max(view.east - view.west, 1e-3), height / Math.max(view.north - view.south, 1e-3));
  return (x, y) => [width / 2 + (x - lon) * narrowing * scale, height / 2 - (y - lat) * scale].map((n) => Math.round(n * 10) / 10);
}

function drawAreas(areas, counts, place) {
  const labels = [];
  byId("areas").replaceChildren(...areas.map((area) => {
    const count = counts.get(area.id) ?? 0, rings = area.shape.flat().map((ring) => ring.map((corner) => place(...corner)));
    const text = `${area.id}: ${count}` + (area.threshold === undefined ? "" : ` (threshold ${area.threshold})`);
    if (areas.length <= maxLabels) {
      const xs = rings[0].map(([x]) => x).sort((a, b) => a - b), top = rings[0].reduce((least, [, y]) => Math.min(least, y), Infinity);
      labels.push(svg("text", { x: (xs[0] + xs.at(-1)) / 2, y: top - 6 }, text));
    }
    return svg("path", { d: rings.map((ring) => `M${ring.join("L")}Z`).join(""), class: count > area.threshold ? "over" : "" }, svg("title", {}, text));
  }));
  byId("labels").replaceChildren(...labels);
}

// No map is loaded, so the roads are where vehicles have been.
function drawVehicles(vehicles, place) {
  const left = new Set(dots.keys());
  for (const v of vehicles) {
    if (roads.size < maxRoadDots) roads.set(`${v.lon.toFixed(4)} ${v.lat.toFixed(4)}`, [v.lon, v.lat]);
    if (!dots.has(v.id)) dots.set(v.id, byId("vehicles").appendChild(svg("circle", { r: 4 }, svg("title", {}, v.id))));
    const dot = dots.get(v.id), [x, y] = place(v.lon, v.lat);
    dot.style.transform = `translate(${x}px, ${y}px)`;
    dot.setAttribute("class", (v.speed_kmh < 25 ? "slow" : v.speed_kmh < 60 ? "middling" : "fast") + (v.age_s > 5 ? " gone" : ""));
    left.delete(v.id);
  }
  for (const id of left) {
    dots.get(id).remove();
    dots.delete(id);
  }
  byId("roads").setAttribute("d", [...roads.values()].map((at) => `M${place(...at)}h0`).join(""));
}

function drawSensors(placed, states, place) {
  const known = new Map(states.map((s) => [`${s.kind} ${s.id}`, s]));
  byId("sensors").replaceChildren(...placed.map((s) => {
    const name = `${s.kind} ${s.id}`, state = known.get(name), [x, y] = place(s.lon, s.lat);
    return svg("rect", { x: x - 4, y: y - 4, width: 8, height: 8, class: state?.silent ? "silent" : "sensor" }, svg("title", {}, `${name}: ${state?.vehicles ?? 0} vehicles`));
  }));
}

function fillPanels(status, groups, alerts) {
  const clock = (time) => time.slice(11, 19), n = (value) => value.toLocaleString("en");
  if (status.time) {
    byId("status").textContent = `${status.time.slice(0, 10)} ${clock(status.time)} · ${n(status.vehicles)} vehicles · ${n(status.sensors)} sensors · ` +
      `${n(status.messages)} messages · ${n(status.events)} events` + (status.malformed ? ` · ${n(status.malformed)} malformed` : "");
  }
  const busiest = groups.length > maxRows ? groups.toSorted((a, b) => b.count - a.count).slice(0, maxRows) : groups;
  byId("groups").replaceChildren(...busiest.map((g) =>
    html("tr", ...[g.group, n(g.count), ...[g.mean, g.min, g.max].map((speed) => g.count ? speed.toFixed(0) : "–")].map((cell) => html("td", cell)))));
  byId("alerts").replaceChildren(...alerts.toReversed().map((a) => html("li", html("time", clock(a.time)), " ", html("b", a.subject), " ", a.text)));
}

let layout;

async function refresh() {
  if (!layout) {
    layout = await get("layout");
    if (layout.bounds) Object.assign(view, layout.bounds);
    for (const corner of layout.areas.flatMap((area) => area.shape.flat(2))) include(...corner);
  }
  const [status, state, byArea, groups] = await Promise.all(["status", "state", "aggregates?by=area", `aggregates?by=${byId("by").value}`].map(get));
  for (const v of state.vehicles) include(v.lon, v.lat);
  const place = projection();
  drawAreas(layout.areas, new Map(byArea.map((g) => [g.group, g.count])), place);
  drawVehicles(state.vehicles, place);
  drawSensors(layout.sensors, state.sensors, place);
  fillPanels(status, groups, state.alerts);
}

for (;;) {
  await refresh().catch(() => { byId("status").textContent = "The twin does not answer."; });
  await new Promise((resume) => setTimeout(resume, interval));
}
