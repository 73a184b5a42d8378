// What concerns the person who is signed in: their cases, the statements asked of them, and decisions.

import { el, fill } from "../viewer/dom.js";
import { capitalised } from "../viewer/format.js";
import { get, path, session } from "./api.js";
import { caseName } from "./cases.js";
import { card, deadline, link, note, notify, table, tag } from "./widgets.js";

const count = el("span");
export const myCasesLink = link("/my-cases", "My cases ", count);

/** The decisions that were announced since this page was loaded. */
const announced = new Set();

const seenKey = () => `race-referee-seen/${session.me.name}`;
const keyOf = ({ race, ruling, outcome }) => JSON.stringify([race, ruling, outcome]);
const pageOf = (one) => (one.case ? path`/races/${one.race}/case/${one.case}` : path`/races/${one.race}`);
const titleOf = (one) => `${one.case ? caseName(one.case) : `Ruling ${one.ruling}`} in ${one.race}`;

/** Return the decisions that this browser has not yet shown under My cases. */
function unseen(matters) {
  const seen = new Set(JSON.parse(localStorage.getItem(seenKey())));
  return matters.filter((one) => one.ruling && !seen.has(keyOf(one)));
}

/** Count what waits for the user, and announce a new decision. A failure waits for the next look. */
export async function lookForNews() {
  const { me } = session;
  const docket = me && !document.hidden && (await get("/me/docket").catch(() => null));
  if (!docket || me !== session.me) return;
  const news = unseen(docket.matters);
  const waiting = news.length + docket.matters.filter((one) => one.statement_due).length;
  fill(count, waiting > 0 && tag(waiting, "warn"));
  const [latest] = news.filter((one) => !announced.has(keyOf(one)));
  for (const one of news) announced.add(keyOf(one));
  if (latest) notify(link("/my-cases", `Decided: ${titleOf(latest)}. ${capitalised(latest.outcome)}.`), "warn", "news");
}

export async function myCasesPage() {
  if (!session.me) return card("My cases", link("/sign-in", "Sign in to see your cases"));
  const { matters, windows } = await get("/me/docket");
  const news = unseen(matters);
  localStorage.setItem(seenKey(), JSON.stringify(matters.map(keyOf)));
  document.querySelector(".notice.news")?.remove();
  const item = (one) =>
    el(
      ".item",
      el("p", link(pageOf(one), el("b", titleOf(one))), " ", news.includes(one) && tag("New", "good"), !one.outcome && tag("Open", "warn")),
      note(`${one.by}: ${one.reason}`),
      one.outcome && el("p", capitalised(one.outcome)),
      one.statement_due && el("p", link(pageOf(one), "The stewards ask for your statement"), ` by ${deadline(one.statement_due)}.`),
    );
  const open = { Race: ({ race }) => link(path`/races/${race}`, race), "Protests close": (one) => deadline(one.protests_close) };
  return el(
    ".columns",
    el("", card("My cases", matters.length ? matters.map(item) : note(`No case or penalty names ${session.me.name}.`))),
    el("", card("Races that you can protest", table(open, windows, "No protest window is open for you."))),
  );
}
