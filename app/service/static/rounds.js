// A season's rounds: the calendar, and for one round its sign-up, its grid and its entry lists.

import { el, fill } from "../viewer/dom.js";
import { get, may, path, query, saveAs, send, session } from "./api.js";
import { byClass } from "./results.js";
import { button, card, checkbox, details, form, input, labelOf, link, moment, note, notify, numberInput, refresh, report, row, select, table, tag, whenReady } from "./widgets.js";

const STATE_TONES = { final: "good", provisional: "warn", void: "bad" };
const SOURCES = { qualifying: "its qualifying", race: "the last race", standings: "the standings" };
const GAMES = { ac: "Assetto Corsa", acc: "Competizione" };
const PAST_ROUNDS_SHOWN = 3;
const ANSWERS = [["yes", "Will race"], ["no", "Will not race"]];

const planOf = (season, number) => season.calendar.find(({ round }) => round === number) ?? { attending: [], absent: [] };
const whereAndWhen = ({ venue, date }) => [venue, date && moment(date)].filter(Boolean).join(" · ");

export function calendarCard(season, nextRound) {
  const numbers = new Set([...season.sessions, ...season.calendar].map(({ round }) => round)).add(nextRound);
  const entry = (number) =>
    el(
      ".item",
      el("p", link(`${season.at}/round/${number}`, el("b", `Round ${number}`)), " ", whereAndWhen(planOf(season, number)), " ", number === nextRound && tag("Next", "good")),
      number === nextRound && link(`${season.at}/round/${number}`, "Sign-up and grid"),
      row(season.sessions.filter(({ round }) => round === number).map(sessionLink)),
    );
  const rounds = [...numbers].sort((one, other) => one - other);
  const earlier = rounds.splice(0, Math.max(rounds.indexOf(nextRound) - PAST_ROUNDS_SHOWN, 0));
  return card(
    "Calendar",
    earlier.length > 0 && details("Earlier rounds", earlier.map(entry)),
    rounds.map(entry),
    may("steward") && details("Put a round on the calendar", scheduleForm(season, Math.max(nextRound - 1, ...season.calendar.map(({ round }) => round)) + 1)),
  );
}

function sessionLink({ race, session: kind, state }) {
  return el("span", race ? link(path`/races/${race}`, labelOf(kind)) : labelOf(kind), " ", state !== "final" && tag(labelOf(state), STATE_TONES[state]));
}

function scheduleForm(season, number) {
  const { date, venue } = planOf(season, number);
  const local = date?.includes("T") ? new Date(date).toLocaleString("sv") : (date ?? "");
  const schedule = async ({ round, day = "", time, venue }) => {
    if (time && !day) throw new Error("give the day as well as the time");
    await send("PUT", `${season.at}/rounds/${round}`, { venue, date: time ? new Date(`${day}T${time}`).toISOString() : day });
    notify(day || venue ? `Round ${round} is on the calendar.` : `Round ${round} has no date or venue.`);
    refresh();
  };
  return form(
    "Save the round",
    schedule,
    row(numberInput("Round", "round", { required: true, max: 1000, value: number }), input("Venue", "venue", { value: venue })),
    row(input("Day", "day", { type: "date", value: local.slice(0, 10) }), input("Time, where you are", "time", { type: "time", value: local.slice(11, 16) })),
  );
}

export function roundPage(season, text) {
  const number = Number(text);
  const [at, plan] = [`${season.at}/rounds/${number}`, planOf(season, number)];
  const sessions = season.sessions.filter(({ round }) => round === number);
  return el(
    ".columns",
    el(
      "",
      card(`Round ${number}`, el("p", whereAndWhen(plan) || "It has no date yet."), sessions.length > 0 && sessionsTable(season, sessions), may("steward") && details("Change the date or venue", scheduleForm(season, number))),
      signUpCard(season, at, plan),
    ),
    el("", gridCard(at)),
  );
}

