// The penalty form. What is recorded is always what was last previewed.

import { el, fill } from "../viewer/dom.js";
import { capitalised } from "../viewer/format.js";
import { send } from "./api.js";
import { previewTable } from "./results.js";
import { button, checkbox, form, go, input, labelOf, note, report, row, select, textArea } from "./widgets.js";

const NAMES = { dsq: "Disqualification", stop_go: "Stop-go", drive_through: "Drive-through", time: "Time penalty" };
const AMOUNTS = {
  time: "Seconds",
  places: "Places",
  grid_drop: "Places",
  laps: "Laps",
  deleted_lap: "Lap",
  result_at_lap: "Lap",
  qualifying_ban: "Rounds",
  race_ban: "Rounds",
};

function penaltyLine(kinds, first) {
  const choices = [["", "None"], ...kinds.map(({ kind }) => [kind, NAMES[kind] ?? labelOf(kind)])];
  const [picker, amount] = [select(first ? "Penalty" : "Also", "", choices), el("")];
  const kind = () => picker.querySelector("select").value;
  picker.onchange = () => {
    const step = kind() === "time" ? 0.001 : 1;
    const counted = kinds.find((one) => one.kind === kind())?.has_amount;
    fill(amount, counted && input(AMOUNTS[kind()] ?? "Points", "", { type: "number", min: step, step, required: true }));
  };
  const read = () => [kind(), Math.round((amount.querySelector("input")?.value ?? 0) * (kind() === "time" ? 1000 : 1))];
  return { node: row(picker, amount), read };
}

/** Make the form for a case or an incident. `driver` is chosen at first. */
export function rulingForm(race, { driver, appeal, ...about }) {
  const lines = [penaltyLine(race.kinds, true)];
  const penalties = el(".stack", lines[0].node);
  const addLine = () => {
    lines.push(penaltyLine(race.kinds, false));
    penalties.append(lines.at(-1).node);
  };
  const outcome = el(".preview");
  const preview = async (fields) => {
    const chosen = lines.map((line) => line.read()).filter(([kind]) => kind);
    const body = { ...about, ...fields, penalties: Object.fromEntries(chosen) };
    if (Object.keys(body.penalties).length < chosen.length) throw new Error("give each kind of penalty once");
    body.review = !about.case && race.phase === "Results";
    const answer = await send("POST", `${race.at}/rulings`, { ...body, preview: true });
    // With this id, a second click or a retry after a lost answer records nothing more.
    const request = crypto.getRandomValues(new Uint32Array(3)).join("-");
    const record = async () => {
      const made = await send("POST", `${race.at}/rulings`, { ...body, request });
      report(`Recorded ${made.id}: ${made.what}.`, made);
      go(race.at);
    };
    fill(outcome, el("h3", "Preview: nothing is recorded yet"), el("p", capitalised(answer.what)), previewTable(answer), button("Record the ruling", record, "primary"));
    outcome.scrollIntoView({ block: "nearest" });
  };
  const node = form(
    "Preview",
    preview,
    select("Driver", "driver", race.drivers, driver),
    penalties,
    row(button("Add another penalty", addLine)),
    appeal && checkbox("Uphold the ruling as it is", "uphold"),
    about.case && note(appeal ? "With no penalty the old ruling is lifted. Any penalty replaces it." : "With no penalty, the finding is no further action."),
    textArea("Reason", "reason"),
    input("Rule applied (optional)", "rule"),
  );
  node.oninput = () => fill(outcome);
  return [node, outcome];
}
