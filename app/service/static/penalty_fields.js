// The fields that say which penalties a ruling gives, and to whom.

import { el, fill } from "../viewer/dom.js";
import { button, decimal, decimalInput, labelOf, numberInput, row, select } from "./widgets.js";

const NAMES = { dsq: "Disqualification", stop_go: "Stop-go", drive_through: "Drive-through", time: "Time penalty" };
const AMOUNTS = {
  places: "Places",
  grid_drop: "Places",
  laps: "Laps",
  deleted_lap: "Lap",
  result_at_lap: "Lap",
  qualifying_ban: "Rounds",
  race_ban: "Rounds",
};

export const kindChoices = (kinds) => [["", "None"], ...kinds.map(({ kind }) => [kind, NAMES[kind] ?? labelOf(kind)])];

/** Make the field for a kind's amount, if it has one. A time is in seconds. */
export function amountInput(kind, value) {
  if (kind?.is_time) return decimalInput("Seconds", "", { required: true, value });
  return kind?.has_amount && numberInput(AMOUNTS[kind.kind] ?? "Points", "", { required: true, value });
}

function penaltyLine(kinds, label, [given, givenAmount] = []) {
  const [picker, amount] = [select(label, "", kindChoices(kinds), given), el("")];
  const kind = () => kinds.find((one) => one.kind === picker.querySelector("select").value);
  const scale = () => (kind()?.is_time ? 1000 : 1);
  picker.onchange = () => fill(amount, amountInput(kind()));
  fill(amount, amountInput(kind(), givenAmount && givenAmount / scale()));
  const read = () => [kind().kind, Math.round(decimal(amount.querySelector("input")?.value ?? "0") * scale())];
  return { node: row(picker, amount), kind, read };
}

/** Any number of penalties. `show` and `read` speak as the server does, with times in milliseconds. */
export function penaltyLines(kinds) {
  let lines = [];
  const list = el(".stack");
  const add = (given) => {
    lines.push(penaltyLine(kinds, lines.length ? "Also" : "Penalty", given));
    list.append(lines.at(-1).node);
  };
  const show = (penalties) => {
    lines = [];
    fill(list);
    for (const given of Object.entries(penalties)) add(given);
    if (!lines.length) add();
  };
  const read = () => {
    const chosen = lines.filter((line) => line.kind()).map((line) => line.read());
    const penalties = Object.fromEntries(chosen);
    if (Object.keys(penalties).length < chosen.length) throw new Error("give each kind of penalty once");
    return penalties;
  };
  show({});
  return { nodes: [list, row(button("Add another penalty", () => add()))], show, read, arePersonal: () => lines.some((line) => line.kind()?.personal) };
}

const crewOf = (car) => (car.crew.length > 1 ? car.crew.map((one) => one.driver) : [car.driver]);

export const everyone = (cars) => cars.flatMap(crewOf);

/**
 * The car, and in a shared car the person who gets licence points and bans.
 * `accused` is the car that the server takes if none is named. `atALap` says if it knows who drove.
 */
export function culpritFields(cars, { accused, atALap }) {
  const carPicker = select("Driver", "", cars.map((one) => [one.driver, crewOf(one).join(" / ")]));
  const [cell, chosenCar] = [el(""), carPicker.querySelector("select")];
  const car = () => cars.find((one) => one.driver === chosenCar.value);
  const byNumber = () => cars.filter((one) => one.number_text === car().number_text).length === 1 && car().number_text && `#${car().number_text}`;
  const showCrew = (person) => {
    const found = atALap && (car().driver === accused || byNumber());
    const choices = [["", found ? "Whoever was driving" : "Choose one"], ...crewOf(car())];
    fill(cell, crewOf(car()).length > 1 && select("Licence points and bans go to", "", choices, person, { required: !found }));
  };
  const show = (driver, person) => {
    chosenCar.value = (cars.find((one) => crewOf(one).includes(driver)) ?? cars[0]).driver;
    showCrew(person);
  };
  const askWho = (needed) => {
    cell.hidden = !needed;
    for (const one of cell.querySelectorAll("select")) one.disabled = !needed;
  };
  // A name would give that person the licence points. A car's number leaves it to the server.
  const read = () => {
    if (cell.hidden || !cell.firstChild) return car().driver;
    return cell.querySelector("select").value || (car().driver === accused ? undefined : byNumber());
  };
  carPicker.onchange = () => showCrew();
  return { nodes: [carPicker, cell], show, askWho, read };
}
