// An entry that is not Python. It steers at a point ahead, and slows for the bends that it sees.
const readline = require("node:readline");

const CORNERING_MPS2 = 7;
const BRAKING_MPS2 = 6;
let road;

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function stationAt(alongM) {
  const stations = road.x_m.length - 1;
  const station = Math.round((alongM - road.first_station_m) / road.spacing_m);
  return road.closed ? (station + stations) % stations : clamp(station, 0, stations);
}

function drive(view) {
  if (!view.started) return { brake: 1 };
  const aim = stationAt(view.along_m + 6 + 0.4 * view.speed_mps);
  const [east, north] = [road.x_m[aim] - view.x_m, road.y_m[aim] - view.y_m];
  const ahead = east * view.heading_x + north * view.heading_y;
  const right = east * view.heading_y - north * view.heading_x;
  let safeMps = Infinity;
  for (let aheadM = 0; aheadM < 400; aheadM += 6) {
    const curvature = Math.abs(road.curvature_per_m[stationAt(view.along_m + aheadM)]);
    safeMps = Math.min(safeMps, Math.sqrt(CORNERING_MPS2 / curvature + 2 * BRAKING_MPS2 * aheadM));
  }
  const pedal = clamp((safeMps - view.speed_mps) / 3, -1, 1);
  return {
    steer: clamp(2 * Math.atan2(right, ahead), -1, 1),
    throttle: Math.max(pedal, 0),
    brake: Math.max(-pedal, 0),
  };
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  road ??= message.road;
  console.log(JSON.stringify(message.protocol ? {} : drive(message)));
});
