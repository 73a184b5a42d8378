// The page's data, unpacked. It answers one question: what does the stage show at this frame?

import { clamp, countUpTo, mix, range, turn } from "./maths.js";
import { unpack } from "./unpack.js";

const PAST_EVERY_FRAMES = 4;
const PAST_STEPS = 20;
const MOMENT_LASTS_FRAMES = 210;
const BLENDED = ["progress_m", "speed_mps", "rpm", "air_m", "slip_deg", "camera_lead_m"];
// Further than any car goes in a frame: it was put back on the road, and must not glide there.
const JUMP_M_PER_FRAME = 4;

/**
 * Return the class of a car between two samples. Each channel is read only when it is asked for,
 * and one that the race does not have is undefined.
 */
function carReading(columns) {
  class Car {
    constructor(row, next, share, x_m, y_m) {
      this.row = row;
      this.next = next;
      this.share = share;
      this.x_m = x_m;
      this.y_m = y_m;
    }
  }
  const { x_m, y_m, ...gauges } = columns;
  for (const [name, all] of Object.entries(gauges)) {
    let read = ({ row }) => all[row];
    if (!all) read = () => 0;
    else if (BLENDED.includes(name))
      read = ({ row, next, share }) => mix(all[row], all[next], share);
    else if (name === "heading_rad")
      read = ({ row, next, share }) => all[row] + share * turn(all[row], all[next]);
    Object.defineProperty(Car.prototype, name, {
      get() {
        return read(this);
      },
    });
  }
  return Car;
}

export class Recording {
  static async of(pageData) {
    const parts = ["cars", "world", "tower", "traces"].map((name) => pageData[name]);
    return new Recording(pageData, ...(await Promise.all(parts.map((p) => (p ? unpack(p) : {})))));
  }

  constructor(pageData, cars, world, tower, traces) {
    Object.assign(this, { pageData, cars, world, tower, traces });
    this.lastFrame = pageData.frames - 1;
    this.samples = Math.ceil(this.lastFrame / pageData.every) + 1;
    this.moments = pageData.moments.filter((moment) => moment.frame != null);
    this.past = new Map();
    this.Car = carReading(cars);
  }

  /** What `Stage.show` takes. `frame` need not be whole. */
  shotAt(frame) {
    const upTo = (at) => countUpTo(this.moments.length, (index) => this.moments[index].frame, at);
    return {
      frame,
      ended: frame >= this.lastFrame,
      cars: this.carsAt(frame),
      world: this.#worldAt(frame),
      past: this.#pastBefore(frame),
      tower: this.towerAt(frame),
      laps: this.pageData.laps,
      moments: this.moments.slice(upTo(frame - MOMENT_LASTS_FRAMES), upTo(frame)),
    };
  }

  carsAt(frame) {
    return this.pageData.cars ? this.pageData.scene.cars.map((_, i) => this.carAt(i, frame)) : [];
  }

  carAt(car, frame) {
    const [row, next, share] = this.#rowsAt(car, frame);
    const { x_m, y_m } = this.#placeAt(this.cars, "x_m", "y_m", row, next, share);
    return new this.Car(row, next, share, x_m, y_m);
  }

  /** A look-up. The order and the words are Python's. */
  towerAt(frame) {
    const { words, layout } = this.pageData.tower;
    const boards = layout[0].count;
    const board = countUpTo(boards, (index) => this.tower.frame?.[index] ?? 0, frame) - 1;
    if (board === this.board) return this.lines;
    this.board = board;
    this.lines = range(this.pageData.laps.length).map((place) => {
      const cell = (name) => this.tower[name]?.[place * boards + board] ?? 0;
      const texts = ["gap", "interval", "state", "penalty"].map((key) => [key, words[cell(key)]]);
      return { car: cell("car"), position: cell("position") || null, ...Object.fromEntries(texts) };
    });
    return this.lines;
  }

  /** A lap's columns by distance, or null. */
  lapTrace(car, lap) {
    const { laps = [], points } = this.pageData.traces ?? {};
    const index = laps.findIndex(([whose, number]) => whose === car && number === lap);
    const cut = (column) => range(points).map((at) => column?.[index * points + at] ?? 0);
    const columns = Object.entries(this.traces);
    return index < 0 ? null : Object.fromEntries(columns.map(([name, all]) => [name, cut(all)]));
  }

  #rowsAt(car, frame) {
    const { every } = this.pageData;
    const row = clamp(Math.floor(frame / every), 0, this.samples - 1);
    const span = Math.min(every, this.lastFrame - row * every);
    if (frame >= this.lastFrame)
      return [(car + 1) * this.samples - 1, (car + 1) * this.samples - 1, 0];
    const first = car * this.samples + row;
    return [first, first + 1, clamp((frame - row * every) / span, 0, 1)];
  }

  #worldAt(frame) {
    const [row, next, share] = this.#rowsAt(0, frame);
    const readings = Object.entries(this.world).map(([name, all]) => [name, all?.[row] ?? 0]);
    if (!("ball_x_m" in this.world)) return Object.fromEntries(readings);
    const ball = this.#placeAt(this.world, "ball_x_m", "ball_y_m", row, next, share);
    return { ...Object.fromEntries(readings), ball_x_m: ball.x_m, ball_y_m: ball.y_m };
  }

  #placeAt(columns, xName, yName, row, next, share) {
    const [xs, ys] = [columns[xName], columns[yName]];
    const [x, y] = [xs?.[row] ?? 0, ys?.[row] ?? 0];
    const [east, north] = [(xs?.[next] ?? 0) - x, (ys?.[next] ?? 0) - y];
    const moved = Math.hypot(east, north) < JUMP_M_PER_FRAME * this.pageData.every ? share : 0;
    return { x_m: x + east * moved, y_m: y + north * moved };
  }

  /** Newest first. They fall on fixed frames, so smoke stays where it rose. */
  #pastBefore(frame) {
    const newest = Math.floor(frame / PAST_EVERY_FRAMES) * PAST_EVERY_FRAMES;
    const frames = range(PAST_STEPS).map((step) => newest - step * PAST_EVERY_FRAMES);
    const known = (at) => this.past.get(at) ?? { frame: at, cars: this.carsAt(at) };
    this.past = new Map(frames.filter((at) => at >= 0).map((at) => [at, known(at)]));
    return [...this.past.values()];
  }
}
