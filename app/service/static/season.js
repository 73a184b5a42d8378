// A championship: its standings, calendar, roster and sanctions.

import { el } from "../viewer/dom.js";
import { capitalised } from "../viewer/format.js";
import { get, may, path, save, send } from "./api.js";
import { editedRules, rulesFields, rulesFile } from "./season_rules.js";
import { button, card, details, field, fileInput, form, go, input, labelOf, link, note, numberInput, refresh, report, row, select, table, tag, textArea } from "./widgets.js";

export const SESSIONS = [["", "As the file says"], ["race", "Race"], ["sprint", "Sprint"], ["qualifying", "Qualifying"]];

const ROSTER_COLUMNS = ["driver", "number", "team", "class", "rounds", "reserve", "player_id"];
const STATE_TONES = { final: "good", provisional: "warn", void: "bad" };

function rosterField(text) {
  const box = el("textarea", { name: "typed_roster", rows: 6, spellcheck: "false" }, text);
  return [field("Roster: type it, or paste it from a spreadsheet", box), fileInput("Or a roster file", "roster")];
}

/** Send the typed text as the file `name`, if no file was chosen. */
function useTypedText(data, name, text) {
  if (!data.get(name)?.size && text) data.set(name, new File([text], `the ${name}`));
}

/** Tidy a typed roster. Rows pasted from a spreadsheet have tabs, and may bring a second header. */
function typedRoster(text = "") {
  const lines = text.split("\n").filter((line) => line.trim());
  if (/(^|[\t,;])\s*driver\s*([\t,;]|$)/i.test(lines[1] ?? "")) lines.shift();
  if (lines[1]?.includes("\t")) lines[0] = lines[0].replaceAll(",", "\t");
  return lines.length > 1 && `${lines.join("\n")}\n`;
}

export function newSeasonForm() {
  const open = async ({ id, points = "", drop_rounds = 0, typed_roster }, data) => {
    const table = points.split(/[\s,;]+/).filter(Boolean).join(", ");
    useTypedText(data, "rules", `drop_rounds = ${drop_rounds}\n[points]\nrace = [${table}]\n`);
    useTypedText(data, "roster", typedRoster(typed_roster));
    report(`Opened ${id}.`, await send("POST", "/seasons", data));
    go(path`/seasons/${id}`);
  };
  return form(
    "Open the season",
    open,
    row(input("Season name", "id", { required: true }), numberInput("Worst rounds dropped", "drop_rounds", { min: 0, value: 0 })),
    input("Points, from first place down", "points", { value: "25 18 15 12 10 8 6 4 2 1", pattern: "[0-9.,; ]+" }),
    rosterField("driver,number,team\n"),
    details("Files", fileInput("A rules file, in place of those points", "rules"), fileInput("Earlier rounds, as a table of places", "results")),
  );
}

export async function seasonPage(_signal, id) {
  const at = path`/seasons/${id}`;
  const [season, standings, sanctions] = await Promise.all([at, `${at}/standings`, `${at}/sanctions`].map(get));
  const publish = button("Download the published site", () => save(`${at}/site`, `${id}.zip`), "primary");
  return [
    el(".heading", el("h1", id), standings.provisional && tag("Provisional", "warn"), el("nav", may("steward") && publish)),
    el(
      ".columns",
      el(
        "",
        card("Drivers", standingsTable(standings, "driver"), standings.warnings.map((one) => note(capitalised(one)))),
        standings.teams.length > 0 && card("Teams", standingsTable(standings, "team")),
      ),
      el("", card("Calendar", calendar(at, season)), sanctionsCard(sanctions), rosterCard(at, season, standings)),
    ),
  ];
}

function standingsTable(standings, what) {
  const inRound = (number) => (one) => one.rounds.find(({ round }) => round === number)?.points ?? "–";
  const columns = {
    "#Pos": (one) => one.position ?? "–",
    [labelOf(what)]: (one) => el("b", one[what]),
    ...(what === "driver" && { Team: (one) => one.team }),
    Class: (one) => one.class,
    ...Object.fromEntries(standings.rounds.map((number) => [`#R${number}`, inRound(number)])),
    "#Points": (one) => el("b", one.points),
  };
  return table(columns, standings[`${what}s`], "No race counts yet. Add a result, and choose this season.");
}

