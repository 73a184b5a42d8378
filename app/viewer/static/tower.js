// The position tower. It shows the lines that it is given, and computes nothing.

import { el, setText } from "./dom.js";
import { shortNames } from "./format.js";

export class Tower {
  column = "gap";

  constructor({ cars, scored }, colours, { onPick, onChange }) {
    const codes = shortNames(cars);
    this.heading = el("span");
    const title = !scored && "Gap to the leader, or to the car in front";
    this.toggle = el("button", { title, disabled: scored }, scored ? "Score" : "Gap");
    this.toggle.onclick = () => {
      this.column = this.column === "gap" ? "interval" : "gap";
      setText(this.toggle, this.column === "gap" ? "Gap" : "Int");
      onChange();
    };
    this.rows = cars
      .filter(({ name }) => name)
      .map(({ name }, car) => {
        const cells = {
          position: el("b.position"),
          penalty: el("i.penalty"),
          state: el("i.state"),
        };
        cells.figure = el("span.figure");
        const names = [el("span.name", name), el("span.code", codes[car])];
        const { position, ...rest } = cells;
        const attributes = { title: name, onclick: () => onPick(car) };
        const row = el("button.line", attributes, position, names, Object.values(rest));
        row.style.setProperty("--livery", colours[car]);
        return { row, ...cells };
      });
    const lines = el(
      ".lines",
      this.rows.map(({ row }) => row),
    );
    this.element = el(
      "section.tower",
      { "aria-label": "Positions" },
      el("header", this.heading, this.toggle),
      lines,
    );
    this.element.style.setProperty("--cars", this.rows.length);
  }

  show(lines, heading, followed) {
    setText(this.heading, heading);
    const { shown, column } = this;
    if (shown?.lines === lines && shown.followed === followed && shown.column === column) return;
    this.shown = { lines, followed, column };
    lines.forEach((line, place) => {
      const { row, position, figure, state, penalty } = this.rows[line.car];
      setText(position, line.position ?? "–");
      setText(figure, line[this.column]);
      setText(state, line.state);
      setText(penalty, line.penalty);
      if (row.dataset.state !== line.state) row.dataset.state = line.state;
      row.style.setProperty("--place", place);
      row.classList.toggle("followed", line.car === followed);
    });
  }
}
