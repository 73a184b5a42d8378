// A leaderboard: its ranking, the way to enter, and the runs that wait for a steward.

import { el } from "../viewer/dom.js";
import { clock } from "../viewer/format.js";
import { get, may, path, save, send } from "./api.js";
import { flagItem } from "./review.js";
import { button, card, fileInput, form, labelOf, link, note, notify, refresh, row, select, table, tag } from "./widgets.js";

const DEVICES = [["", "As the file says"], "wheel", "gamepad", "keyboard", "adaptive", "bot"];

export async function boardPage(_signal, id) {
  const at = path`/boards/${id}`;
  const [board, runs] = await Promise.all([at, `${at}/runs`].map(get));
  const pools = [...new Set(board.rows.map((one) => one.pool))];
  const flagged = runs.filter((run) => run.accepted).flatMap((run) => run.flags.map((flag) => flagItem(path`/races/${run.race}`, { ...flag, driver: run.entrant })));
  const rejected = runs.filter((run) => !run.accepted);
  const publish = button("Download the published site", () => save(`${at}/site`, `${id}.zip`), "primary");
  return [
    el(".heading", el("h1", id), note(`${board.mode.replace("Race.", "")}, ${board.track}, ${board.vehicle}`), el("nav", may("steward") && publish)),
    el(
      ".columns",
      el(
        "",
        pools.map((pool) => card(labelOf(pool), ranking(board.rows.filter((one) => one.pool === pool)))),
        !pools.length && card("Ranking", note("No run yet.")),
      ),
      el(
        "",
        enterCard(at),
        flagged.length > 0 && card("Flags", flagged),
        rejected.length > 0 && card("Rejected", table({ Entrant: (run) => run.entrant, Why: (run) => run.reason }, rejected)),
      ),
    ),
  ];
}

function ranking(rows) {
  const columns = {
    "#Pos": (one) => one.position,
    Entrant: (one) => link(path`/races/${one.race}/replay`, one.entrant),
    "#Time": (one) => clock(one.time_ms),
    "#Gap": (one) => one.position > 1 && `+${clock(one.gap_ms)}`,
    Flags: (one) => one.flags.length > 0 && tag("Under review", "warn"),
  };
  return table(columns, rows);
}

function enterCard(at) {
  const submit = async (_fields, data) => {
    const run = await send("POST", `${at}/runs`, data);
    if (run.accepted) notify(`Accepted: ${clock(run.time_ms)}.`);
    else notify(`Rejected: ${run.reason}`, "bad");
    refresh();
  };
  return card(
    "Enter",
    el("p", el("a", { href: `/api${at}/plan` }, "Download the set-up"), ", drive it with Race Referee on your own computer, and send the run's file."),
    may("driver") ? form("Submit the run", submit, row(fileInput("Your .race file", "file", { required: true }), select("Driven with", "device", DEVICES))) : link("/sign-in", "Sign in to submit a run"),
  );
}
