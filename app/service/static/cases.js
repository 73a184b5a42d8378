// One protest or appeal: what was filed, the statements, the ruling under appeal and the panel.

import { el } from "../viewer/dom.js";
import { capitalised } from "../viewer/format.js";
import { get, may, path, send, session } from "./api.js";
import { rulingForm } from "./ruling.js";
import { button, card, deadline, details, form, labelOf, link, moment, note, refresh, report, row, select, tag, textArea } from "./widgets.js";

export const caseName = (id) => `${id.startsWith("A") ? "Appeal" : "Protest"} ${id}`;
export const caseLink = (race, id) => link(race.at + path`/case/${id}`, caseName(id));
export const rulingOf = (race, id) => race.docket.rulings.find((one) => one.id === id);

/** Return what became of a ruling's penalties since it was made, or null if all of them stand. */
export function fateOf(race, id) {
  const replacing = rulingOf(race, rulingOf(race, id)?.replaced_by);
  if (replacing) return `${labelOf(replacing.finding)} on appeal`;
  const own = race.penalties.filter((one) => one.ruling === id);
  const lifted = own.filter((one) => one.revoked).length;
  return lifted ? (lifted < own.length ? "Partly lifted" : "Lifted") : null;
}

export const findingTag = (race, one) => (one.decided_by ? tag(fateOf(race, one.decided_by) ?? labelOf(one.finding)) : tag("Open", "warn"));

/** Return the protest that a case goes back to, through any appeals, if there was one. */
export function protestBehind(race, one) {
  if (one?.kind !== "appeal") return one;
  return protestBehind(race, race.cases.find(({ id }) => id === rulingOf(race, one.against).case));
}

/** Make a form's action: it records a decision, and shows the race anew. */
export const decide = (race, route, more = {}) => async (body) => {
  const answer = await send("POST", `${race.at}/${route}`, { ...body, ...more });
  report(`Recorded: ${answer.what}.`, answer);
  refresh();
};

const said = (by, at, text) => el(".item", el("p", el("b", by), " ", el("small", at && moment(at))), el("blockquote", text));

function rulingItem(race, id) {
  const { outcome, by, at, reason, rule, exception } = rulingOf(race, id);
  return [
    el("p", tag(id), " ", el("b", capitalised(outcome))),
    rule && note(`Rule applied: ${rule}`),
    said(by, at, reason),
    exception && el("p", tag("Exception", "warn"), ` ${exception}`),
  ];
}

export function caseCard(race, one) {
  const video = (href) => (/^https?:\/\//i.test(href) ? el("a", { href, target: "_blank", rel: "noreferrer" }, href) : href);
  const next = race.cases.find((other) => other !== one && !other.decided_by);
  const where = one.incident ? `, incident ${one.incident}` : one.lap ? `, lap ${one.lap}` : "";
  return card(
    caseName(one.id),
    el("p", findingTag(race, one), " From ", el("b", one.by), ", against ", el("b", one.against), where),
    el("blockquote", one.reason),
    one.links.map((href) => el("p", video(href))),
    one.accepted_by && note(`Accepted by ${one.accepted_by}: ${one.accepted_because}`),
    rulingOf(race, one.decided_by) && rulingItem(race, one.decided_by),
    withdrawForm(race, one),
    next && link(`${race.at}/case/${next.id}`, "Next open case"),
  );
}

export function appealedCard(race, appeal) {
  const first = race.cases.find(({ id }) => id === rulingOf(race, appeal.against).case);
  return card("The ruling under appeal", rulingItem(race, appeal.against), first && note("It decided ", caseLink(race, first.id), ` from ${first.by}: ${first.reason}`));
}

const takesFilings = (race, one) => !one.decided_by && race.openToRulings && race.docket.rules_version > 1;

function withdrawForm(race, one) {
  const own = race.docket.filed.includes(one.id);
  const neutral = may("steward") && !race.docket.party_to.includes(one.id);
  if (!takesFilings(race, one) || !(own || neutral)) return null;
  const [filer] = one.parties;
  const withdraw = decide(race, "withdrawals", { case: one.id, on_behalf_of: own ? "" : filer });
  return details(own ? "Withdraw it" : `Withdraw it for ${filer}`, form(`Withdraw the ${one.kind}`, withdraw, textArea("Why it is withdrawn", "reason")));
}

export function statementsCard(race, one) {
  const made = one.statements.map(({ by, at, text }) => said(by, at, text));
  if (!takesFilings(race, one)) return made.length > 0 && card("Statements", made);
  if (new Date(one.statements_close) < Date.now()) return card("Statements", made, note(`Statements closed on ${moment(one.statements_close)}.`));
  const state = (...fields) => form("Send the statement", decide(race, "statements", { case: one.id }), fields, note("Anyone can read it."));
  const party = race.docket.party_to.includes(one.id);
  const asked = party && !race.docket.filed.includes(one.id) && !one.statements.some(({ by }) => by.startsWith(session.me.name));
  return card(
    "Statements",
    made,
    asked ? el("p", tag("Your turn", "warn"), ` The stewards ask for your side by ${deadline(one.statements_close)}.`) : note(`The parties can make one until ${deadline(one.statements_close)}.`),
    party && (asked ? state(textArea("Your statement", "reason")) : details("Add a statement", state(textArea("Your statement", "reason")))),
    !party && may("steward") && details("Enter one for a driver", state(select("Whose statement", "on_behalf_of", one.parties), textArea("Their statement", "reason"))),
  );
}

/** Return a steward's cards: the private votes and comments, and the form to decide with. */
export async function panelCards(race, one, about) {
  const panel = await get(race.at + path`/panel/${one.id}`).catch((error) => (error.status === 409 ? null : Promise.reject(error)));
  const open = !one.decided_by && race.openToRulings;
  if (!panel) return open && card("Stewards", note("You are a party to this case, so other stewards decide it."));
  const ruling = open && rulingForm(race, about);
  const vote = (cast) => [
    said(`${cast.by} votes: ${cast.what}`, cast.at, cast.reason),
    open && cast.by !== session.me.name && row(button(`Agree with ${cast.by}`, () => ruling.propose(cast))),
  ];
  const comment = form("Add the comment", decide(race, "comments", { case: one.id }), textArea("Comment", "reason"));
  return [
    (open || panel.votes.length + panel.comments.length > 0) &&
      card(
        "The panel",
        note("Only stewards see this.", open && panel.quorum > 1 && ` ${panel.quorum} must vote for the same decision.`),
        panel.votes.map(vote),
        panel.comments.map(({ by, at, text }) => said(by, at, text)),
        open && details("Comment in private", comment),
      ),
    open && card(panel.quorum > 1 ? "Your vote" : "Ruling", ruling.nodes),
  ];
}
