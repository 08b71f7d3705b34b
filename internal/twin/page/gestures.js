// Mouse, touch and keys on the map.

// A pointer that moves no more pixels than this is a click or a tap.
const tapSlack = 6;
const keyStep = 60;

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

// watchGestures calls pan(right, down), zoom(factor, about) and tap(at), all in the element's own pixels.
export function watchGestures(element, { pan, zoom, tap }) {
  const pointers = new Map();
  let travelled = 0;

  function position(event) {
    const { left, top } = element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  element.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, position(event));
    travelled = pointers.size === 1 ? 0 : Infinity;
  });
  element.addEventListener("pointermove", (event) => {
    const from = pointers.get(event.pointerId);
    if (!from) return;
    const to = position(event);
    pointers.set(event.pointerId, to);
    travelled += distance(from, to);
    const other = [...pointers.values()].find((at) => at !== to);
    if (other) {
      zoom(Math.max(distance(to, other), 1) / Math.max(distance(from, other), 1), other);
    } else if (travelled > tapSlack) {
      pan(to[0] - from[0], to[1] - from[1]);
    }
  });
  for (const type of ["pointerup", "pointercancel"]) {
    element.addEventListener(type, (event) => pointers.delete(event.pointerId));
  }
  // Otherwise Chromium takes a quick drag for a fling, and the next tap only ends that.
  element.addEventListener("touchmove", (event) => {
    if (travelled > tapSlack && event.cancelable) event.preventDefault();
  }, { passive: false });
  element.addEventListener("click", (event) => {
    if (travelled <= tapSlack) tap(position(event));
  });
  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : 30 * event.deltaY;
    zoom(Math.exp(-pixels / 300), position(event));
  }, { passive: false });

  const keys = {
    "+": () => zoom(2),
    "=": () => zoom(2),
    "-": () => zoom(1 / 2),
    ArrowLeft: () => pan(keyStep, 0),
    ArrowRight: () => pan(-keyStep, 0),
    ArrowUp: () => pan(0, keyStep),
    ArrowDown: () => pan(0, -keyStep),
  };
  element.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
}
