// Cameras. Each gives a view: the place at the middle of the picture, a scale and an angle.

import { clamp, range, turn } from "./maths.js";

export const CAMERAS = { follow: "Follow", chase: "Chase", overview: "Overview" };
const KINDS = Object.keys(CAMERAS);
export const cameraAfter = (kind) => KINDS[(KINDS.indexOf(kind) + 1) % KINDS.length];
const FOLLOW_SPAN_M = 72;
const DOTS_SPAN_M = 220;
const MOST_PX_PER_M = 60;

export class View {
  /** `box` is the part of the canvas that no panel covers. `angle` is the way that points right. */
  constructor({ x, y, scale, angle, box, width, height }) {
    Object.assign(this, { x, y, scale, angle, width, height });
    const [cos, sin] = [Math.cos(angle) * scale, Math.sin(angle) * scale];
    const [left, top] = [box.left + box.width / 2, box.top + box.height / 2];
    this.matrix = [cos, sin, sin, -cos, left - cos * x - sin * y, top - sin * x + cos * y];
  }

  toScreen(x, y) {
    const [a, b, c, d, e, f] = this.matrix;
    return [a * x + c * y + e, b * x + d * y + f];
  }

  /** Return how far a drag across the screen goes over the ground. */
  toGround(rightPx, downPx) {
    const [a, b, c, d] = this.matrix.map((cell) => cell / this.scale ** 2);
    return [a * rightPx + b * downPx, c * rightPx + d * downPx];
  }

  sees(x, y, radiusM) {
    const [left, top] = this.toScreen(x, y);
    const margin = radiusM * this.scale;
    const within = (at, size) => at > -margin && at < size + margin;
    return within(left, this.width) && within(top, this.height);
  }
}

export class Camera {
  /** With `dots`, it follows from further away, since there is no detail to see. */
  constructor(road, kind, dots = false) {
    this.spanM = dots ? DOTS_SPAN_M : FOLLOW_SPAN_M;
    this.fits = range(road.arena ? 2 : 12).map((step, _, all) =>
      road.bounds((step * Math.PI) / all.length),
    );
    this.choose(kind);
  }

  choose(kind) {
    Object.assign(this, { kind, zoom: 1, pan: [0, 0] });
  }

  zoomBy(factor) {
    this.zoom = clamp(this.zoom * factor, this.kind === "overview" ? 0.8 : 0.1, 60);
  }

  panBy([east, north]) {
    this.pan = [this.pan[0] - east, this.pan[1] - north];
  }

  /** Return the view. `screen` has the canvas's `width` and `height`, and its clear `box`. */
  view(snapshot, followed, screen) {
    const whole = this.overview(screen.box);
    const lost = [snapshot, ...snapshot.past].every(({ cars }) => cars[followed]?.hidden);
    if (lost && this.kind !== "overview") return new View({ ...whole, ...screen });
    const aim = this.kind === "overview" ? whole : this.#onCar(snapshot, followed, screen.box);
    const [x, y] = [aim.x + this.pan[0], aim.y + this.pan[1]];
    const scale = Math.min(aim.scale * this.zoom, MOST_PX_PER_M);
    return new View({ x, y, scale, angle: aim.angle, ...screen });
  }

  /** Fit the whole track in a box. North stays up, unless turning makes it much larger. */
  overview(box) {
    const fit = (bounds) => Math.min(box.width / bounds.width, box.height / bounds.height) * 0.92;
    const best = this.fits.reduce((one, other) => (fit(other) > 1.1 * fit(one) ? other : one));
    return { ...best, scale: fit(best) };
  }

  /** Aim ahead of a car. It averages the last second, so that a hit does not shake the picture. */
  #onCar({ cars, past }, followed, box) {
    const car = cars[followed];
    const recent = [car, ...past.slice(0, 15).map((then) => then.cars[followed])];
    const mean = (of) => recent.reduce((sum, one) => sum + of(one), 0) / recent.length;
    const heading = car.heading_rad + mean((one) => turn(car.heading_rad, one.heading_rad));
    const scale = Math.sqrt(box.width * box.height) / this.spanM;
    const roomM = Math.min(box.width, box.height) / (scale * this.zoom);
    const wantedM = mean((one) => 0.1 * (one.speed_mps ?? 0) + (one.camera_lead_m ?? 0));
    const leadM = Math.min(wantedM + (this.kind === "chase" ? 8 : 0), roomM / 4);
    return {
      x: car.x_m + Math.cos(heading) * leadM,
      y: car.y_m + Math.sin(heading) * leadM,
      scale,
      angle: this.kind === "chase" ? heading - Math.PI / 2 : 0,
    };
  }
}
