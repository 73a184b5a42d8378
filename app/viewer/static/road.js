// The road's shape: places on it, and outlines along it. An offset is positive to the right.

import { clamp, extent, mix, range } from "./maths.js";

export class Road {
  constructor(data) {
    Object.assign(this, data);
    this.stations = this.x_m.length - 1;
    const all = range(this.stations + 1);
    this.walls = [-1, 1].flatMap((side) => all.map((at) => this.point(at, this.wall(at, side))));
  }

  edge(station, side) {
    return side * (side < 0 ? this.left_m : this.right_m)[this.#wrapped(Math.round(station))];
  }

  wall(station, side) {
    const walls = side < 0 ? this.left_wall_m : this.right_wall_m;
    return side * walls[this.#wrapped(Math.round(station))];
  }

  stationAt(alongM) {
    return (alongM - this.first_station_m) / this.spacing_m;
  }

  /** Return the `[x, y]` at a station, which need not be whole. */
  point(station, offsetM = 0) {
    const [x, y, east, north] = this.#between(station);
    return [x + north * offsetM, y - east * offsetM];
  }

  heading(station) {
    const [, , east, north] = this.#between(station);
    return Math.atan2(north, east);
  }

  /** Trace a line beside the centre line, `offsetAt(station)` away. */
  line(from, to, offsetAt, path = new Path2D()) {
    this.#points(from, to, offsetAt).forEach((at, index) =>
      path[index ? "lineTo" : "moveTo"](...at),
    );
    return path;
  }

  /** Trace the area between two such lines. */
  band(from, to, oneAt, otherAt, path = new Path2D()) {
    this.line(from, to, oneAt, path);
    for (const point of this.#points(from, to, otherAt).reverse()) path.lineTo(...point);
    path.closePath();
    return path;
  }

  /** Return the middle and size of the whole track, seen at an angle. */
  bounds(angle) {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const [west, east] = extent(this.walls.map(([x, y]) => x * cos + y * sin));
    const [south, north] = extent(this.walls.map(([x, y]) => y * cos - x * sin));
    const [across, up] = [(west + east) / 2, (south + north) / 2];
    const middle = { x: across * cos - up * sin, y: across * sin + up * cos };
    return { ...middle, angle, width: east - west, height: north - south };
  }

  #wrapped(station) {
    const count = this.stations;
    return this.closed ? ((station % count) + count) % count : clamp(station, 0, count);
  }

  #between(station) {
    const place = this.#wrapped(station);
    const at = Math.min(Math.floor(place), this.stations - 1);
    const columns = [this.x_m, this.y_m, this.tangent_x, this.tangent_y];
    return columns.map((column) => mix(column[at], column[at + 1], place - at));
  }

  #points(from, to, offsetAt) {
    const inner = range(Math.max(Math.ceil(to) - Math.floor(from) - 1, 0));
    const stations = [from, ...inner.map((step) => Math.floor(from) + 1 + step), to];
    return stations.map((station) => this.point(station, offsetAt(station)));
  }
}
