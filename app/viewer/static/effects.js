// Effects, as a pure function of one car in one frame. Each strength runs from 0 to 1.

import { ramp } from "./maths.js";

const IMPACT_FRAMES = 30;
const IMPACTS = ["contact", "wall_hit", "hit", "wrecked", "crash_damage"];

/** `sinceImpactFrames` is Infinity for a car that has hit nothing. */
export function effectsOf(car, sinceImpactFrames = Infinity) {
  const moving = ramp(car.speed_mps, 2, 12);
  const grounded = car.air_m > 0 ? 0 : 1;
  const impact = 1 - ramp(sinceImpactFrames, 0, IMPACT_FRAMES);
  const sliding = Math.max(ramp(car.tyre_skid, 0.3, 1), ramp(Math.abs(car.slip_deg), 8, 25));
  const tyres = sliding * moving * grounded * (1 - car.off_pavement);
  return {
    smoke: Math.max(tyres, ramp(car.damage_points, 60, 100), car.wrecked),
    sparks: impact,
    debris: Math.max(impact * ramp(car.damage_points, 5, 40), car.off_pavement * moving * grounded),
    motion: ramp(car.speed_mps, 45, 90),
    glow: Math.max(car.boosting, 0.6 * car.brake * ramp(car.speed_mps, 15, 50)),
    airborne: ramp(car.air_m, 0, 4),
  };
}

export function sinceImpactFrames({ frame, moments }, car) {
  const struck = ({ what, cars }) => IMPACTS.includes(what) && cars.includes(car);
  return frame - (moments.findLast(struck)?.frame ?? -Infinity);
}
