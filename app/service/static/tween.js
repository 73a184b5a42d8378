// A spectator is sent only some frames. This plays them a little late, and fills in between.

import { FRAMES_PER_SECOND } from "../viewer/format.js";
import { clamp, mix, mixHeading, mixPlace } from "../viewer/maths.js";

const BEHIND_FRAMES = 10;
const KEPT = 8;
const CATCH_UP = 0.05;
const FRAMES_PER_MS = FRAMES_PER_SECOND / 1000;

/** Return the picture at `frame`, between two that have `frame`, `cars`, `world` and `ghost`. */
export function between(older, newer, frame) {
  const frames = newer.frame - older.frame;
  const share = frames ? (frame - older.frame) / frames : 0;
  const moved = (from, to, x, y) => {
    const place = mixPlace([from[x], from[y]], [to[x], to[y]], share, frames);
    return x in from ? { ...from, [x]: place[0], [y]: place[1] } : from;
  };
  const posed = (from, to) => ({
    ...moved(from, to, "x_m", "y_m"),
    heading_rad: mixHeading(from.heading_rad, to.heading_rad, share),
  });
  return {
    frame,
    cars: older.cars.map((car, index) => posed(car, newer.cars[index])),
    world: moved(older.world, newer.world, "ball_x_m", "ball_y_m"),
    ghost: older.ghost && newer.ghost && posed(older.ghost, newer.ghost),
  };
}

export class Tween {
  pictures = [];
  frame = 0;

  add(picture) {
    this.pictures = [...this.pictures.slice(1 - KEPT), picture];
  }

  get waiting() {
    return this.frame >= this.pictures.at(-1).frame;
  }

  /** Return the picture to show `elapsedMs` after the last one. */
  after(elapsedMs) {
    const [oldest, newest] = [this.pictures[0], this.pictures.at(-1)];
    const steady = this.frame + elapsedMs * FRAMES_PER_MS;
    const eased = mix(steady, newest.frame - BEHIND_FRAMES, CATCH_UP);
    this.frame = clamp(Math.max(eased, this.frame), oldest.frame, newest.frame);
    const older = this.pictures.findLast(({ frame }) => frame <= this.frame);
    return between(older, this.pictures.find(({ frame }) => frame > this.frame) ?? older, this.frame);
  }
}
