// The page for one case or incident: the replay, the evidence and the ruling, side by side.

import { el } from "../viewer/dom.js";
import { capitalised } from "../viewer/format.js";
import { get, may, path, send } from "./api.js";
import { protestForm } from "./filing.js";
import { rulingForm } from "./ruling.js";
import { card, details, form, labelOf, link, note, refresh, replayFrame, report, select, tag, textArea } from "./widgets.js";

const CERTAINTIES = { measured: "bad", reported: "warn" };

export const certaintyTag = ({ certainty }) => certainty && tag(labelOf(certainty), CERTAINTIES[certainty]);

export async function casePage(race, id) {
  const one = race.cases.find((other) => other.id === id);
  if (!one) throw new Error(`${race.id} has no case ${id}`);
  const onLap = race.level === "telemetry" && one.lap && !one.incident;
  const evidence = await (onLap ? get(race.at + path`/cases/${id}/evidence`) : evidenceFor(race, one.incident));
  const appealed = race.penalties.find((penalty) => penalty.ruling === one.against);
  const about = { case: id, appeal: one.kind === "appeal", driver: appealed?.driver ?? one.against, evidence: evidence?.digest };
  const open = !one.decided_by && race.openToRulings && may("steward");
  const moment = onLap ? path`#incident=${id}` : evidence ? `?incident=${evidence.incident}` : await startOfLap(race, one);
  return reviewPage(race, evidence, moment, [caseCard(race, one), open && card("Ruling", rulingForm(race, about))]);
}

/** Return the link into the replay for a protest that names a lap. */
async function startOfLap(race, { lap, against }) {
  const laps = lap ? await get(`${race.at}/laps`) : [];
  const before = laps.find((one) => one.driver === against && one.lap === lap - 1);
  return `#t=${(before?.elapsed_ms ?? 0) / 1000}`;
}

export async function incidentPage(race, id) {
  const evidence = await evidenceFor(race, id);
  const incident = race.incidents.find((one) => one.id === evidence.incident);
  const about = { incident: incident.id, driver: evidence.at_fault ?? incident.drivers[0], evidence: evidence.digest };
  const following = race.incidents[race.incidents.indexOf(incident) + 1];
  return reviewPage(race, evidence, `?incident=${incident.id}`, [
    card(
      `${labelOf(incident.kind)} ${incident.id}`,
      el("p", incident.drivers.join(" and "), incident.lap && `, lap ${incident.lap}`, " ", certaintyTag(incident)),
      following && link(`${race.at}/incident/${following.id}`, "Next incident"),
    ),
    race.openToRulings && may("driver") && card("Protest", protestForm(race, incident)),
    race.openToRulings && may("steward") && card("Ruling", rulingForm(race, about)),
  ]);
}

const evidenceFor = (race, incident) => incident && get(`${race.at}/incidents/${encodeURIComponent(incident)}/evidence`);

function reviewPage(race, evidence, moment, cards) {
  return el(
    ".columns.wide",
    el("", replayFrame(`/api${race.at}/replay${moment}`), evidence && evidenceCard(evidence)),
    el("", cards),
  );
}

/** Sum up the evidence. The replay beside it shows the measurements and what-ifs. */
function evidenceCard({ detail, at_fault: driver, pattern, reasons, limits = [] }) {
  const advice = driver ? `${driver} at fault: ${pattern}` : pattern;
  return card(
    "Evidence",
    detail && el("p", capitalised(detail)),
    advice && el("p", tag("Advice", "warn"), " ", el("b", capitalised(advice))),
    el("ul", (reasons ?? []).map((reason) => el("li", capitalised(reason)))),
    limits.length > 0 && [el("h3", "Limits of this evidence"), el("ul", limits.map((limit) => el("li", capitalised(limit))))],
  );
}

function caseCard(race, one) {
  const video = (href) => (/^https?:\/\//i.test(href) ? el("a", { href, target: "_blank", rel: "noreferrer" }, href) : href);
  const ruling = race.history.find((entry) => entry.id === one.decided_by);
  const next = race.cases.find((other) => other !== one && !other.decided_by);
  const where = one.incident ? `, incident ${one.incident}` : one.lap ? `, lap ${one.lap}` : "";
  return card(
    `${labelOf(one.kind)} ${one.id}`,
    el("p", "From ", el("b", one.by), ", against ", el("b", one.against), where),
    el("blockquote", one.reason),
    one.links.map((href) => el("p", video(href))),
    one.accepted_by && note(`Accepted by ${one.accepted_by}: ${one.accepted_because}`),
    one.decided_by ? el("p", tag(one.decided_by), ` ${ruling.what}. ${ruling.by}: ${ruling.reason}`) : el("p", tag("Open", "warn")),
    next && link(`${race.at}/case/${next.id}`, "Next open case"),
  );
}

export async function flagsTable(race) {
  const audit = await get(`${race.at}/flags`);
  const flags = [...audit.flags, ...audit.dismissed];
  return flags.length ? flags.map((flag) => flagItem(race.at, flag)) : note("The audit found nothing.");
}

export function flagItem(raceAt, flag) {
  const review = async ({ outcome, reason }) => {
    const body = { kind: flag.kind, driver: flag.driver ?? "", confirmed: outcome === "Confirm", reason };
    report(`The flag is ${body.confirmed ? "confirmed" : "dismissed"}.`, await send("POST", `${raceAt}/flag-reviews`, body));
    refresh();
  };
  const fields = [select("Outcome", "outcome", ["Dismiss", "Confirm"]), textArea("Why", "reason")];
  const state = flag.strength === "proof" ? tag("Proof", "bad") : tag(labelOf(flag.review), flag.review === "open" ? "warn" : "plain");
  return el(
    ".flag",
    el("p", state, " ", el("b", labelOf(flag.kind)), flag.driver && `: ${flag.driver}`),
    note(flag.detail),
    flag.review === "open" && may("steward") && details("Review", form("Record the review", review, fields)),
  );
}
