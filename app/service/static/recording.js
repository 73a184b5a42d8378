// A race's recording: the live page while it arrives, and then its source and what can be attached.

import { el, fill, svg } from "../viewer/dom.js";
import { clock, shortNames } from "../viewer/format.js";
import { liveries } from "../viewer/liveries.js";
import { extent } from "../viewer/maths.js";
import { get, may, send } from "./api.js";
import { card, details, fileInput, form, input, labelOf, note, numberInput, refresh, report, row, table, tag } from "./widgets.js";

const POLL_MS = 1000;
const QUIET_MS = 10_000;
const LEAST_MAP_M = 200;

/** Make the fields for what a steward knows of a recording. */
export const recordingFields = () => [
  note("For a recording. Each is found from the data if you leave it empty."),
  row(
    numberInput("Laps in the race", "laps"),
    input("Start time", "start", { placeholder: "13:03:05, or seconds" }),
    numberInput("Accuracy in metres", "accuracy_m", { min: 0, step: "any" }),
  ),
];

export async function recordingCard(race) {
  const { source, disagreements } = await get(`${race.at}/recording`);
  const attach = async (_, data) => {
    report("It is attached.", await send("POST", `${race.at}/recording`, data));
    refresh();
  };
  const [what, fields] = source ? ["race control's messages", []] : ["a recording", recordingFields()];
  return card(
    "Recording",
    source ? el("p", source) : note("This race has a result and no positions, so it has no evidence."),
    disagreements.length > 0 && [
      el("h3", "It disagrees with the official result, which stands"),
      el("ul", disagreements.map((one) => el("li", one))),
    ],
    may("steward") &&
      race.openToRulings &&
      details(`Attach ${what}`, form("Attach it", attach, fileInput("File or archive", "file", { required: true }), fields)),
  );
}

/** The cars as dots, on the trail that they have drawn. */
class LiveMap {
  points = [];
  dots = new Map();
  trail = svg("path", { class: "trail" });
  element = svg("svg", { class: "live-map", role: "img", "aria-label": "The cars on the track" }, this.trail);

  show({ trail_m, cars }, colours) {
    if (trail_m.length) this.#extend(trail_m);
    const codes = shortNames(cars.map(({ driver, car }) => ({ name: driver, number: car + 1 })));
    cars.forEach(({ car, x_m, y_m }, place) => {
      // A car that comes back from a gap gets a new dot, so that it does not glide through the gap.
      if (x_m == null) return this.dots.get(car)?.remove(), this.dots.delete(car);
      if (!this.dots.has(car)) this.dots.set(car, this.element.appendChild(svg("g", svg("circle"), svg("text"))));
      const dot = this.dots.get(car);
      dot.lastChild.textContent = codes[place];
      dot.style.color = colours[car];
      dot.style.translate = `${x_m}px ${-y_m}px`;
    });
  }

  #extend(more) {
    this.points = this.points.concat(more);
    this.trail.setAttribute("d", this.points.map(([x, y]) => `M${x} ${-y}h0`).join(""));
    const [[west, east], [south, north]] = [0, 1].map((axis) => extent(this.points.map((at) => at[axis])));
    const sizeM = Math.max(east - west, 1.5 * (north - south), LEAST_MAP_M) * 1.15;
    const box = [(west + east - sizeM) / 2, -(south + north + sizeM / 1.5) / 2, sizeM, sizeM / 1.5];
    this.element.setAttribute("viewBox", box.join(" "));
    this.element.style.setProperty("--size", sizeM);
  }
}

function orderTable(cars, colours) {
  const columns = {
    "#Pos": (one) => one.position ?? "–",
    Driver: (one) => el("b.livery", { style: `border-color: ${colours[one.car]}` }, one.driver),
    "#Laps": (one) => one.laps,
    "#Last lap": (one) => clock(one.last_lap_ms),
    State: (one) => (one.ending ? tag(labelOf(one.ending)) : one.in_pits ? tag("Pit") : one.x_m == null && tag("No data")),
  };
  return table(columns, cars, "No car has been seen yet.");
}

function notesTable(notes) {
  const columns = {
    "#Ago": (one) => clock(one.ago_ms, 0),
    What: (one) => [[labelOf(one.kind), one.drivers.join(" and ")].filter(Boolean).join(": "), one.text && note(one.text)],
  };
  return table(columns, notes, "The game has reported nothing.");
}

/** Follow an open recording until it closes, or `signal` aborts. `more` goes under the map. */
export function livePage(signal, race, first, more) {
  const [map, order, notes, status] = [new LiveMap(), el(""), el(""), note()];
  let [parts, heardMs] = [0, 0];
  const show = (state) => {
    if (!state.open) return refresh();
    if (state.parts !== parts) [parts, heardMs] = [state.parts, Date.now()];
    const colours = liveries(state.cars.map(() => ({ name: "car" })));
    map.show(state, colours);
    fill(order, orderTable(state.cars, colours));
    fill(notes, notesTable(state.notes));
    status.textContent =
      Date.now() - heardMs > QUIET_MS
        ? `Nothing has arrived for ${clock(Date.now() - heardMs, 0)}. Is the recorder still running?`
        : "The result, the incidents and the replay come when the recording closes.";
    setTimeout(poll, POLL_MS);
  };
  const retry = (error) => {
    status.textContent = error.message;
    setTimeout(poll, 3 * POLL_MS);
  };
  const poll = () =>
    signal.aborted ||
    get(`${race.at}/recording/live?trail_from=${map.points.length}`).then((state) => signal.aborted || show(state), retry);
  show(first);
  return el(
    ".columns",
    el("", card("Live map", map.element, status), card("The game's notes", notes)),
    el("", card("Running order", order), more),
  );
}
