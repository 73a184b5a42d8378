// The parts that the room's pages are made of: cards, tables, forms and notices.

import { el, fill } from "../viewer/dom.js";
import { capitalised } from "../viewer/format.js";

const NOTICE_MS = 6000;
const MOST_COLUMNS = 13;

export const card = (title, ...children) => el("section.card", el("h2", title), children);
export const note = (...text) => el("p.note", text);
export const tag = (text, tone = "plain") => el(`span.tag.${tone}`, text);
export const link = (page, ...text) => el("a", { href: `#${page}` }, text);
export const row = (...children) => el(".row", children);
export const details = (title, ...children) => el("details", el("summary", title), children);
export const labelOf = (name) => capitalised(name.replaceAll("_", " "));

/** Show the page anew. `outcome` is a card to put above it. */
export const refresh = (outcome) => dispatchEvent(new CustomEvent("refresh", { detail: outcome instanceof Node ? outcome : null }));

/** Write a day, or a time where the reader is. */
export function moment(iso) {
  const timed = iso.includes("T");
  return new Date(timed ? iso : `${iso}T12:00`).toLocaleString([], { dateStyle: "medium", timeStyle: timed ? "short" : undefined });
}

export function deadline(iso) {
  const minutes = Math.round((new Date(iso) - Date.now()) / 60_000);
  const [amount, unit] = minutes < 120 ? [minutes, "minute"] : minutes < 4320 ? [minutes / 60, "hour"] : [minutes / 1440, "day"];
  return `${moment(iso)} (${new Intl.RelativeTimeFormat("en").format(Math.floor(amount), unit)})`;
}

/** Read a number whose decimal mark is a point or a comma. */
export function decimal(text) {
  const number = Number(text.replace(",", "."));
  if (Number.isNaN(number)) throw new Error(`${text} is not a number`);
  return number;
}

export function go(page) {
  if (location.hash === `#${page}`) refresh();
  else location.hash = page;
}

/** Show a notice. It replaces the last one of its `kind`, so that a phone's screen does not fill up. */
export function notify(text, tone = "good", kind = tone === "good" ? "done" : "other") {
  const notice = el(`p.notice.${tone}.${kind}`, el("span", text));
  for (const old of document.querySelectorAll(`.notice.${kind}`)) {
    if (kind !== "other" || old.firstChild.textContent === notice.textContent) old.remove();
  }
  document.getElementById("notices").append(notice);
  if (tone === "good") setTimeout(() => notice.remove(), NOTICE_MS);
  else notice.append(el("button.quiet", { onclick: () => notice.remove() }, "Dismiss"));
}

/** Announce a change, and show its warnings until they are dismissed. */
export function report(text, answer) {
  notify(text);
  for (const warning of answer.warnings ?? []) notify(capitalised(warning), "warn");
}

/**
 * Make a table. `columns` maps each heading to a function from a row to its cell.
 * A heading with `#` before it marks a column of numbers. One with `~` marks a lesser column,
 * which goes on a second line where there is little room. An empty column is left out.
 */
