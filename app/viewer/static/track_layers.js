// The circuit as paths, built once, in short stretches so that a frame paints only those in view.

import { mix, noise, range } from "./maths.js";

const STRETCH_STATIONS = 16;
const KERB_FROM_CURVATURE = 1 / 260;
const KERB_M = 1.1;
const STAND_M = 105;

/** The layers in painting order. Each is filled, or stroked `widthM` wide, at least `leastPx`. */
export const LAYERS = {
  verge: { colour: "#33663c" },
  gravel: { colour: "#b3a27a" },
  pitLane: { colour: "#4a4f59" },
  tarmac: { colour: "#34373e" },
  dirt: { colour: "#85653f" },
  edge: { colour: "#e9edf2", widthM: 0.22, leastPx: 0.7 },
  kerbWhite: { colour: "#f2f2f2" },
  kerbRed: { colour: "#dd2c35" },
  building: { colour: "#232833" },
  seats: { colour: "#566178", fromPxPerM: 1.5 },
  wallShadow: { colour: "#0d151066", widthM: 1.3, leastPx: 0, fromPxPerM: 3 },
  wall: { colour: "#b8c2cf", widthM: 0.5, leastPx: 0.6 },
  treeShadow: { colour: "#16321e", fromPxPerM: 2 },
  tree: { colour: "#1d4a2a" },
  treeTop: { colour: "#2c6337", fromPxPerM: 2 },
};

export function stretchesOf(road) {
  const isClear = clearanceTest(road);
  return range(Math.ceil(road.stations / STRETCH_STATIONS)).map((index) => {
    const from = index * STRETCH_STATIONS;
    const to = Math.min(from + STRETCH_STATIONS, road.stations);
    const paths = Object.fromEntries(Object.keys(LAYERS).map((name) => [name, new Path2D()]));
    laySurface(road, from, to, paths);
    for (const side of [-1, 1]) {
      layRoadside(road, from, to, side, paths);
      layScenery(road, from, to, side, paths, isClear);
    }
    const middle = (from + to) / 2;
    const reachM = Math.max(-road.wall(middle, -1), road.wall(middle, 1)) + 75;
    return { paths, middle: road.point(middle), reachM };
  });
}

/** Call `lay` on each run of stations that pass a test. Runs overlap a little, to leave no seam. */
function eachRun(from, to, passes, lay) {
  for (let first = from; first < to; first++) {
    if (!passes(first)) continue;
    let end = first;
    while (end < to && passes(end)) end++;
    lay(first, end + 0.3);
    first = end;
  }
}

function laySurface(road, from, to, paths) {
  const [left, right] = [-1, 1].map((side) => (at) => road.edge(at, side));
  road.band(
    from,
    to + 0.3,
    (at) => road.wall(at, -1),
    (at) => road.wall(at, 1),
    paths.verge,
  );
  road.band(from, to + 0.3, left, right, paths.tarmac);
  eachRun(
    from,
    to,
    (at) => road.dirt[at] > 0.4,
    (a, b) => road.band(a, b, left, right, paths.dirt),
  );
}

function layRoadside(road, from, to, side, paths) {
  const [edge, wall] = [(at) => road.edge(at, side), (at) => road.wall(at, side)];
  const beyond = (metres) => (at) =>
    edge(at) + side * Math.min(metres, side * (wall(at) - edge(at)));
  const inPits = (at) => side === pitSide(road) && road.pit_width_m[at] > 0;
  const bend = (at) => road.curvature_per_m[at];
  // A gravel trap lies outside a bend and on past it, and tapers to the wall at each end.
  const trap = (at) =>
    Math.min(
      range(14).filter((back) => side * bend(Math.round(at) + 2 - back) > 2 * KERB_FROM_CURVATURE)
        .length / 5,
      1,
    );
  const trapEdge = (at) => mix(wall(at), beyond(2.2)(at), trap(at));
  road.line(from, to, edge, paths.edge);
  road.line(from, to, wall, paths.wall);
  road.line(from, to, wall, paths.wallShadow);
  eachRun(from, to, inPits, (a, b) =>
    road.band(a, b, edge, beyond(road.pit_width_m[a]), paths.pitLane),
  );
  eachRun(
    from,
    to,
    (at) => trap(at) + trap(at + 1),
    (a, b) => road.band(a, b, trapEdge, wall, paths.gravel),
  );
  for (let at = from; at < to; at++) {
    if (Math.abs(bend(at)) < KERB_FROM_CURVATURE || road.dirt[at] > 0.4 || inPits(at)) continue;
    road.band(at, at + 1, edge, beyond(KERB_M), paths.kerbWhite);
    road.band(at, at + 0.5, edge, beyond(KERB_M), paths.kerbRed);
  }
}

export const pitSide = (road) => ({ left: -1, right: 1 })[road.pit_lane?.side];

function layScenery(road, from, to, side, paths, isClear) {
  const behindWall = (metres) => (at) => road.wall(at, side) + side * metres;
  for (let at = from; at < to; at += 2) {
    const alongM = road.first_station_m + at * road.spacing_m;
    if (Math.min(Math.abs(alongM), Math.abs(alongM - road.length_m)) < STAND_M) {
      if (!isClear(road.point(at + 1, behindWall(12)(at)), 9)) continue;
      road.band(at, at + 2.05, behindWall(2), behindWall(12), paths.building);
      for (const rowM of side === pitSide(road) ? [] : [3, 5.2, 7.4, 9.6]) {
        road.band(at + 0.1, at + 1.9, behindWall(rowM), behindWall(rowM + 1.2), paths.seats);
      }
      if (side === pitSide(road))
        road.band(at + 0.15, at + 1.85, behindWall(3), behindWall(11), paths.seats);
    } else if (noise(at, side) < 0.2 + 0.6 * noise(from, side + 7)) {
      const [x, y] = road.point(at, behindWall(6 + 30 * noise(at, side + 3))(at));
      const radius = 2 + 2.2 * noise(at, side + 5);
      if (!isClear([x, y], radius + 1)) continue;
      addDisc(paths.treeShadow, x + 0.8, y - 0.8, radius);
      addDisc(paths.tree, x, y, radius);
      addDisc(paths.treeTop, x - 0.2 * radius, y + 0.2 * radius, 0.62 * radius);
    }
  }
}

function addDisc(path, x, y, radius) {
  path.moveTo(x + radius, y);
  path.arc(x, y, radius, 0, 2 * Math.PI);
}

/** Return a test of whether a place is outside the walls of every part of the track. */
function clearanceTest(road) {
  const CELL_M = 64;
  const cells = new Map();
  const key = (x, y) => `${Math.floor(x / CELL_M)} ${Math.floor(y / CELL_M)}`;
  for (const at of range(road.stations)) {
    const cell = key(road.x_m[at], road.y_m[at]);
    if (!cells.has(cell)) cells.set(cell, []);
    cells.get(cell).push(at);
  }
  const steps = [-CELL_M, 0, CELL_M];
  return ([x, y], marginM) =>
    steps
      .flatMap((east) => steps.flatMap((north) => cells.get(key(x + east, y + north)) ?? []))
      .every((at) => {
        const [east, north] = [x - road.x_m[at], y - road.y_m[at]];
        const side = Math.sign(east * road.tangent_y[at] - north * road.tangent_x[at]) || 1;
        return Math.hypot(east, north) > side * road.wall(at, side) + marginM;
      });
}
