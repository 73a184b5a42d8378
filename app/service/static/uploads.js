// Sends the chosen result files, each of which can make several races, and reports on each.

import { send } from "./api.js";
import { notify, report } from "./widgets.js";

export const idFor = ({ name }) => name.replace(/(\.tar)?\.[^.]*$/, "").replace(/^[\s-]+/, "");

/** Import every file in a form's data, and return the new races' ids. Throws if there is none. */
export async function addRaces(data) {
  const [files, prefix] = [data.getAll("file"), data.get("id")];
  if (files.length > 1 && data.get("decisions")?.size) throw new Error("a decisions table is for one race, so add that race alone");
  const rows = [];
  for (const file of files) {
    data.set("file", file);
    if (files.length > 1 || !prefix) data.set("id", [prefix, idFor(file)].filter(Boolean).join("-"));
    const answer = await send("POST", "/races", data).catch(({ message }) => ({ file: file.name, error: message }));
    rows.push(...(answer.races ?? [answer]));
  }
  if (rows.length === 1 && rows[0].error) throw new Error(rows[0].error);
  const added = rows.filter(({ error }) => !error);
  for (const { file, error } of rows) if (error) notify(error.includes(file) ? error : `${file}: ${error}`, "bad");
  if (added.length === 0) throw new Error("none of the files could be read");
  const warnings = added.flatMap(({ race, warnings }) => warnings.map((one) => (rows.length > 1 ? `in ${race}, ${one}` : one)));
  report(`Added ${added.map(({ race }) => race).join(", ")}.`, { warnings });
  return added.map(({ race }) => race);
}
