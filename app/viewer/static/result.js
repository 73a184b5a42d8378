// The official result with its penalties, the stewards' record, and the verdict of `verify`.

import { el, table } from "./dom.js";
import { capitalised, clock, spaced } from "./format.js";

const VERIFIED = {
  physics: "Every frame, lap and incident was recomputed from the drivers' inputs.",
  telemetry:
    "The record is intact, and its laps and incidents follow from the positions that it keeps. " +
    "Whether those positions are true cannot be checked.",
  log: "The record matches the result file that it keeps. The driving itself cannot be checked.",
};

const inPart = ({ verdict, source_read }) => verdict === "verified" && source_read === false;

const explained = (found) =>
  found.verdict === "verified" && !inPart(found)
    ? VERIFIED[found.level]
    : capitalised(found.reason ?? "");

export function verdictBadge(found) {
  const words = `${spaced(found.verdict)}${inPart(found) ? " in part" : ""} · ${found.level}`;
  return el(`span.badge.${found.verdict}`, { title: explained(found) }, words);
}

export function resultSheet({ result, verdict, notes, scene }, lines, colours) {
  const rows = lines.map((line, place) => {
    const row = result.rows[place];
    const name = el(
      "span.entrant",
      { title: row.why, style: `--livery: ${colours[line.car]}` },
      row.driver,
    );
    const best = el(
      row.fastest_lap ? "span.fastest" : "span",
      row.best_lap_ms ? clock(row.best_lap_ms) : "",
    );
    const status = ["finished", "running"].includes(row.status) ? null : el("i.state", row.status);
    return [line.position ?? "–", [name, el("i.penalty", line.penalty), status], line.gap, best];
  });
  const disagreements = scene.recording?.disagreements ?? [];
  const decisions = result.history.filter(({ by }) => by);
  const why = explained(verdict);
  return [
    el("h2", `${verdict.verdict === "verified" ? result.state : "Claimed"} result`),
    el(".classification", table(["Pos", "Driver", "Result", "Best lap"], rows)),
    scene.estimated && notes.map((note) => el("p.note", note)),
    disagreements.length > 0 && [
      el("h3", "Where the recording disagrees"),
      el("p.note", "The official result stands."),
      disagreements.map((one) => el("p.ruled", capitalised(one))),
    ],
    result.penalties.length > 0 && [el("h3", "Penalties"), result.penalties.map(penalty)],
    decisions.length > 0 && [el("h3", "The stewards' record"), decisions.map(decision)],
    el("h3", "Verdict of verify"),
    el(
      ".verdict",
      verdictBadge(verdict),
      el("p", why),
      !scene.estimated && notes.map((note) => el("p", note)),
    ),
    el(
      "p.note",
      verdict.head && `Head ${verdict.head}. `,
      verdict.sealed_by && `Sealed by ${verdict.sealed_by}. `,
    ),
    el(
      "p.note",
      "This was the verdict when the page was written. To check it, verify the race's .race file.",
    ),
  ];
}

function penalty({ id, driver, wording, by, reason, revoked_by }) {
  const what = el(revoked_by ? "s" : "b", `${id}, ${driver ? `${driver}: ` : ""}${wording}`);
  return el(
    ".item",
    what,
    el("small", `${by}: ${reason}`, revoked_by && `. Lifted by ${revoked_by}`),
  );
}

function decision({ id, what, by, reason }) {
  return el(".item", el("b", `${id}: ${what}`), el("small", `${by}: ${reason}`));
}
