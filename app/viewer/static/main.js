// Starts the page from the programme inside it.

import { Recording } from "./recording.js";
import { Replay } from "./replay.js";

const programme = JSON.parse(document.getElementById("programme").textContent);

export const replay = new Replay(await Recording.of(programme));

document.body.append(replay.element);
replay.goTo(location.hash);
addEventListener("hashchange", () => replay.goTo(location.hash));
