// Paints effects. It keeps no particles, so a frame looks the same however it was reached.

import { effectsOf } from "./effects.js";
import { noise, range } from "./maths.js";

const PUFF_LASTS_FRAMES = 80;

/** Return the place `aheadM` ahead of a car's centre and `leftM` to its left. */
function beside({ x_m, y_m, heading_rad }, aheadM, leftM) {
  const [cos, sin] = [Math.cos(heading_rad), Math.sin(heading_rad)];
  return [x_m + aheadM * cos - leftM * sin, y_m + aheadM * sin + leftM * cos];
}

export function disc(pen, [x, y], radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function streak(pen, from, to, widthM, colour) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: widthM });
  pen.beginPath();
  pen.moveTo(...from);
  pen.lineTo(...to);
  pen.stroke();
}

/** Paint what is under and behind a car: smoke, dust, speed lines and glow. */
export function paintTrail(pen, snapshot, index, body, effects) {
  const car = snapshot.cars[index];
  const tailM = -body.length_m / 2;
  for (const { frame, cars } of snapshot.past) {
    const { smoke, debris } = effectsOf(cars[index]);
    const age = (snapshot.frame - frame) / PUFF_LASTS_FRAMES;
    if (age >= 1 || !(smoke || debris)) continue;
    const tint = debris > smoke ? "190 165 120" : "225 228 235";
    const colour = `rgb(${tint} / ${0.3 * Math.max(smoke, debris) * (1 - age)})`;
    disc(pen, beside(cars[index], tailM, 1.6 * (noise(frame, index) - 0.5)), 0.8 + 2 * age, colour);
  }
  for (const leftM of effects.motion ? [-0.45 * body.width_m, 0.45 * body.width_m] : []) {
    const end = beside(car, tailM - 9 * effects.motion, leftM);
    streak(pen, beside(car, tailM, leftM), end, 0.1, "#ffffff40");
  }
  for (const radius of effects.glow ? [1.3, 0.8] : []) {
    const tint = car.boosting ? "80 200 255" : "255 50 30";
    const behindM = car.boosting ? 1.6 * radius : 0;
    disc(pen, beside(car, tailM - behindM, 0), radius, `rgb(${tint} / ${0.4 * effects.glow})`);
  }
}

/** Paint what is over a car: sparks, debris and a shield. `at` is where it was hit. */
export function paintBurst(pen, car, body, { sparks, debris }, at) {
  for (const piece of range(sparks ? 16 : 0)) {
    const ray = { ...at, heading_rad: 2 * Math.PI * noise(piece) };
    const outM = 0.3 + (1.1 - sparks) * (2 + 5 * noise(piece, 1));
    streak(
      pen,
      beside(ray, outM, 0),
      beside(ray, outM + 0.7, 0),
      0.1,
      `rgb(255 214 90 / ${sparks})`,
    );
    if (piece < 8 * debris) disc(pen, beside(ray, 0.7 * outM, 0.4), 0.14, "#111318");
  }
  if (car.shielded) disc(pen, beside(car, 0, 0), 0.7 * body.length_m, "#5fd6ff44");
}
