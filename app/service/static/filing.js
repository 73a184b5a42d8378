// Protests and appeals. A driver files their own, and a steward can enter one that came by chat.

import { may, path, send, session } from "./api.js";
import { everyone } from "./penalty_fields.js";
import { deadline, details, form, go, input, moment, note, numberInput, report, row, select, textArea } from "./widgets.js";

export function windowNote({ docket: { protests_open: open, protests_close: closes } }) {
  if (open) return note(`Protests close on ${deadline(closes)}.`);
  return note(closes ? `Protests closed on ${moment(closes)}.` : "The results are final.", " Only a steward can let in a late protest.");
}

function onBehalf(people) {
  const others = people.filter((driver) => driver !== session.me.name);
  const choices = [["", `Me (${session.me.name})`], ...others];
  return may("steward") && select("From", "on_behalf_of", choices);
}

async function filed(race, route, body) {
  const answer = await send("POST", `${race.at}/${route}`, body);
  report(`Filed as ${answer.id}.`, answer);
  go(race.at + path`/case/${answer.id}`);
}

export function protestForm(race, incident) {
  if (!race.docket.protests_open && !may("steward")) return null;
  const cars = race.results.rows.filter(({ driver }) => !incident || incident.drivers.includes(driver));
  const others = cars.filter((car) => !everyone([car]).includes(session.me.name));
  const accused = (others.length ? others : cars).map((car) => [car.driver, everyone([car]).join(" / ")]);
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
      onBehalf(everyone(race.results.rows)),
      select("Against", "against", accused),
      !incident && numberInput("Lap", "lap", { required: true }),
    ),
    textArea("What happened", "reason"),
    input("Link to a video (optional)", "link", { type: "url" }),
    may("steward") && details("It came earlier, or late", late),
  );
}

/** Make the form to appeal any ruling that the user can, or with `only` that one. */
export function appealForm(race, only) {
  const canBeAppealed = ({ id, replaced_by: replaced, finding }) => {
    const own = race.penalties.filter(({ ruling }) => ruling === id);
    const underAppeal = race.cases.some((one) => one.against === id && !one.decided_by);
    return !replaced && finding !== "upheld" && !underAppeal && (!own.length || own.some((one) => !one.revoked));
  };
  const mayAppeal = ({ id }) => may("steward") || race.docket.rules_version === 1 || race.docket.party_to.includes(id);
  const rulings = race.docket.rulings.filter((one) => (only ?? one.id) === one.id && canBeAppealed(one) && mayAppeal(one));
  const people = new Set([...rulings.flatMap((one) => one.parties), ...everyone(race.results.rows)]);
  const choices = rulings.map(({ id, outcome }) => [id, `${id}: ${outcome}`]);
  const fields = [row(onBehalf([...people]), select("Ruling", "ruling", choices)), textArea("Why it is wrong", "reason")];
  const file = (body) => filed(race, "appeals", body);
  return rulings.length > 0 && details("File an appeal", form("File the appeal", file, fields));
}
