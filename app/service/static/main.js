// Starts the stewards' room: the top bar, and the page that the address names.

import { el, fill } from "../viewer/dom.js";
import { capitalised } from "../viewer/format.js";
import { identify, may, session, signIn, signOut } from "./api.js";
import { boardPage } from "./board.js";
import { homePage } from "./home.js";
import { lobbyPage } from "./lobby.js";
import { peoplePage } from "./people.js";
import { racePage } from "./race.js";
import { seasonPage } from "./season.js";
import { button, card, form, go, input, link, note, notify, refresh, tag } from "./widgets.js";

// Each page gets a signal that aborts when the user leaves it, and the rest of the address.
const PAGES = {
  "": homePage,
  races: racePage,
  seasons: seasonPage,
  boards: boardPage,
  lobbies: lobbyPage,
  people: peoplePage,
  "sign-in": signInPage,
};

let leaving = new AbortController();

async function signInPage(_signal, token, next = "") {
  if (token) {
    await signIn(token).catch((error) => notify(error.message, "bad"));
    // Replaced, so that going back does not bring the token into view.
    location.replace(`#${next || "/"}`);
    return [];
  }
  const enter = ({ token }) => signIn(token).then(() => go("/"));
  return card(
    "Sign in",
    note("Anyone may look round. To race, protest or decide, use the token from your league's admin."),
    form("Sign in", enter, input("Token", "token", { type: "password", required: true })),
  );
}

function topBar() {
  const { me } = session;
  const leave = () => (signOut(), refresh());
  return [
    el("a.brand", { href: "#/" }, "Race Referee"),
    el(
      "nav",
      may("admin") && link("/people", "People"),
      me ? [el("b", me.name), tag(me.role), button("Sign out", leave)] : link("/sign-in", "Sign in"),
    ),
  ];
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  let content;
  try {
    const [name = "", ...rest] = location.hash.split("/").slice(1).map(decodeURIComponent);
    content = await (Object.hasOwn(PAGES, name) ? PAGES[name] : homePage)(signal, ...rest);
  } catch (error) {
    content = card("That did not work", el("p.problem", capitalised(error.message)), link("/", "Back to the start"));
  }
  if (signal.aborted) return;
  fill(document.getElementById("top"), topBar());
  fill(document.getElementById("page"), content);
}

await identify();
addEventListener("hashchange", () => show().then(() => scrollTo(0, 0)));
addEventListener("refresh", show);
show();
