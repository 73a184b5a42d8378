// Effects, as a pure function of one car in one frame. Each strength runs from 0 to 1.

import { ramp } from "./maths.js";

/** A snapshot's `past` has this many steps, this many frames apart. Trails are drawn from it. */
export const [PAST_STEPS, PAST_EVERY_FRAMES] = [20, 4];
const IMPACT_FRAMES = 30;
const IMPACTS = ["contact", "wall_hit", "hit", "wrecked", "crash_damage"];

/** Return each effect's strength. `sinceImpactFrames` is Infinity for a car that hit nothing. */
export function effectsOf(car, sinceImpactFrames = Infinity) {
  // A channel that is absent causes no effect.
  const { tyre_skid = 0, slip_deg = 0, off_pavement = 0, air_m = 0 } = car;
  const { damage_points = 0, wrecked = 0, boosting = 0, brake = 0 } = car;
  const moving = ramp(car.speed_mps, 2, 12);
  const grounded = air_m > 0 ? 0 : 1;
  const impact = 1 - ramp(sinceImpactFrames, 0, IMPACT_FRAMES);
  const sliding = Math.max(ramp(tyre_skid, 0.3, 1), ramp(Math.abs(slip_deg), 8, 25));
  const tyres = sliding * moving * grounded * (1 - off_pavement);
  return {
    smoke: Math.max(tyres, ramp(damage_points, 60, 100), wrecked),
    sparks: impact,
    debris: Math.max(impact * ramp(damage_points, 5, 40), off_pavement * moving * grounded),
    motion: ramp(car.speed_mps, 45, 90),
    glow: Math.max(boosting, 0.6 * brake * ramp(car.speed_mps, 15, 50)),
    airborne: ramp(air_m, 0, 4),
  };
}

export function sinceImpactFrames({ frame, moments }, car) {
  const struck = ({ what, cars }) => IMPACTS.includes(what) && cars.includes(car);
  return frame - (moments.findLast(struck)?.frame ?? -Infinity);
}
