// Builds elements, for the replay page and the stewards' room.
// A string always becomes a text node, so nothing that a user wrote can become markup.

/** Make an element, as in `el("p.note.wide", {title: "…", onclick}, "text", child)`. */
export function el(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  return setUp(element, parts);
}

export function svg(tag, ...parts) {
  return setUp(document.createElementNS("http://www.w3.org/2000/svg", tag), parts);
}

const isGiven = (value) => value != null && value !== false;

function setUp(element, parts) {
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isGiven(value)) element.setAttribute(name, value);
  }
  return fill(element, parts);
}

/** Replace an element's children. Lists are flattened, and null, undefined and false left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

/** Set the text only if it differs, so that a frame that changes nothing costs no layout. */
export function setText(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

export function setHidden(element, hidden) {
  if (element.hidden !== hidden) element.hidden = hidden;
}

export function table(headings, rows) {
  const row = (tag, cells) =>
    fill(
      el("tr"),
      cells.map((cell) => el(tag, cell)),
    );
  const body = rows.map((cells) => row("td", cells));
  return el("table", el("thead", row("th", headings)), el("tbody", body));
}

/** Make a drop-down of `[value, label]` pairs. */
export function picker(label, options, chosen, onPick) {
  const items = options.map(([value, text]) => el("option", { selected: value === chosen }, text));
  const onchange = ({ target }) => onPick(options[target.selectedIndex][0]);
  return el("select", { "aria-label": label, title: label, onchange }, items);
}
