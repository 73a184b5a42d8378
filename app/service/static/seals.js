// Verdicts and seals: the page that checks anyone's race file, and the league's key.

import { el, fill } from "../viewer/dom.js";
import { capitalised } from "../viewer/format.js";
import { get, may, send } from "./api.js";
import { sentences } from "./rereading.js";
import { button, card, copyable, dropZone, labelOf, link, note, notify, refresh, row, tag, whenReady } from "./widgets.js";

const VERIFIED = { physics: "frame by frame", telemetry: "against its recorded positions", log: "against its result file" };
const TONES = { verified: "good", mismatch: "bad", cannot_verify: "warn" };
const FINAL = { Results: "The results in it are final.", Officiating: "The results in it are provisional." };

export function verdictTags({ verdict, level, reason, sealed, sealed_by: sealer, source_read: sourceRead }, leagueKey) {
  const inPart = verdict === "verified" && sourceRead === false;
  const how = inPart ? "Verified in part" : verdict === "verified" ? `Verified ${VERIFIED[level]}` : labelOf(verdict);
  const why = inPart ? "the source was not read again" : reason;
  const seal = sealer === leagueKey ? tag("Sealed by this league", "good") : tag("Sealed by another key", "warn");
  return [tag(how, inPart ? "warn" : TONES[verdict]), " ", sealed && seal, why && note(capitalised(why))];
}

export async function checkPage() {
  const { key } = await get("/key");
  const answer = el(".stack", { role: "status" });
  const verdictOn = async (file) => {
    const data = new FormData();
    data.set("file", file);
    const found = await send("POST", "/verdicts", data);
    return el(
      ".stack",
      el("", verdictTags(found, key)),
      found.verdict === "verified" && [
        el("p", FINAL[found.phase] ?? "The race in it has no result."),
        sentences(found.notes),
        !found.sealed && note("It has no seal, so it does not show who made it."),
      ],
      found.head && copyable("Its head, to compare with the one that the league published", found.head),
      found.sealed && found.sealed_by !== key && copyable("The key that sealed it", found.sealed_by),
    );
  };
  const check = (file) => fill(answer, whenReady("Checking…", verdictOn(file)));
  const zone = dropZone("Race file", "Drop a .race file here, or click to choose one", check, note("The race is worked out again from the file. Nothing is kept."));
  return el(".columns", el("", card("Check a race file", zone, answer)), el("", keyCard(key)));
}

function keyCard(key) {
  const make = () => send("POST", "/key").then(() => refresh());
  return card(
    "The league's public key",
    note("A seal by this key shows that a race is the one that the stewards published."),
    key
      ? [copyable("Public key", key), el("a", { href: "/api/key/file" }, "Download it")]
      : [el("p", "This league has no key yet."), may("admin") && row(button("Make the league's key", make, "primary"))],
  );
}

export function sealControls(race) {
  if (!race.key) return note("To seal races, an admin must first ", link("/check", "make the league's key"), ".");
  const seal = async () => {
    const { head } = await send("POST", `${race.at}/seal`);
    notify("The race is sealed.");
    refresh(card("Sealed", copyable("Publish this head, so that nobody can pass off an earlier seal", head)));
  };
  return [note("A seal signs the record as it stands. Seal again after any later decision."), row(button("Seal the race", seal))];
}
