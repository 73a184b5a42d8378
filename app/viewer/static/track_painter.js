// Paints the ground: a circuit or a stage with its lines and boxes, or an arena.

import { SIDES } from "./liveries.js";
import { range } from "./maths.js";
import { RecordedRoad } from "./recorded_road.js";
import { LAYERS, pitSide, stretchesOf } from "./track_layers.js";

const GRASS = "#27522f";
const PAINT = "#e9edf2";
const MARKING_REACH_M = 40;
const MAP_BELOW_PX_PER_M = 1.1;

const boxHalves = (car) => [car.length_m / 2 + 0.5, car.width_m / 2 + 0.4];

export class TrackPainter {
  constructor(road, scene, colours) {
    Object.assign(this, { road, scene, colours });
    this.centreLine = road.line(0, road.stations, () => 0);
    this.recorded = scene.recording && new RecordedRoad(road, scene.recording, this.centreLine);
    const plain = road.arena || this.recorded;
    this.stretches = plain ? [] : stretchesOf(road);
    this.markings = plain ? [] : this.#markings();
  }

  /** List the start and finish lines, the grid's slots and the pit boxes. */
  #markings() {
    const { road, scene, colours } = this;
    const at = (alongM, paint) => ({ place: road.point(road.stationAt(alongM)), paint });
    const lines = road.closed ? [0] : [0, road.length_m];
    const boxes = (car, index) => [
      car.home_distance_m != null &&
        car.home_across != null &&
        at(car.home_distance_m, (pen) => this.#paintSlot(pen, car)),
      road.pit_lane &&
        car.pit_box_m != null &&
        at(car.pit_box_m, (pen) => this.#paintPitBox(pen, car, colours[index])),
    ];
    return [
      ...lines.map((alongM) => at(alongM, (pen) => this.#paintLine(pen, alongM))),
      ...scene.cars.flatMap((car, index) => (car.name ? boxes(car, index) : [])),
    ].filter(Boolean);
  }

  paint(pen, view) {
    if (this.road.arena) return this.#paintArena(pen);
    if (view.scale < MAP_BELOW_PX_PER_M) return this.#paintMap(pen, view);
    if (this.recorded) return this.recorded.paint(pen, view);
    const seen = this.stretches.filter(({ middle, reachM }) => view.sees(...middle, reachM));
    for (const [name, { colour, widthM, leastPx, fromPxPerM = 0 }] of Object.entries(LAYERS)) {
      if (view.scale < fromPxPerM) continue;
      pen.fillStyle = pen.strokeStyle = colour;
      if (widthM) pen.lineWidth = Math.max(widthM, leastPx / view.scale);
      for (const { paths } of seen) pen[widthM ? "stroke" : "fill"](paths[name]);
    }
    for (const { place, paint } of this.markings)
      if (view.sees(...place, MARKING_REACH_M)) paint(pen);
  }

  backdrop(view) {
    const dark = this.road.arena || this.recorded || view.scale < MAP_BELOW_PX_PER_M;
    return dark ? "#10161f" : GRASS;
  }

  /** Paint the road as on a map, because from far away its true width would be too thin to see. */
  #paintMap(pen, { scale }) {
    const stroke = (path, colour, widthPx) => {
      Object.assign(pen, { strokeStyle: colour, lineWidth: widthPx / scale, lineJoin: "round" });
      pen.stroke(path);
    };
    if (this.scene.recording?.edges_known === false) stroke(this.centreLine, "#3b4453", 11);
    else {
      stroke(this.centreLine, "#c9d2de", 13);
      stroke(this.centreLine, "#2b303a", 10);
    }
    const line = new Path2D();
    for (const at of [0, this.road.length_m].map((alongM) => this.road.stationAt(alongM))) {
      line.moveTo(...this.road.point(at, -12 / scale));
      line.lineTo(...this.road.point(at, 12 / scale));
    }
    stroke(line, "#ff3b4e", 4);
  }

  #at(pen, alongM, offsetM, paint) {
    const station = this.road.stationAt(alongM);
    pen.save();
    pen.translate(...this.road.point(station, offsetM));
    pen.rotate(this.road.heading(station));
    paint();
    pen.restore();
  }

  #paintLine(pen, alongM) {
    const [left, right] = [-1, 1].map((side) => this.road.edge(this.road.stationAt(alongM), side));
    const squares = Math.round((right - left) / 0.7);
    const size = (right - left) / squares;
    this.#at(pen, alongM, right, () => {
      for (const cell of range(3 * squares)) {
        const [row, column] = [cell % 3, Math.floor(cell / 3)];
        pen.fillStyle = (row + column) % 2 ? "#15171b" : PAINT;
        pen.fillRect((row - 1.5) * size, column * size, size, size);
      }
    });
  }

  #edge(alongM, side) {
    return this.road.edge(this.road.stationAt(alongM), side);
  }

  #paintSlot(pen, car) {
    const [length, width] = boxHalves(car);
    const [left, right] = [-1, 1].map((side) => this.#edge(car.home_distance_m, side));
    this.#at(pen, car.home_distance_m, left + (right - left) * car.home_across, () => {
      pen.fillStyle = "#e9edf2aa";
      pen.fillRect(length, -width, 0.2, 2 * width);
      for (const side of [-width, width - 0.15]) pen.fillRect(length - 1.2, side, 1.2, 0.15);
    });
  }

  #paintPitBox(pen, car, colour) {
    const [[length, width], side] = [boxHalves(car), pitSide(this.road)];
    this.#at(pen, car.pit_box_m, this.#edge(car.pit_box_m, side) + 4 * side, () => {
      Object.assign(pen, { strokeStyle: colour, lineWidth: 0.14 });
      pen.strokeRect(-length, -width, 2 * length, 2 * width);
    });
  }

  #paintArena(pen) {
    const { road, scene } = this;
    const [left, right] = [-1, 1].map((side) => (at) => road.wall(at, side));
    const floor = road.band(0, road.stations, left, right);
    Object.assign(pen, { strokeStyle: "#232b38", lineWidth: 14, lineJoin: "round" });
    pen.stroke(floor);
    pen.fillStyle = scene.ball ? "#2b7040" : "#34373e";
    pen.fill(floor);
    pen.fillStyle = "#ffffff0d";
    const stripe = road.stations / 12;
    for (const n of range(6))
      pen.fill(road.band(2 * n * stripe, (2 * n + 1) * stripe, left, right));
    Object.assign(pen, { strokeStyle: "#c9d2de", lineWidth: 0.6 });
    pen.stroke(floor);
    if (scene.ball) this.#paintPitch(pen, scene.ball.goal_width_m / 2);
  }

  #paintPitch(pen, postM) {
    const { road } = this;
    const half = road.stations / 2;
    Object.assign(pen, { strokeStyle: "#ffffffb0", lineWidth: 0.3 });
    pen.beginPath();
    pen.arc(...road.point(half), 9, 0, 2 * Math.PI);
    pen.moveTo(...road.point(half, road.wall(half, -1)));
    pen.lineTo(...road.point(half, road.wall(half, 1)));
    pen.stroke();
    for (const [alongM, inward, colour] of [
      [0, 1, SIDES.Blue],
      [road.length_m, -1, SIDES.Orange],
    ]) {
      this.#at(pen, alongM, 0, () => {
        pen.strokeRect(0, -postM - 6, 14 * inward, 2 * postM + 12);
        Object.assign(pen, { fillStyle: `${colour}77`, strokeStyle: colour, lineWidth: 0.6 });
        pen.fillRect(0, -postM, -4 * inward, 2 * postM);
        pen.strokeRect(0, -postM, -4 * inward, 2 * postM);
      });
    }
  }
}
