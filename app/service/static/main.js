// The room's frame: who is signed in, and which page the address names.

import { identify, may, session, signIn, signOut } from "./api.js";
import { boardPage } from "./board.js";
import { button, card, fill, form, go, h, input, link, note, notify, refresh, sentence, tag } from "./dom.js";
import { homePage } from "./home.js";
import { lobbyPage } from "./lobby.js";
import { peoplePage } from "./people.js";
import { racePage } from "./race.js";
import { seasonPage } from "./season.js";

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

async function signInPage(_left, token, next = "") {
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
    h("a.brand", { href: "#/" }, "Race Referee"),
    h(
      "nav",
      may("admin") && link("/people", "People"),
      me ? [h("b", me.name), tag(me.role), button("Sign out", leave)] : link("/sign-in", "Sign in"),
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
    content = card("That did not work", h("p.problem", sentence(error.message)), link("/", "Back to the start"));
  }
  if (signal.aborted) return;
  fill(document.getElementById("top"), topBar());
  fill(document.getElementById("page"), content);
}

await identify();
addEventListener("hashchange", () => show().then(() => scrollTo(0, 0)));
addEventListener("refresh", show);
show();
