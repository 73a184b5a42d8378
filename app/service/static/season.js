// A championship: its standings, calendar and sanctions, now or at an earlier version.

import { el } from "../viewer/dom.js";
import { capitalised } from "../viewer/format.js";
import { get, may, path, query, save, send } from "./api.js";
import { settingsPage } from "./season_settings.js";
import { rosterFields, withRoster } from "./roster.js";
import { calendarCard, roundPage } from "./rounds.js";
import { pointsIn, pointsInput, rulesFile } from "./season_rules.js";
import { shareCard } from "./sharing.js";
import { standingsTables } from "./standings.js";
import { button, card, details, fileInput, form, go, input, labelOf, link, moment, note, numberInput, report, row, select, table, tag } from "./widgets.js";

export const SESSIONS = [["", "As the file says"], ["race", "Race"], ["sprint", "Sprint"], ["qualifying", "Qualifying"]];

const UNITS = { grid_drop: "place", qualifying_ban: "round", race_ban: "round" };

export function newSeasonForm(seasons) {
  const open = async ({ id, points = "", drop_rounds = 0 }, data) => {
    if (!data.get("rules").size) data.set("rules", rulesFile({ drop_rounds, points: { race: pointsIn(points) } }));
    data.set("id", id.trim());
    const opened = await send("POST", "/seasons", withRoster(data));
    report(`Opened ${opened.id}.`, opened);
    go(path`/seasons/${opened.id}`);
  };
  return form(
    "Open the season",
    open,
    row(input("Season name", "id", { required: true }), numberInput("Worst rounds dropped", "drop_rounds", { min: 0, value: 0 })),
    pointsInput("Points, from first place down", "points", [25, 18, 15, 12, 10, 8, 6, 4, 2, 1]),
    rosterFields(),
    seasons.length > 0 && select("Carry licence points and bans from", "carry_from", [["", "No season"], ...seasons.map(({ id }) => id)]),
    details("Files", fileInput("A rules file, in place of those points", "rules"), fileInput("Earlier rounds, as a table of places", "results")),
  );
}

export async function seasonPage(_signal, id, view, item) {
  const [at, asOf] = [path`/seasons/${id}`, view === "version" && item];
  const [shown, standings, sanctions] = await Promise.all(["", "/standings", "/sanctions"].map((part) => get(at + part + query({ as_of: asOf }))));
  const season = { ...shown, at, standings, sanctions };
  const pages = { round: roundPage, settings: settingsPage, history: historyPage };
  const tabs = { "": "Standings", [`/round/${sanctions.next_round}`]: "Next round", "/settings": "Roster and rules", "/history": "History" };
  const tab = ([page, name]) => el("a", { href: `#${at}${page}`, "aria-current": page === ["", view, item].filter((part) => part != null).join("/") && "page" }, name);
  return [
    el(".heading", el("h1", id), asOf && tag(`As of version ${asOf}`, "bad"), standings.provisional && tag("Provisional", "warn"), el("nav", Object.entries(tabs).map(tab))),
    Object.hasOwn(pages, view) ? await pages[view](season, item) : overview(season, asOf),
  ];
}

function overview(season, asOf) {
  const { at, standings, sanctions } = season;
  const publish = may("steward") && button("Download the published site", () => save(`${at}/site`, `${season.season}.zip`));
  return el(
    ".columns.wide",
    el(
      "",
      card("Drivers", standingsTables(standings, "driver"), standings.warnings.map((one) => note(capitalised(one)))),
      standings.teams.length > 0 && card("Teams", standingsTables(standings, "team")),
    ),
    el("", !asOf && calendarCard(season, sanctions.next_round), sanctionsCard(sanctions), !asOf && shareCard(at, season.season, publish)),
  );
}

function sanctionsCard({ sanctions, licences }) {
  const due = sanctions.filter((one) => one.due);
  const owed = ({ kind, amount, served_in: served }) => {
    const left = amount - served.length;
    return labelOf(kind) + (UNITS[kind] ? `, ${left} ${UNITS[kind]}${left === 1 ? "" : "s"}` : "");
  };
  const why = (one) => note([one.why, ...one.ignored_in].join("; ignored in round "));
  const points = { Driver: (one) => one.driver, "#Licence points": (one) => one.points };
  return due.length + licences.length > 0 && card("Sanctions", table({ Driver: (one) => one.driver, Due: (one) => [owed(one), why(one)] }, due, "Nothing is due."), licences.length > 0 && table(points, licences));
}

async function historyPage({ at }) {
  const columns = {
    "#Version": ({ version }) => link(`${at}/version/${version}`, version),
    What: (one) => [capitalised(one.what), one.reason && note(one.reason)],
    "~By": (one) => one.by,
    "~When": (one) => one.at && moment(one.at),
  };
  return card("History", note("Open a version to see the standings as they were."), table(columns, (await get(`${at}/history`)).reverse()));
}
