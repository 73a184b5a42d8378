// The form for a ruling or a vote. What is recorded is always what was last previewed.

import { el, fill } from "../viewer/dom.js";
import { capitalised } from "../viewer/format.js";
import { send } from "./api.js";
import { culpritFields, penaltyLines } from "./penalty_fields.js";
import { previewTable } from "./results.js";
import { button, form, go, input, note, refresh, report, select, textArea } from "./widgets.js";

const ON_APPEAL = [["", "Choose one"], ["uphold", "Uphold the ruling"], ["change", "Change the penalties"], ["lift", "Lift the ruling"]];

/**
 * Make the form for a case or an incident. `driver` is chosen at first, and on an appeal
 * `standing` holds the penalties in force. Return its nodes, and a way to fill it from a vote.
 */
export function rulingForm(race, { driver, standing, atALap, ...about }) {
  const voting = about.case && race.docket.quorum > 1;
  const route = `${race.at}/${voting ? "votes" : "rulings"}`;
  const lines = penaltyLines(race.kinds.filter((one) => one.since_rules_version <= race.docket.rules_version));
  const culprit = culpritFields(race.results.rows, { accused: about.case && driver, atALap });
  const offences = race.offences.map(({ name, wording }) => [name, `${name}: ${wording}`]);
  const offence = offences.length > 0 && select("Offence", "", [["", "None from the list"], ...offences]);
  const penalties = el("fieldset", offence, lines.nodes, culprit.nodes);
  const outcome = el(".preview");

  const preview = async ({ finding, ...fields }) => {
    const given = penalties.disabled ? { uphold: finding === "uphold" } : { penalties: lines.read(), driver: culprit.read() };
    if (finding === "change" && !Object.keys(given.penalties).length) throw new Error("name a penalty, or choose to lift the ruling");
    const body = { ...about, ...fields, ...given, review: !about.case && race.phase === "Results" };
    const answer = await send("POST", route, { ...body, preview: true });
    const record = async () => {
      const made = await send("POST", route, body);
      const decided = made.id !== about.case;
      report(decided ? `Recorded ${made.id}: ${made.what}.` : `Your vote is in: ${made.what}.`, made);
      return decided ? go(race.at) : refresh();
    };
    const commit = button(voting ? "Cast my vote" : "Record the ruling", record, "primary");
    fill(outcome, el("h3", "Preview: nothing is recorded yet"), el("p", capitalised(answer.what)), previewTable(answer), commit);
    outcome.scrollIntoView({ block: "nearest" });
  };
  const node = form(
    "Preview",
    preview,
    standing && select("Decision", "finding", ON_APPEAL, "", { required: true }),
    penalties,
    about.case && !standing && note("With no penalty, the finding is no further action."),
    textArea("Reason", "reason"),
    voting && note("If your vote completes the quorum, this reason is published."),
    input("Rule applied (optional)", "rule"),
  );

  const tidy = () => {
    penalties.hidden = penalties.disabled = Boolean(standing) && node.elements.finding.value !== "change";
    culprit.askWho(lines.arePersonal());
    fill(outcome);
  };
  const propose = (vote) => {
    const any = Object.keys(vote.penalties).length > 0;
    if (standing) node.elements.finding.value = vote.uphold ? "uphold" : any ? "change" : "lift";
    lines.show(vote.penalties);
    culprit.show(vote.driver ?? driver, lines.arePersonal() && vote.driver);
    tidy();
    node.elements.reason.focus();
  };
  const useOffence = ({ target }) => {
    lines.show(race.offences.find(({ name }) => name === target.value)?.penalties ?? {});
    node.elements.rule.value = target.value;
  };
  if (offence) offence.onchange = useOffence;
  node.oninput = () => fill(outcome);
  node.onchange = ({ target }) => target.matches("select") && tidy();
  lines.show(Object.fromEntries((standing ?? []).map(({ kind, amount }) => [kind, amount])));
  culprit.show(driver, standing?.find((one) => one.person)?.person);
  tidy();
  return { nodes: [node, outcome], propose };
}