function calendar(at, season) {
  const remove = async (race) => {
    if (!confirm(`Take ${race} out of this season? The race itself stays.`)) return;
    report(`${race} no longer counts.`, await send("DELETE", at + path`/races/${race}`));
    refresh();
  };
  const columns = {
    "#Round": (one) => one.round,
    Session: (one) => labelOf(one.session),
    Race: ({ race }) => race && link(path`/races/${race}`, race),
    State: ({ state }) => tag(labelOf(state), STATE_TONES[state]),
    "": ({ race }) => race && may("steward") && button("Remove", () => remove(race)),
  };
  return table(columns, season.sessions, "No round yet.");
}

function sanctionsCard({ sanctions, licences }) {
  const due = sanctions.filter((one) => one.due);
  const owed = { Driver: (one) => one.driver, Due: (one) => `${labelOf(one.kind)}: ${one.amount}`, Why: (one) => one.why };
  const points = { Driver: (one) => one.driver, "#Licence points": (one) => one.points };
  return due.length + licences.length > 0 && card("Sanctions", table(owed, due, "Nothing is due."), licences.length > 0 && table(points, licences));
}

function rosterText(roster) {
  const quoted = (cell) => (/[",\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const lines = roster.map((seat) => ROSTER_COLUMNS.map((name) => quoted(String(seatCell(seat, name)))));
  return [ROSTER_COLUMNS, ...lines].map((cells) => `${cells.join(",")}\n`).join("");
}

function seatCell(seat, name) {
  if (name === "reserve") return seat.reserve ? "yes" : "";
  if (name === "rounds") return seat.rounds.join(" ");
  return seat[name === "class" ? "car_class" : name] ?? "";
}

function amendment(rules, reason = "") {
  const data = new FormData();
  data.set("rules", rulesFile(rules));
  data.set("reason", reason);
  return data;
}

function rosterCard(at, { roster, rules }, standings) {
  const change = (method, route, bodyOf) => async (fields, data) => {
    report("The season is amended.", await send(method, at + route, bodyOf(fields, data)));
    refresh();
  };
  const withRoster = ({ typed_roster }, data) => (useTypedText(data, "roster", typedRoster(typed_roster) || typed_roster), data);
  const names = standings.drivers.map((one) => one.driver);
  const pair = row(select("This name", "driver", names), select("Is really", "into", names));
  const whom = [...names.map((driver) => ({ driver })), ...standings.teams.map(({ team }) => ({ team }))];
  const choices = whom.map(({ driver, team }, index) => [String(index), driver ?? `The team ${team}`]);
  const deduction = row(select("Deduct from", "from", choices), numberInput("Points deducted", "points", { min: 0, step: "any", required: true }));
  const deduct = ({ from, points, reason }) => amendment({ ...rules, deductions: [...rules.deductions, { ...whom[from], points, reason }] }, reason);
  const restore = (one) => change("PATCH", "", () => amendment({ ...rules, deductions: rules.deductions.filter((other) => other !== one) }));
  const deducted = {
    "Deducted from": (one) => one.driver || one.team,
    "#Points": (one) => one.points,
    Why: (one) => one.reason,
    "": (one) => may("steward") && button("Give back", restore(one)),
  };
  const columns = { "#No": (seat) => seat.number, Driver: (seat) => seat.driver, Team: (seat) => seat.team, Class: (seat) => seat.car_class };
  return card(
    "Roster and rules",
    table(columns, roster, "No roster: drivers are known by the result files."),
    rules.deductions.length > 0 && table(deducted, rules.deductions),
    may("steward") && [
      details("Edit the roster", form("Save the roster", change("PATCH", "", withRoster), rosterField(rosterText(roster)))),
      details("Edit the points and rules", form("Save the rules", change("PATCH", "", (fields) => amendment(editedRules(rules, fields))), rulesFields(rules))),
      names.length > 0 && details("Deduct points", form("Deduct them", change("PATCH", "", deduct), deduction, input("Why they are deducted", "reason", { required: true }))),
      details("Replace the rules from a file", form("Use that file", change("PATCH", "", (_, data) => data), fileInput("Rules file", "rules", { required: true }))),
      names.length > 1 && details("Merge two names", form("Merge them", change("POST", "/merges", (body) => body), pair, textArea("Why", "reason"))),
    ],
  );
}
