// Protests and appeals. A driver files their own, and a steward can enter one that came by chat.

import { may, path, send, session } from "./api.js";
import { details, form, go, input, labelOf, numberInput, report, row, select, textArea } from "./widgets.js";

function onBehalf(race) {
  const others = race.drivers.filter((driver) => driver !== session.me.name);
  const choices = [["", `Me (${session.me.name})`], ...others];
  return may("steward") && select("From", "on_behalf_of", choices);
}

async function filed(race, route, body) {
  const answer = await send("POST", `${race.at}/${route}`, body);
  report(`Filed as ${answer.id}.`, answer);
  go(race.at + path`/case/${answer.id}`);
}

export function protestForm(race, incident) {
  const accused = (incident?.drivers ?? race.drivers).filter((driver) => driver !== session.me.name);
  const file = ({ link, received, ...body }) =>
    filed(race, "protests", {
      ...body,
      incident: incident?.id,
      links: link ? [link] : [],
      received: received && new Date(received).toISOString(),
    });
  const late = row(
    input("Received at", "received", { type: "datetime-local" }),
    input("Why it is accepted late", "accepted_because"),
  );
  return form(
    "File the protest",
    file,
    row(
      onBehalf(race),
      select("Against", "against", accused.length ? accused : race.drivers),
      !incident && numberInput("Lap", "lap", { required: true }),
    ),
    textArea("What happened", "reason"),
    input("Link to a video (optional)", "link", { type: "url" }),
    may("steward") && details("It came earlier, or late", late),
  );
}

export function appealForm(race) {
  const inForce = race.penalties.filter((one) => !one.revoked && one.ruling);
  const rulings = new Map([
    ...race.cases.filter((one) => one.decided_by).map((one) => [one.decided_by, `${labelOf(one.finding)} in ${one.id}`]),
    ...inForce.map((one) => [one.ruling, `${one.driver ?? "the race"}, ${one.wording}`]),
  ]);
  const choices = [...rulings].map(([id, what]) => [id, `${id}: ${what}`]);
  const fields = [row(onBehalf(race), select("Ruling", "ruling", choices)), textArea("Why it is wrong", "reason")];
  const file = (body) => filed(race, "appeals", body);
  return rulings.size > 0 && details("File an appeal", form("File the appeal", file, fields));
}
