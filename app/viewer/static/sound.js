// Sound, as a pure function of a frame. `speaker.js` plays it.

import { clamp, ramp, range } from "./maths.js";

export const RPM_BANDS = 5;
const SOUND_MPS = 343;
const HALF_VOLUME_M = 25;

/** Return each band's share of the sound, idle to redline. At most two sound, and add up to 1. */
export function rpmBands(rpm, { idle_rpm, redline_rpm }) {
  const place = ramp(rpm, idle_rpm, redline_rpm) * (RPM_BANDS - 1);
  return range(RPM_BANDS).map((band) => Math.max(1 - Math.abs(place - band), 0));
}

/** Return the factor on pitch: above 1 while the two are closing. */
export function doppler(source, listener) {
  const bearing = Math.atan2(listener.y_m - source.y_m, listener.x_m - source.x_m);
  const along = ({ speed_mps, heading_rad }) =>
    clamp(speed_mps * Math.cos(heading_rad - bearing), -SOUND_MPS / 2, SOUND_MPS / 2);
  return (SOUND_MPS - along(listener)) / (SOUND_MPS - along(source));
}

export function ambienceZone(car, road) {
  if (road.arena) return "arena";
  if (car.in_pits) return "pits";
  const fromLineM = Math.abs(
    car.progress_m - Math.round(car.progress_m / road.length_m) * road.length_m,
  );
  return fromLineM < 120 ? "grandstand" : "open";
}

/** Return a car's sound. `before` is the car a moment earlier, to tell when the throttle lifts. */
export function soundOf(car, before, body, listener, road) {
  // A channel that is absent makes no sound.
  const { rpm = 0, throttle = 0, spool = 0, tyre_skid = 0, off_pavement = 0 } = car;
  const { spool: spoolBefore = 0, throttle: throttleBefore = 0 } = before;
  const hasEngine = car.rpm != null && body.idle_rpm != null && body.redline_rpm != null;
  const distanceM = Math.hypot(car.x_m - listener.x_m, car.y_m - listener.y_m);
  return {
    bands: hasEngine ? rpmBands(rpm, body) : Array(RPM_BANDS).fill(0),
    pitchHz: (rpm / 30) * doppler(car, listener),
    volume: car.retired ? 0 : (0.45 + 0.55 * throttle) / (1 + distanceM / HALF_VOLUME_M),
    spool,
    blowOff: spoolBefore * ramp(throttleBefore - throttle, 0.3, 0.8),
    screech: tyre_skid * ramp(car.speed_mps, 3, 15) * (1 - off_pavement),
    ambience: ambienceZone(car, road),
  };
}
