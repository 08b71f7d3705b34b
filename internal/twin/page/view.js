// The view is the part of the ground that the map shows.
// Ground coordinates are metres east and south of an origin. Screen coordinates are pixels within the map.

const metresPerDegree = 111_320;
const maxScale = 20; // pixels a metre
const minSpan = 100; // metres
const margin = 40; // pixels

export function boxOf(points, box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity }) {
  for (const [x, y] of points) {
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

export const centreOf = (box) => [(box.left + box.right) / 2, (box.top + box.bottom) / 2];

export class View {
  width = 1;
  height = 1;
  scale = 1;
  centre = [0, 0];
  // Until the user moves it, the view holds all that has been seen.
  fitting = true;
  #origin;
  #seen = boxOf([]);

  get empty() {
    return this.#seen.left > this.#seen.right;
  }

  toGround(lon, lat) {
    this.#origin ??= { lon, lat, narrowing: Math.cos(lat * Math.PI / 180) };
    const origin = this.#origin;
    return [(lon - origin.lon) * origin.narrowing * metresPerDegree, (origin.lat - lat) * metresPerDegree];
  }

  toScreen([x, y]) {
    return [this.width / 2 + (x - this.centre[0]) * this.scale, this.height / 2 + (y - this.centre[1]) * this.scale];
  }

  fromScreen([x, y]) {
    return [this.centre[0] + (x - this.width / 2) / this.scale, this.centre[1] + (y - this.height / 2) / this.scale];
  }

  // transform is toScreen for SVG.
  get transform() {
    return `translate(${this.toScreen([0, 0])}) scale(${this.scale})`;
  }

  include(points) {
    boxOf(points, this.#seen);
  }

  update(width, height) {
    this.width = width;
    this.height = height;
    if (this.fitting && !this.empty) {
      this.centre = centreOf(this.#seen);
      this.scale = this.#scaleFor(this.#seen);
    }
  }

  #scaleFor(box) {
    const along = (pixels, metres) => Math.max(pixels - margin, 1) / Math.max(metres, minSpan);
    return Math.min(along(this.width, box.right - box.left), along(this.height, box.bottom - box.top));
  }

  pan(right, down) {
    this.fitting = false;
    this.centre = [this.centre[0] - right / this.scale, this.centre[1] - down / this.scale];
  }

  // zoom keeps one point of the screen where it is.
  zoom(factor, about = [this.width / 2, this.height / 2]) {
    if (this.empty) return;
    const ground = this.fromScreen(about);
    this.scale = Math.min(Math.max(this.scale * factor, this.#scaleFor(this.#seen) / 4), maxScale);
    const [x, y] = this.toScreen(ground);
    this.pan(about[0] - x, about[1] - y);
  }

  // goTo shows a box with its surroundings. It puts it below the middle, since the details lie at the top.
  goTo(box) {
    this.centre = centreOf(box);
    this.scale = Math.min(this.#scaleFor(box) / 2.5, 1);
    this.pan(0, this.height / 6);
  }
}
