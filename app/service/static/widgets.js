// The parts that the room's pages are made of: cards, tables, forms and notices.

import { el, fill } from "../viewer/dom.js";
import { capitalised } from "../viewer/format.js";

const NOTICE_MS = 6000;

export const card = (title, ...children) => el("section.card", el("h2", title), children);
export const note = (...text) => el("p.note", text);
export const tag = (text, tone = "plain") => el(`span.tag.${tone}`, text);
export const link = (page, ...text) => el("a", { href: `#${page}` }, text);
export const row = (...children) => el(".row", children);
export const details = (title, ...children) => el("details", el("summary", title), children);
export const labelOf = (name) => capitalised(name.replaceAll("_", " "));
export const refresh = () => dispatchEvent(new Event("refresh"));

export function go(page) {
  if (location.hash === `#${page}`) refresh();
  else location.hash = page;
}

export function notify(text, tone = "good") {
  const notice = el(`p.notice.${tone}`, text);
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
 * A heading that starts with `#` marks a column of numbers. An empty column is left out.
 */
export function table(columns, rows, whenEmpty = "None.") {
  if (!rows.length) return note(whenEmpty);
  const used = Object.entries(columns)
    .map(([heading, cell]) => ({ heading, cells: rows.map(cell) }))
    .filter(({ cells }) => cells.some((cell) => cell || cell === 0));
  const kind = (name, { heading }) => (heading.startsWith("#") ? `${name}.figure` : name);
  const head = el("tr", used.map((one) => el(kind("th", one), one.heading.replace(/^#/, ""))));
  const body = rows.map((_, at) => el("tr", used.map((one) => el(kind("td", one), one.cells[at]))));
  return el(".scroll", el("table", el("thead", head), el("tbody", body)));
}

export function button(label, act, kind = "quiet") {
  const node = el(`button.${kind}`, { type: "button" }, label);
  node.onclick = () => disabledDuring(node, act, (error) => notify(capitalised(error), "bad"));
  return node;
}

export const field = (label, control) => el("label.field", el("span", label), control);
export const input = (label, name, more = {}) => field(label, el("input", { name, ...more }));
export const numberInput = (label, name, more = {}) => input(label, name, { type: "number", min: 1, ...more });
export const fileInput = (label, name, more = {}) => input(label, name, { type: "file", ...more });
export const textArea = (label, name) => field(label, el("textarea", { name, required: true, rows: 2 }));

export const checkbox = (label, name, more = {}) =>
  el("label.check", el("input", { type: "checkbox", name, ...more }), label);

/** Make a labelled drop-down. Each choice is a value, or a pair of a value and its label. */
export function select(label, name, choices, chosen) {
  const options = choices
    .map((choice) => (Array.isArray(choice) ? choice : [choice, choice]))
    .map(([value, text]) => el("option", { value, selected: value === chosen }, text));
  return field(label, el("select", { name, "aria-label": label }, options));
}

/** Make a form. On submit, `act` gets the values that were filled in, and the form data. */
export function form(action, act, ...fields) {
  const problem = el("p.problem", { role: "alert" });
  const submit = el("button.primary", action);
  const node = el("form", fields, problem, row(submit));
  node.onsubmit = (event) => {
    event.preventDefault();
    problem.textContent = "";
    const say = (error) => (problem.textContent = capitalised(error));
    disabledDuring(submit, () => act(filledIn(node), new FormData(node)), say);
  };
  return node;
}

function filledIn(node) {
  const valueOf = ({ type, checked, value }) =>
    type === "checkbox" ? checked : type === "number" ? Number(value) : value;
  const given = [...node.elements].filter((one) => one.name && one.value !== "");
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
  const node = el("", note(waiting));
  content.then(
    (children) => fill(node, children),
    (error) => fill(node, el("p.problem", capitalised(error.message))),
  );
  return node;
}

/** Embed a replay page. A note shows while it loads, which takes some seconds for a long race. */
export function replayFrame(src) {
  const waiting = note("Replaying the race…");
  return el(".screen", waiting, el("iframe.replay", { src, title: "Replay", allow: "fullscreen", onload: () => waiting.remove() }));
}

export const copyable = (label, value) =>
  field(label, el("input", { value, readonly: true, onfocus: (event) => event.target.select() }));
