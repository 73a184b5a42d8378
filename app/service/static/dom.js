// Building pages. Text only ever becomes text nodes, so no name can become markup.

const NOTICE_MS = 6000;

export function h(tag, ...rest) {
  const [name, ...classes] = tag.split(".");
  const node = document.createElement(name || "div");
  node.classList.add(...classes);
  if (rest[0]?.constructor === Object) {
    for (const [key, value] of Object.entries(rest.shift())) {
      if (key.startsWith("aria-") || key === "role") node.setAttribute(key, value);
      else if (value != null) node[key] = value;
    }
  }
  return fill(node, rest);
}

export function fill(node, ...children) {
  const shown = children.flat(Infinity).filter((child) => child || child === 0);
  node.replaceChildren(...shown);
  return node;
}

export const card = (title, ...children) => h("section.card", h("h2", title), children);
export const note = (...text) => h("p.note", text);
export const tag = (text, tone = "plain") => h(`span.tag.${tone}`, text);
export const link = (page, ...text) => h("a", { href: `#${page}` }, text);
export const row = (...children) => h(".row", children);
export const folded = (title, ...children) => h("details", h("summary", title), children);
export const words = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const refresh = () => dispatchEvent(new Event("refresh"));

export function go(page) {
  if (location.hash === `#${page}`) refresh();
  else location.hash = page;
}

export function notify(text, tone = "good") {
  const notice = h(`p.notice.${tone}`, text);
  document.getElementById("notices").append(notice);
  if (tone === "good") setTimeout(() => notice.remove(), NOTICE_MS);
  else notice.append(h("button.quiet", { onclick: () => notice.remove() }, "Dismiss"));
}

/** Shows a change's warnings, which stay until they are dismissed. */
export function report(text, answer) {
  notify(text);
  for (const warning of answer.warnings ?? []) notify(sentence(warning), "warn");
}

export const sentence = (text) => text[0].toUpperCase() + text.slice(1);

/** A heading that starts with `#` is of figures. A column that is blank all the way is left out. */
export function table(columns, rows, whenEmpty = "None.") {
  if (!rows.length) return note(whenEmpty);
  const used = Object.entries(columns)
    .map(([heading, cell]) => ({ heading, cells: rows.map(cell) }))
    .filter(({ cells }) => cells.some((cell) => cell || cell === 0));
  const kind = (name, { heading }) => (heading.startsWith("#") ? `${name}.figure` : name);
  const head = h("tr", used.map((one) => h(kind("th", one), one.heading.replace(/^#/, ""))));
  const body = rows.map((_, at) => h("tr", used.map((one) => h(kind("td", one), one.cells[at]))));
  return h(".scroll", h("table", h("thead", head), h("tbody", body)));
}

export function button(label, act, kind = "quiet") {
  const node = h(`button.${kind}`, { type: "button" }, label);
  node.onclick = () => busy(node, act, (error) => notify(sentence(error), "bad"));
  return node;
}

export const field = (label, control) => h("label.field", h("span", label), control);
export const input = (label, name, more = {}) => field(label, h("input", { name, ...more }));
export const whole = (label, name, more = {}) => input(label, name, { type: "number", min: 1, ...more });
export const file = (label, name, more = {}) => input(label, name, { type: "file", ...more });
export const prose = (label, name) => field(label, h("textarea", { name, required: true, rows: 2 }));

export const check = (label, name, more = {}) =>
  h("label.check", h("input", { type: "checkbox", name, ...more }), label);

/** Each choice is a value, or a pair of a value and its label. */
export function select(label, name, choices, chosen) {
  const options = choices
    .map((choice) => (Array.isArray(choice) ? choice : [choice, choice]))
    .map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return field(label, h("select", { name, "aria-label": label }, options));
}

/** `act` gets the fields that were filled in, and all of them as form data. */
export function form(action, act, ...fields) {
  const problem = h("p.problem", { role: "alert" });
  const submit = h("button.primary", action);
  const node = h("form", fields, problem, row(submit));
  node.onsubmit = (event) => {
    event.preventDefault();
    problem.textContent = "";
    const say = (error) => (problem.textContent = sentence(error));
    busy(submit, () => act(filledIn(node), new FormData(node)), say);
  };
  return node;
}

export function filledIn(node) {
  const valueOf = ({ type, checked, value }) =>
    type === "checkbox" ? checked : type === "number" ? Number(value) : value;
  const given = [...node.elements].filter((one) => one.name && one.value !== "");
  return Object.fromEntries(given.map((one) => [one.name, valueOf(one)]));
}

async function busy(control, act, onError) {
  control.disabled = true;
  try {
    await act();
  } catch (error) {
    onError(error.message);
  } finally {
    control.disabled = false;
  }
}

/** A place that fills when `content` comes, so that slow work holds up no page. */
export function later(waiting, content) {
  const node = h("", note(waiting));
  content.then(
    (children) => fill(node, children),
    (error) => fill(node, h("p.problem", sentence(error.message))),
  );
  return node;
}

/** A long race takes some seconds to replay, and the note shows until its page covers it. */
export function replayFrame(src) {
  const waiting = note("Replaying the race…");
  return h(".screen", waiting, h("iframe.replay", { src, title: "Replay", allow: "fullscreen", onload: () => waiting.remove() }));
}

export function clock(timeMs) {
  if (timeMs == null) return null;
  const text = new Date(Math.abs(timeMs)).toISOString().slice(11, 23);
  return (timeMs < 0 ? "-" : "") + text.replace(/^[0:]+(?=\d)/, "");
}

export const copyable = (label, value) =>
  field(label, h("input", { value, readOnly: true, onfocus: (event) => event.target.select() }));
