// Building elements. A string always becomes a text node, so nothing a user wrote is ever markup.

/** `el("p.note.wide", {title: "…", onclick}, "text", child)`. The attributes may be left out. */
export function el(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  return filled(element, parts);
}

export function svg(tag, ...parts) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), parts);
}

function filled(element, parts) {
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value);
  }
  element.append(...parts.flat(Infinity).filter((part) => part != null && part !== false));
  return element;
}

/** Writes only a change, so that a frame that alters nothing costs no layout. */
export function setText(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

export function setHidden(element, hidden) {
  if (element.hidden !== hidden) element.hidden = hidden;
}

export function table(headings, rows) {
  const head = el(
    "tr",
    headings.map((heading) => el("th", heading)),
  );
  const body = rows.map((cells) =>
    el(
      "tr",
      cells.map((cell) => el("td", cell)),
    ),
  );
  return el("table", el("thead", head), el("tbody", body));
}

/** A drop-down of `[value, label]` pairs. */
export function picker(label, options, chosen, onPick) {
  const items = options.map(([value, text]) => el("option", { selected: value === chosen }, text));
  const onchange = ({ target }) => onPick(options[target.selectedIndex][0]);
  return el("select", { "aria-label": label, title: label, onchange }, items);
}
