// A season's roster and rules, and the changes that a steward makes to them.

import { el } from "../viewer/dom.js";
import { get, may, send } from "./api.js";
import { numberOf, rosterFields, roundsText, withRoster } from "./roster.js";
import { rulesEditor, rulesFile } from "./season_rules.js";
import { movesCard, points } from "./standings.js";
import { button, card, decimalInput, details, fileInput, form, input, note, numberInput, refresh, report, row, select, table, tag, textArea } from "./widgets.js";

const UNDONE = "Undone: ";

export async function settingsPage(season) {
  const [kinds, seasons] = await Promise.all(["/penalty-kinds", "/seasons"].map(get));
  return el(
    ".columns",
    el("", season.rules_version === 1 && upgradeCard(season), rulesCard(season, kinds), adjustmentsCard(season)),
    el("", rosterCard(season), may("steward") && [namesCard(season), licencesCard(season, seasons)]),
  );
}

function amended(answer) {
  report("The season is amended.", answer);
  refresh(movesCard(answer));
}

/** Make a form's action. It sends the version on screen, so it cannot erase a later change. */
const amend = (season, prepare) => async (fields, data) => {
  prepare?.(data, fields);
  data.set("version", season.version);
  amended(await send("PATCH", season.at, data));
};

/** Ask which rounds a change covers, if any round has been run. */
function scopeFields({ sessions, sanctions }) {
  if (!sessions.length) return null;
  const choices = [["", "Choose one"], ["all", "All rounds, past ones too"], ["later", "From a round on"]];
  const scope = select("Which rounds does it cover?", "", choices, "", { required: true });
  const first = numberInput("First round", "from_round", { required: true, disabled: true, max: 1000, value: sanctions.next_round });
  first.hidden = true;
  scope.onchange = ({ target }) => (first.hidden = first.querySelector("input").disabled = target.value !== "later");
  return row(scope, first);
}

function upgradeCard(season) {
  return card(
    "Older rules",
    el("p", "This season keeps the rules of release 1, so only a car's first driver scores. An upgrade scores whole crews, and matches people by car number. Saving new rules upgrades it too."),
    may("steward") && form("Upgrade the season", amend(season, (data) => data.set("upgrade", true)), scopeFields(season)),
  );
}

function rulesCard(season, kinds) {
  const { rules, rules_from_round: first } = season;
  const editor = rulesEditor(rules, kinds);
  const useEdited = (data, fields) => data.set("rules", rulesFile(editor.read(fields)));
  return card(
    "Rules",
    el("p", `A race scores ${rules.points.race.join(", ") || "nothing"}.`, rules.panel.quorum > 1 && ` ${rules.panel.quorum} stewards must agree on a case.`),
    first > 1 && note(`These rules cover round ${first} on. Earlier rounds keep earlier rules.`),
    rules.offences.length > 0 && note(`Offences: ${rules.offences.map(({ name }) => name).join(", ")}.`),
    may("steward") && [
      details("Edit the points and rules", form("Save the rules", amend(season, useEdited), editor.nodes, scopeFields(season), input("Why they change (optional)", "reason"))),
      details("Replace the rules from a file", form("Use that file", amend(season), fileInput("Rules file", "rules", { required: true }), scopeFields(season))),
    ],
  );
}

function rosterCard(season) {
  const columns = {
    "#No": numberOf,
    Driver: (seat) => [el("b", seat.driver), " ", seat.reserve && tag("Reserve")],
    "~Team": (seat) => seat.team,
    "~Class": (seat) => seat.car_class,
    "~Rounds": (seat) => roundsText(seat.rounds),
  };
  return card(
    "Roster",
    may("steward") && details("Edit the roster", form("Save the roster", amend(season, withRoster), rosterFields(season.roster), scopeFields(season))),
    table(columns, season.roster, "No roster: drivers are known by the result files."),
  );
}

function adjustmentsCard({ at, rules, adjustments, standings }) {
  const adjust = async ({ driver, team }, amount, reason) => {
    report("The points are adjusted.", await send("POST", `${at}/adjustments`, { driver: driver || team, team: !driver, points: amount, reason }));
    refresh();
  };
  const made = [...rules.deductions.map((one) => ({ ...one, points: -one.points })), ...adjustments];
  const undoing = (one) => UNDONE + (one.reason ?? "");
  const alike = (one, amount, reason) => made.filter((other) => (other.driver || other.team) === (one.driver || one.team) && other.points === amount && other.reason === reason);
  const stands = (one) => !one.reason?.startsWith(UNDONE) && alike(one, one.points, one.reason).indexOf(one) >= alike(one, -one.points, undoing(one)).length;
  const columns = {
    Who: (one) => [el("b", one.driver || one.team), note([one.by, one.reason].filter(Boolean).join(": "))],
    "#Points": (one) => (one.points > 0 ? "+" : "") + points(one.points),
    "": (one) => may("steward") && stands(one) && button("Undo", () => adjust(one, -one.points, undoing(one))),
  };
  const whom = [...standings.drivers.map(({ driver }) => ({ driver })), ...standings.teams.map(({ team }) => ({ team }))];
  const fields = [
    select("Whose points", "who", whom.map(({ driver, team }, index) => [String(index), driver ?? `The team ${team}`])),
    row(select("Change", "sign", [["-1", "Deduct"], ["1", "Add"]]), decimalInput("How many points", "amount", { required: true })),
    input("Why they are adjusted", "reason", { required: true }),
  ];
  const submit = ({ who, sign, amount, reason }) => adjust(whom[who], sign * amount, reason);
  return card("Points adjustments", table(columns, made, "None."), may("steward") && whom.length > 0 && details("Add or deduct points", form("Adjust them", submit, fields)));
}

function namesCard({ at, merges, standings }) {
  const merge = async (body) => amended(await send("POST", `${at}/merges`, body));
  const names = [["", "Choose one"], ...new Set(standings.drivers.flatMap((one) => (one.crew.length > 1 ? one.crew : one.driver)))];
  const pair = row(select("This name", "driver", names, "", { required: true }), select("Is really", "into", names, "", { required: true }));
  const columns = {
    Merged: ([driver, into]) => `${driver} is ${into}`,
    "": ([driver]) => button("Undo", () => merge({ driver, into: driver, reason: "They are two people" })),
  };
  return card(
    "Names",
    table(columns, Object.entries(merges), "If one person has two spellings, merge them. You can undo it."),
    names.length > 2 && details("Merge two names", form("Merge them", merge, pair, textArea("Why they are one", "reason"))),
  );
}

function licencesCard(season, seasons) {
  const others = seasons.map(({ id }) => id).filter((id) => id !== season.season);
  const from = season.carried_from;
  return (
    others.length > 0 &&
    card(
      "Licences",
      note(from ? `Licence points and unserved sanctions came from ${from}. If a ruling has changed that season since, carry them again.` : "Bring licence points and unserved sanctions from an earlier season."),
      form("Carry them over", amend(season), select("Earlier season", "carry_from", others, from)),
    )
  );
}
