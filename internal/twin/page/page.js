// The page asks the twin for its state twice a second, and passes that to its parts.

import { showFailure, showFeed, showLoading } from "./banner.js";
import { showDetails } from "./details.js";
import { byId } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { showAlerts, showGroups, showStatus } from "./lists.js";
import { TwinMap, same } from "./map.js";

// These are milliseconds. A city's roads may take a while to load.
const interval = 500;
const timeout = 3000;
const layoutTimeout = 60_000;

let latest; // the twin's last whole answer
let map;
let selected;

async function get(path, limit = timeout) {
  const response = await fetch(`api/${path}`, { signal: AbortSignal.timeout(limit) }).catch((error) => {
    // A failed connection is a TypeError, as a fault of the page's own would be.
    throw error instanceof TypeError ? new DOMException(error.message, "NetworkError") : error;
  });
  if (!response.ok) throw new Error(`api/${path} gave ${response.status} ${await response.text()}`);
  return response.json();
}

async function refresh() {
  const by = byId("by").value;
  const paths = ["status", "state", "aggregates?by=area", `aggregates?by=${by}`];
  const [status, state, byArea, groups] = await Promise.all(paths.map((path) => get(path)));
  // The feed comes last, so that its run shows a restart during the requests above.
  const feed = await get("feed");
  let layout = latest?.layout;
  if (layout?.run !== feed.run) {
    showLoading();
    layout = await get("layout", layoutTimeout);
    map = new TwinMap(layout);
    selected = undefined;
  }
  latest = { at: Date.now(), layout, feed, status, state, byArea, by, groups };
  map.update(latest);
  draw();
  showStatus(latest);
  showGroups(latest);
  showAlerts(latest, find);
  showFeed(latest);
}

function draw() {
  map?.draw(selected);
  showDetails(selected, latest);
}

function find(place) {
  selected = place;
  map.goTo(place);
  draw();
  byId("frame").scrollIntoView({ block: "center" });
}

// Things may lie on top of each other, so another tap goes on to the next.
function tap(at) {
  const things = map?.thingsAt(at) ?? [];
  const next = things.findIndex((thing) => same(thing, selected)) + 1;
  selected = things[next] ?? things[0];
  draw();
}

function zoom(factor, about) {
  map?.view.zoom(factor, about);
  draw();
}

function pan(right, down) {
  map?.view.pan(right, down);
  draw();
}

function fit() {
  if (map) map.view.fitting = true;
  draw();
}

function deselect() {
  selected = undefined;
  draw();
}

watchGestures(byId("map"), { pan, zoom, tap });
byId("zoom-in").addEventListener("click", () => zoom(2));
byId("zoom-out").addEventListener("click", () => zoom(1 / 2));
byId("zoom-fit").addEventListener("click", fit);
byId("details-close").addEventListener("click", deselect);
new ResizeObserver(draw).observe(byId("frame"));
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") deselect();
});
// A browser slows or stops the timers of a hidden tab.
document.addEventListener("visibilitychange", () => {
  if (document.body.dataset.state === "live" && Date.now() - latest.at > timeout) showLoading();
});

for (;;) {
  await refresh().catch((error) => showFailure(error, latest));
  await new Promise((resume) => setTimeout(resume, interval));
}
