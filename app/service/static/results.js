// A classification, as it stands and as a ruling would leave it.

import { el } from "../viewer/dom.js";
import { clock } from "../viewer/format.js";
import { note, table, tag } from "./widgets.js";

const STATES = { Officiating: ["Provisional", "warn"], Results: ["Final", "good"], Aborted: ["Aborted", "bad"] };
const STATUSES = { retired: "Retired", nc: "Not classified", dsq: "Disqualified", dns: "Did not start" };

/** Drop the `Race.` from a title that was made from a mode's id. */
export const plainTitle = (title) => title?.replace(/^Race\.(?=\w+ at )/, "");

export function stateTag({ phase, voided, level }) {
  if (level === "telemetry" && phase === "Racing") return tag("Being recorded", "good");
  return voided ? tag("Void", "bad") : tag(...(STATES[phase] ?? [phase ?? "Unreadable"]));
}

function gap(row, _at, [winner]) {
  if (row === winner || row.position == null) return null;
  const down = winner.laps - row.laps;
  if (row.gap_ms != null) return `+${clock(row.gap_ms)}`;
  return down > 0 ? `+${down} lap${down === 1 ? "" : "s"}` : null;
}

const penalty = (row) => row.penalty_ms && tag(`${row.penalty_ms > 0 ? "+" : "−"}${Math.abs(row.penalty_ms) / 1000} s`, row.penalty_ms > 0 ? "bad" : "good");
const driver = (row) => el("b", { title: row.why }, row.driver);

function crew(row) {
  if (!(row.crew?.length > 1)) return driver(row);
  const share = ({ laps, drive_ms: driveMs }) => [laps != null && `${laps} lap${laps === 1 ? "" : "s"}`, clock(driveMs, 0)].filter(Boolean).join(", ");
  return row.crew.map((one) => el("p", el("b", { title: row.why }, one.driver), " ", el("small", share(one))));
}

/** Show rows class by class. `show` makes the table for some rows. */
export function byClass(rows, show) {
  const classes = [...new Set(rows.map((row) => row.class))];
  if (classes.length < 2) return show(rows);
  return classes.map((name) => [el("h3", name ?? "No class"), show(rows.filter((row) => row.class === name))]);
}

export function resultsTable(rows) {
  const classes = new Set(rows.map((row) => row.class)).size;
  const columns = {
    "#Pos": (row) => row.position ?? "–",
    Driver: (row) => [crew(row), STATUSES[row.status] && [" ", tag(STATUSES[row.status])]],
    "~Car": (row) => [row.number_text && `#${row.number_text}`, row.team].filter(Boolean).join(" "),
    "~Class": (row) => row.class && (classes > 1 && row.class_position ? `${row.class}\u00a0P${row.class_position}` : row.class),
    "~#Laps": (row) => (rows.some((one) => one.laps) ? row.laps : null),
    [rows.some((row) => row.total_ms != null) ? "~#Best lap" : "#Best lap"]: (row) => clock(row.best_lap_ms),
    "#Time": (row) => clock(row.total_ms),
    "~#Gap": gap,
    "#Score": (row) => row.score,
    "~#Penalty": (row) => penalty(row) || null,
  };
  return el(".results", table(columns, rows, "No car has entered."));
}

/** Show the cars whose result a ruling would change. */
export function previewTable({ before, after }) {
  const was = (row) => before.find((old) => old.driver === row.driver);
  const changed = after.filter((row) => row.why !== was(row).why || row.position !== was(row).position);
  const move = (row) => {
    const gained = (was(row).position ?? Infinity) - (row.position ?? Infinity);
    return gained > 0 ? tag("▲", "good") : gained < 0 ? tag("▼", "bad") : null;
  };
  const columns = {
    "#Was": (row) => was(row).position ?? "–",
    "#Would be": (row) => row.position ?? "–",
    Driver: (row) => [driver(row), " ", move(row), note(row.why)],
  };
  return table(columns, changed, "The classification would not change.");
}