function sessionsTable(season, sessions) {
  const remove = async (race) => {
    if (!confirm(`Take ${race} out of this season? The race itself stays.`)) return;
    report(`${race} no longer counts.`, await send("DELETE", season.at + path`/races/${race}`));
    refresh();
  };
  const columns = { Session: sessionLink, "~Race": (one) => one.race, "": ({ race }) => race && may("steward") && button("Remove", () => remove(race)) };
  return table(columns, sessions);
}

function signUpCard(season, at, { attending, absent, raced }) {
  const answer = async ({ coming, ...body }) => {
    const { warnings } = await send("PUT", `${at}/sign-up`, { ...body, attending: coming === "yes" });
    // The season's other warnings are for its stewards.
    report("The answer is in.", { warnings: warnings.filter((one) => one.includes("is new to this season")) });
    refresh();
  };
  const seat = () => [
    note("For someone who is not on the roster:"),
    row(input("Car number", "number", { inputmode: "numeric" }), input("Team", "team"), input("Class", "car_class"), input("Player id", "player_id")),
  ];
  const listed = season.roster.some(({ driver }) => driver === session.me?.name);
  const own = row(button("I will race", () => answer({ coming: "yes" }), "primary"), button("I cannot come", () => answer({ coming: "no" })));
  const names = el("datalist", { id: "roster" }, season.roster.map(({ driver }) => el("option", driver)));
  const other = row(input("Who", "on_behalf_of", { required: true, list: "roster" }), select("Answer", "coming", ANSWERS), names);
  return card(
    "Sign-up",
    el("p", el("b", "Racing: "), attending.join(", ") || "nobody has signed up"),
    absent.length > 0 && el("p", el("b", "Absent: "), absent.join(", ")),
    !raced && [
      note("Everyone on the roster is entered, unless they say that they cannot come."),
      may("driver") ? own : link("/sign-in", "Sign in to answer"),
      may("driver") && !listed && details("Sign up with my car's details", form("Sign me up", (body) => answer({ ...body, coming: "yes" }), seat())),
      may("steward") && details("Answer for a driver", form("Record the answer", answer, other, seat())),
    ],
  );
}

function gridCard(at) {
  const shown = el("");
  const show = (options) => fill(shown, whenReady("Working it out…", grid(at, options)));
  show({});
  return card(
    "Grid",
    form(
      "Show this grid",
      show,
      row(
        select("Order from", "source", [["", "Qualifying, if any"], ...Object.keys(SOURCES).map((one) => [one, labelOf(SOURCES[one])])]),
        numberInput("Reverse the first", "reverse", { min: 0, value: 0 }),
      ),
      checkbox("Each class apart", "by_class"),
      checkbox("Only those who signed up or qualified", "only_signed_up"),
    ),
    shown,
  );
}

async function grid(at, options) {
  const { source, rows, left_out: leftOut } = await get(`${at}/grid${query(options)}`);
  const columns = {
    "#Pos": (one) => one.position,
    Driver: (one) => [el("b", one.crew.join(" / ")), note(one.why)],
    "~#No": (one) => one.number_text,
    "~Class": (one) => !options.by_class && one.class,
  };
  const tableOf = (some) => table(columns, some, "Nobody is entered.");
  const entryList = ([game, name]) => button(`Entry list for ${name}`, () => saveEntryList(`${at}/entry-list${query({ ...options, game })}`));
  return el(
    ".stack",
    note(`From ${SOURCES[source]}, with grid drops and bans applied.`),
    options.by_class ? byClass(rows, tableOf) : tableOf(rows),
    leftOut.length > 0 && table({ "Left out": (one) => one.driver, Why: (one) => one.why }, leftOut),
    may("steward") && rows.length > 0 && [row(Object.entries(GAMES).map(entryList)), note("An entry list holds player ids, so give it only to whoever runs the game's server.")],
  );
}

async function saveEntryList(where) {
  const file = await get(where);
  // A Blob writes text as UTF-8, and Competizione reads UTF-16.
  const content = file.encoding === "utf-16" ? Uint16Array.from(`\ufeff${file.text}`.split(""), (unit) => unit.charCodeAt(0)) : file.text;
  saveAs(new Blob([content]), file.name);
  report(`Saved ${file.name}.`, file);
}
