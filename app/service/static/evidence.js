// The evidence for an incident, in the words and units that stewards use.

import { card, h, note, sentence, table, tag } from "./dom.js";

const kmh = (speedMps) => `${Math.round(speedMps * 3.6)} km/h`;
const metres = (lengthM) => `${lengthM.toFixed(1)} m`;
const seconds = (timeMs) => `${(timeMs / 1000).toFixed(2)} s`;

const MEASURES = [
  ["Point of impact", "impact", String],
  ["Speed", "speed_mps", kmh],
  ["Speed there on other laps", "usual_speed_mps", kmh],
  ["Braked before turn-in", "point_m", metres],
  ["Braked on other laps", "usual_point_m", metres],
  ["Moved toward the other", "moved_toward_m", metres],
  ["Moved under braking", "moved_under_braking_m", metres],
  ["Room left", "room_left_m", metres],
  ["Time lost", "time_lost_ms", seconds],
  ["Places lost", "places_lost", String],
];

function measurements({ attacker, defender }) {
  const cell = (car) => ([, key, shown]) => {
    const value = { ...car, ...car.braking }[key];
    return value == null ? "–" : shown(value);
  };
  const columns = {
    Measured: ([label]) => label,
    [`#${attacker.driver} (from behind)`]: cell(attacker),
    [`#${defender.driver}`]: cell(defender),
  };
  return table(columns, MEASURES);
}

export function evidenceCard(found) {
  const advice = found.at_fault ? `${found.at_fault} at fault: ${found.pattern}` : found.pattern;
  const whatIfs = {
    "What if": (one) => sentence(one.description),
    Contact: (one) => (one.contact ? `Yes, at ${kmh(one.closing_speed_mps)}` : "No"),
  };
  return card(
    "Evidence",
    found.detail && h("p", sentence(found.detail)),
    advice && h("p", tag("Advice", "warn"), " ", h("b", sentence(advice))),
    h("ul", (found.reasons ?? []).map((reason) => h("li", reason))),
    found.measurements?.attacker && measurements(found.measurements),
    found.what_if?.length > 0 && [table(whatIfs, found.what_if), note(found.caveat)],
  );
}
