// A season's rules as a form. What it sends is a rules file, which the server reads like any other.

import { el } from "../viewer/dom.js";
import { amountInput, kindChoices } from "./penalty_fields.js";
import { button, checkbox, decimal, decimalInput, details, field, input, note, numberInput, row, select } from "./widgets.js";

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
const SHARE = { "crews.min_share_percent": "Least share of the laps to score, in percent" };
const PANEL = { "panel.quorum": "Stewards who must agree", "panel.statement_hours": "Hours to make a statement" };
const EXCEPTIONS = { "panel.allow_exceptions": "Our only steward may decide in spite of a conflict of interest, and the record shows it" };
const SCORERS = [["drivers", "Each driver in it"], ["cars", "The car itself"]];
const NAME_A_LAP = ["deleted_lap", "result_at_lap"];

const at = (rules, key) => key.split(".").reduce((table, name) => table[name], rules);
const each = (labels, make) => Object.entries(labels).map(([key, label]) => make(label, key));

/** Read a table of points. One comma between digits is a decimal mark, and more than one make a list. */
export function pointsIn(text = "") {
  const words = text.split(/[\s;]+/).map((word) => word.replace(/^,|,$/g, ""));
  return words.flatMap((word) => (/^\d+,\d+$/.test(word) ? word : word.split(","))).filter(Boolean).map(decimal);
}

/** Make the field for a table of points, with a line that says how it is read. */
export function pointsInput(label, name, table) {
  const [typed, reading] = [input(label, name, { value: table.join(" "), pattern: "[0-9.,; ]+" }), note()];
  const read = () => {
    try {
      reading.textContent = pointsIn(typed.querySelector("input").value).map((one, place) => `P${place + 1}\u00a0${one}`).join(" · ");
    } catch (error) {
      reading.textContent = error.message;
    }
  };
  typed.oninput = read;
  read();
  return [typed, reading];
}

function offenceLine(kinds, { name, penalty, amount, licence_points: licence = 0 }) {
  const [title, picker] = [input("Offence", "", { value: name }), select("Usual penalty", "", kindChoices(kinds), penalty)];
  const [size, points] = [el(""), numberInput("Licence points", "", { min: 0, value: licence })];
  const valueOf = (part) => part.querySelector("input, select")?.value;
  const showAmount = (value) => size.replaceChildren(amountInput(kinds.find(({ kind }) => kind === valueOf(picker)), value) || "");
  picker.onchange = () => showAmount();
  showAmount(amount);
  const read = () => ({ name: valueOf(title).trim(), penalty: valueOf(picker) || null, amount: decimal(valueOf(size) ?? "0"), licence_points: Number(valueOf(points)) });
  return { node: el(".item", title, row(picker, size, points)), read };
}

/** Return the form's fields, and a function from their values to the edited rules. */
export function rulesEditor(rules, kinds) {
  const counts = (label, key) => numberInput(label, key, { min: 0, required: true, value: at(rules, key) });
  const toggles = (label, key) => checkbox(label, key, { checked: at(rules, key) });
  const usual = kinds.filter(({ kind }) => !NAME_A_LAP.includes(kind));
  const offences = rules.offences.map((one) => offenceLine(usual, one));
  const list = el(".stack", offences.map(({ node }) => node));
  const addOffence = () => {
    offences.push(offenceLine(usual, {}));
    list.append(offences.at(-1).node);
  };
  const nodes = [
    each(TABLES, (label, key) => pointsInput(label, key, at(rules, key))),
    row(each(BONUSES, (label, key) => decimalInput(label, key, { required: true, value: at(rules, key) }))),
    details("What counts", note("0 turns one off."), row(each(COUNTING, counts)), each(SWITCHES, toggles)),
    details("Shared cars", row(select("Who scores", "crews.score", SCORERS, rules.crews.score), each(SHARE, counts))),
    details("The stewards' panel", row(each(PANEL, counts)), each(EXCEPTIONS, toggles)),
    details("Offences", list, note("To remove one, clear its name."), row(button("Add an offence", addOffence))),
    details("Licence points", note("0 turns one off."), row(each(LICENCE, counts))),
    details("Exclusions", each(EXCLUSIONS, (label, key) => field(label, el("textarea", { name: key, rows: 2 }, at(rules, key).join("\n"))))),
  ];
  const read = (fields) => ({ ...editedRules(rules, fields), offences: offences.map((one) => one.read()).filter(({ name }) => name) });
  return { nodes, read };
}

function editedRules(rules, fields) {
  const edited = structuredClone(rules);
  const set = (labels, read) =>
    each(labels, (_, key) => {
      const [name, table] = key.split(".").reverse();
      (table ? edited[table] : edited)[name] = read(fields[key]);
    });
  set(TABLES, pointsIn);
  set({ ...BONUSES, ...COUNTING, ...SWITCHES, ...LICENCE, ...SHARE, ...PANEL, ...EXCEPTIONS }, (value) => value);
  set(EXCLUSIONS, (text = "") => text.split("\n").map((one) => one.trim()).filter(Boolean));
  edited.crews.score = fields["crews.score"];
  return edited;
}

/** Write a value as inline TOML, whose strings, numbers and booleans are the same as JSON's. */
function inline(value) {
  if (Array.isArray(value)) return `[${value.map(inline).join(", ")}]`;
  return typeof value === "object" ? `{ ${assignments(value).join(", ")} }` : JSON.stringify(value);
}

const assignments = (table) => Object.entries(table).filter(([, value]) => value != null).map(([name, value]) => `${name} = ${inline(value)}`);

export const rulesFile = (rules) => new File([assignments(rules).join("\n")], "the rules");
