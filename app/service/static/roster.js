// A roster as text that can be typed, pasted and edited.

import { el } from "../viewer/dom.js";
import { field, fileInput, note } from "./widgets.js";

const COLUMNS = ["driver", "number", "team", "class", "rounds", "reserve", "player_id", "car"];
const LAST_ROUND = 1000;
const NAME_HEADING = /^(drivers?|(driver[ _]|full[ _])?name)$/i;

export function rosterFields(roster = []) {
  const text = roster.length ? rosterText(roster) : "";
  const box = el("textarea.fixed", { name: "typed_roster", rows: 6, wrap: "off", spellcheck: "false", placeholder: "Ada Brandt, 7, Basalt, Pro" }, text);
  return [
    field("Roster: type it, or paste it from a spreadsheet", box),
    note("One line for each person: driver, number, team, class. A crew shares one number. For other columns, begin with a header."),
    fileInput("Or a roster file", "roster"),
  ];
}

/** Move the typed roster into the form's file, unless a file was chosen. */
export function withRoster(data) {
  const text = withHeader(data.get("typed_roster"));
  if (!data.get("roster")?.size && text) data.set("roster", new File([text], "the roster"));
  return data;
}

const separatorOf = (line) => ["\t", ";"].find((one) => line.includes(one)) ?? ",";
const cellsOf = (line) => line.replace(/"[^"]*,[^"]*"/g, "name with a comma").split(separatorOf(line)).map((cell) => cell.replaceAll('"', "").trim());
const namesAColumn = (line) => cellsOf(line).some((cell) => NAME_HEADING.test(cell));

/** Give typed rows one header. Pasted rows have tabs, and may bring a header of their own. */
function withHeader(text) {
  const lines = text.split(/\r?\n/).filter((line) => line.trim());
  if (!lines.length) return "";
  if (lines.length > 1 && namesAColumn(lines[1])) lines.shift();
  const [, number = ""] = cellsOf(lines[0]);
  if (!namesAColumn(lines[0]) && /^#?\d*$/.test(number)) lines.unshift(COLUMNS.join(separatorOf(lines.join())));
  if (lines[1]?.includes("\t")) lines[0] = lines[0].replaceAll(",", "\t");
  return `${lines.join("\n")}\n`;
}

/** Write rounds as `1-4 7 9-`. */
export function roundsText(rounds) {
  const held = new Set(rounds);
  const lasts = rounds.filter((round) => !held.has(round + 1));
  const span = (first, at) => (lasts[at] === LAST_ROUND ? `${first}-` : lasts[at] > first ? `${first}-${lasts[at]}` : first);
  return rounds.filter((round) => !held.has(round - 1)).map(span).join(" ");
}

export const numberOf = (seat) => seat.number_text || seat.number;

function rosterText(roster) {
  const quoted = (cell) => (/[",;\t\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  const cells = (seat) => ({ ...seat, number: numberOf(seat), class: seat.car_class, rounds: roundsText(seat.rounds), reserve: seat.reserve ? "yes" : "" });
  const lines = roster.map(cells).map((seat) => COLUMNS.map((name) => quoted(String(seat[name] ?? ""))));
  return [COLUMNS, ...lines].map((line) => `${line.join(",")}\n`).join("");
}