export function table(columns, rows, whenEmpty = "None.") {
  if (!rows.length) return note(whenEmpty);
  const used = Object.entries(columns)
    .map(([marked, cell]) => [marked.match(/^(~?)(#?)(.*)/s), rows.map(cell)])
    .filter(([, cells]) => cells.some((cell) => cell || cell === 0))
    .map(([[, minor, figure, heading], cells]) => ({ heading, cells, kind: (minor && ".minor") + (figure && ".figure") }));
  const head = el("tr", used.map(({ heading, kind }) => el(`th${kind}`, heading)));
  const body = rows.map((_, at) => el("tr", used.map(({ heading, kind, cells }) => el(`td${kind}`, { "data-heading": heading }, cells[at]))));
  const folds = used.some(({ kind }) => kind.includes("minor"));
  return el(`.scroll${folds ? ".folds" : ""}${used.length > MOST_COLUMNS ? ".narrowed" : ""}`, el("table", el("thead", head), el("tbody", body)));
}

export function button(label, act, kind = "quiet") {
  const node = el(`button.${kind}`, { type: "button" }, label);
  node.onclick = () => disabledDuring(node, act, (error) => notify(capitalised(error), "bad"));
  return node;
}

export const field = (label, control) => el("label.field", el("span", label), control);
export const input = (label, name, more = {}) => field(label, el("input", { name, ...more }));
export const numberInput = (label, name, more = {}) => input(label, name, { type: "number", min: 1, ...more });
// A number field would drop the comma from 12,5 in a browser that is set to English.
export const decimalInput = (label, name, more = {}) => input(label, name, { inputmode: "decimal", pattern: " *[0-9]*[.,]?[0-9]+ *", ...more });
export const fileInput = (label, name, more = {}) => input(label, name, { type: "file", ...more });
export const textArea = (label, name) => field(label, el("textarea", { name, required: true, rows: 2 }));

export const checkbox = (label, name, more = {}) =>
  el("label.check", el("input", { type: "checkbox", name, ...more }), label);

/** Make a labelled drop-down. Each choice is a value, or a pair of a value and its label. */
export function select(label, name, choices, chosen, more = {}) {
  const options = choices
    .map((choice) => (Array.isArray(choice) ? choice : [choice, choice]))
    .map(([value, text]) => el("option", { value, selected: value === chosen }, text));
  return field(label, el("select", { name, "aria-label": label, ...more }, options));
}

/** Make a form. On submit, `act` gets the values that were filled in, and the form data. */
export function form(action, act, ...fields) {
  const problem = el("p.problem", { role: "alert" });
  const submit = el("button.primary", action);
  const node = el("form", fields, problem, row(submit));
  // A browser cannot point at a wrong field that is folded away.
  node.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), true);
  node.onsubmit = (event) => {
    event.preventDefault();
    problem.textContent = "";
    const say = (error) => (problem.textContent = capitalised(error));
    disabledDuring(submit, () => act(filledIn(node), new FormData(node)), say);
  };
  return node;
}

function filledIn(node) {
  const valueOf = ({ type, inputMode, checked, value }) =>
    type === "checkbox" ? checked : type === "number" ? Number(value) : inputMode === "decimal" ? decimal(value) : value;
  const given = [...node.elements].filter((one) => one.name && !one.disabled && one.value !== "");
  return Object.fromEntries(given.map((one) => [one.name, valueOf(one)]));
}

async function disabledDuring(control, act, onError) {
  control.disabled = true;
  try {
    await act();
  } catch (error) {
    onError(error.message);
  } finally {
    control.disabled = false;
  }
}

/** Show a note until the promise `content` settles, so that slow work does not delay the page. */
export function whenReady(waiting, content) {
  const node = el(".late", { "aria-busy": true }, note(waiting));
  content
    .catch((error) => el("p.problem", capitalised(error.message)))
    .then((children) => (fill(node, children).ariaBusy = false));
  return node;
}

/** Embed a replay page. A note shows while it loads, which takes some seconds for a long race. */
export function replayFrame(src) {
  const waiting = note("Replaying the race…");
  return el(".screen", waiting, el("iframe.replay", { src, title: "Replay", allow: "fullscreen", onload: () => waiting.remove() }));
}

/** Make a place to drop a file on, or to click. `onChosen` gets the files. */
export function dropZone(label, words, onChosen, notes, more = {}) {
  const prompt = el("b", words);
  const chooser = el("input", { type: "file", name: "file", required: true, "aria-label": label, ...more });
  chooser.onchange = () => {
    if (!chooser.files.length) return;
    prompt.textContent = [...chooser.files].map(({ name }) => name).join(", ");
    onChosen(...chooser.files);
  };
  return el("label.drop", prompt, notes, chooser);
}

export const copyable = (label, value) =>
  field(label, el("input", { value, readonly: true, onfocus: (event) => event.target.select() }));
