// The notice that an older reader misread a race's result file, and the form that corrects it.

import { el } from "../viewer/dom.js";
import { capitalised } from "../viewer/format.js";
import { may, send } from "./api.js";
import { card, form, note, refresh, report, textArea, whenReady } from "./widgets.js";

const offersCorrection = (text) => text.startsWith("a steward can correct");

export const sentences = (notes) => notes.map((one) => el("p", `${capitalised(one)}.`));

export function misreadCard(race) {
  const shown = ({ notes }) => {
    if (notes.length === 0) return [];
    const correcting = may("steward") && notes.some(offersCorrection);
    const said = notes.filter((one) => !(correcting && offersCorrection(one)));
    return card("The result file was misread", sentences(said), correcting && rereadForm(race));
  };
  return whenReady("", race.verdict.then(shown));
}

function rereadForm(race) {
  const review = race.phase === "Results";
  const reread = async ({ reason }) => {
    report("The result is corrected.", await send("POST", `${race.at}/reread`, { reason, review }));
    refresh();
  };
  const kept = note("The rulings are kept, and so is the old result.", review && " This changes results that are final.");
  return form("Correct the result", reread, kept, textArea("Why, for the record", "reason"));
}
