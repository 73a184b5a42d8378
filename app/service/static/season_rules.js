// A season's rules as a form. What it sends is a rules file, which the server reads like any other.

import { el } from "../viewer/dom.js";
import { checkbox, details, field, input, note, numberInput, row } from "./widgets.js";

const TABLES = { "points.race": "Race points, from first place down", "points.sprint": "Sprint points", "points.qualifying": "Qualifying points" };
const BONUSES = { "pole.points": "Points for pole", "fastest_lap.points": "For fastest lap" };
const COUNTING = {
  drop_rounds: "Worst rounds dropped",
  best_results: "Or best results counted",
  team_best_cars: "Cars that score for a team",
  "fastest_lap.within_top": "Place needed for fastest lap",
  countback_depth: "Lowest place that breaks a tie",
};
const SWITCHES = {
  by_class: "Each class scores apart",
  guests_score: "Drivers who are not on the roster score",
  reserves_score: "Reserves score for themselves",
  keep_disqualifications: "A disqualification cannot be dropped",
  "fastest_lap.in_sprints": "The fastest lap scores in sprints too",
};
const LICENCE = {
  "licence.grid_drop_at": "Points for a grid drop",
  "licence.grid_drop_places": "Places dropped",
  "licence.qualifying_ban_at": "Points for a qualifying ban",
  "licence.race_ban_at": "Points for a race ban",
  "licence.last_rounds": "Rounds that points last",
};
const EXCLUSIONS = { excluded: "Excluded drivers, one to a line", excluded_teams: "Excluded teams" };

const at = (rules, key) => key.split(".").reduce((table, name) => table[name], rules);
const each = (labels, make) => Object.entries(labels).map(([key, label]) => make(label, key));

export function rulesFields(rules) {
  const counts = (label, key) => numberInput(label, key, { min: 0, required: true, value: at(rules, key) });
  return [
    each(TABLES, (label, key) => input(label, key, { value: at(rules, key).join(" "), pattern: "[0-9.,; ]+" })),
    row(each(BONUSES, (label, key) => numberInput(label, key, { min: 0, step: "any", required: true, value: at(rules, key) }))),
    details("What counts", note("0 turns one off."), row(each(COUNTING, counts)), each(SWITCHES, (label, key) => checkbox(label, key, { checked: at(rules, key) }))),
    details("Licence points", note("0 turns one off."), row(each(LICENCE, counts))),
    details("Exclusions", each(EXCLUSIONS, (label, key) => field(label, el("textarea", { name: key, rows: 2 }, at(rules, key).join("\n"))))),
  ];
}

/** Return a copy of the rules, with the form's values in it. */
export function editedRules(rules, fields) {
  const edited = structuredClone(rules);
  const parts = (key, between) => (fields[key] ?? "").split(between).map((one) => one.trim()).filter(Boolean);
  const set = (labels, read) =>
    each(labels, (_, key) => {
      const [name, table] = key.split(".").reverse();
      (table ? edited[table] : edited)[name] = read(key);
    });
  set(TABLES, (key) => parts(key, /[\s,;]+/).map(points));
  set({ ...BONUSES, ...COUNTING, ...SWITCHES, ...LICENCE }, (key) => fields[key]);
  set(EXCLUSIONS, (key) => parts(key, "\n"));
  return edited;
}

function points(text) {
  if (Number.isNaN(Number(text))) throw new Error(`${text} is not a number of points`);
  return Number(text);
}

/** Write a value as inline TOML, whose strings, numbers and booleans are the same as JSON's. */
function inline(value) {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  return typeof value === "object" ? `{ ${assignments(value).join(", ")} }` : JSON.stringify(value);
}

const assignments = (table) => Object.entries(table).map(([name, value]) => `${name} = ${inline(value)}`);

export const rulesFile = (rules) => new File([assignments(rules).join("\n")], "the rules");
