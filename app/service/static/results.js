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

const penalty = (row) => row.penalty_ms > 0 && tag(`+${row.penalty_ms / 1000} s`, "bad");
const driver = (row) => el("b", { title: row.why }, row.driver);

export function resultsTable(rows) {
  const columns = {
    "#Pos": (row) => row.position ?? "–",
    Driver: driver,
    Class: (row) => row.class,
    "#Laps": (row) => (rows.some((one) => one.laps) ? row.laps : null),
    "#Time": (row) => clock(row.total_ms),
    "#Gap": gap,
    "#Best lap": (row) => clock(row.best_lap_ms),
    "#Score": (row) => row.score,
    "#Penalty": penalty,
    Status: (row) => STATUSES[row.status],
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
