// Paints what a mode puts on the road: patches, traps, signals, bolts, the ball, and the weather.

import { disc } from "./effects_painter.js";
import { clamp, noise, range } from "./maths.js";

const PATCH_COLOURS = {
  puddle: "#5aa7e070",
  ramp: "#d9a62e",
  speed_band: "#21d9ff80",
  pickup: "#b76bff70",
  hazard: "#ff8a1f55",
};
const BOLT_FRAMES = 18;

export function paintScenery(pen, view, road, scene, { frame, world }) {
  road.patches.forEach((patch, index) => {
    const [from, to] = [patch.from_m, patch.to_m].map((alongM) => road.stationAt(alongM));
    if (!view.sees(...road.point((from + to) / 2), patch.to_m - patch.from_m + 60)) return;
    const [left, right] = [-1, 1].map(
      (side) => (at) =>
        clamp(patch.offset_m + side * patch.half_width_m, road.edge(at, -1), road.edge(at, 1)),
    );
    const live = world.live_patch === index + 1;
    pen.fillStyle = live
      ? `rgb(255 ${60 + 120 * noise(frame >> 2)} 30)`
      : PATCH_COLOURS[patch.kind];
    pen.fill(road.band(from, to, left, right));
    if (patch.kind !== "puddle")
      paintSigns(pen, road, patch.kind, [from, to], [left, right], frame);
  });
  for (const mark of road.marks) paintMark(pen, road, mark, frame - scene.start_frame);
}

function paintSigns(pen, road, kind, [from, to], [left, right], frame) {
  Object.assign(pen, { strokeStyle: "#ffffffc0", fillStyle: "#f0dcff", lineWidth: 0.3 });
  pen.beginPath();
  if (kind === "pickup") {
    const at = (from + to) / 2;
    for (const share of [0.2, 0.5, 0.8]) {
      const [x, y] = road.point(at, left(at) + share * (right(at) - left(at)));
      for (const corner of range(4)) {
        const angle = frame / 20 + (corner * Math.PI) / 2;
        pen[corner ? "lineTo" : "moveTo"](x + Math.cos(angle), y + Math.sin(angle));
      }
    }
    return pen.fill();
  }
  for (let at = from + 0.2; at < to - 0.7; at += 1.2) {
    pen.moveTo(...road.point(at, left(at) + 0.5));
    pen.lineTo(...road.point(at + (kind === "hazard" ? 0 : 0.7), (left(at) + right(at)) / 2));
    pen.lineTo(...road.point(at, right(at) - 0.5));
  }
  pen.stroke();
}

function paintMark(pen, road, { kind, at_m, green_frames, red_frames }, raceFrames) {
  const cycle = green_frames + red_frames;
  const signal = ((raceFrames % cycle) + cycle) % cycle >= green_frames ? "#ff3b4e" : "#2ee07a";
  const colours = { signal, speed_trap: "#3fe0ff", sector: "#ffd21f66", gate: "#ffffff22" };
  if (!colours[kind] || road.arena) return;
  const at = road.stationAt(at_m);
  const depth = (kind === "signal" ? 1.4 : 0.35) / road.spacing_m;
  pen.fillStyle = colours[kind];
  const [left, right] = [-1, 1].map((side) => (here) => road.edge(here, side));
  pen.fill(road.band(at - depth, at, left, right));
}

export function paintBolts(pen, { frame, cars, moments }) {
  for (const { what, cars: involved, frame: firedAt } of moments) {
    const [from, to] = involved;
    if (what !== "hit" || !cars[to] || frame - firedAt > BOLT_FRAMES) continue;
    Object.assign(pen, { strokeStyle: "#d9a8ff", lineWidth: 0.6 * (1 - (frame - firedAt) / 20) });
    pen.beginPath();
    for (const car of [from, to]) pen.lineTo(cars[car].x_m, cars[car].y_m);
    pen.stroke();
  }
}

export function paintBall(pen, { ball_x_m: x, ball_y_m: y }, radius) {
  const spot = (colour, east, north, share) =>
    disc(pen, [x + east * radius, y + north * radius], share * radius, colour);
  spot("#00000055", 0.25, -0.25, 1);
  spot("#ffffff", 0, 0, 1);
  spot("#20242c", 0, 0, 0.27);
  for (const angle of range(5).map((n) => (x + y) / radius + n * 0.4 * Math.PI)) {
    spot("#20242c", 0.72 * Math.cos(angle), 0.72 * Math.sin(angle), 0.19);
  }
}

/** Paint rain or snow. The pen must be in screen pixels. */
export function paintWeather(pen, { width, height }, conditions, frame) {
  if (!["rain", "snow"].includes(conditions?.falling)) return;
  const [lengthPx, fallPx, widthPx] = conditions.falling === "rain" ? [16, 14, 1] : [2.5, 2, 2.5];
  Object.assign(pen, { strokeStyle: "#dbe9ff80", lineWidth: widthPx });
  pen.beginPath();
  for (const drop of range(Math.round(160 * conditions.intensity))) {
    const [x, y] = [noise(drop) * width, (noise(drop, 1) * height + frame * fallPx) % height];
    pen.moveTo(x, y);
    pen.lineTo(x - lengthPx / 4, y + lengthPx);
  }
  pen.stroke();
}
