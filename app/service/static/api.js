// Calls to the service. The token goes in a header and never in a cookie, so no other site has it.

const TOKEN_KEY = "race-referee-token";
const ROLES = ["driver", "steward", "admin"];
const NO_ANSWER = "the server does not answer. It is safe to try again";
const UNKNOWN_TOKEN = "this server does not know that token. It may be cut short, revoked, or from before a restart. Ask for a new one";
const IN_WORDS = {
  401: "you are not signed in any more. Sign in again",
  421: "the server is not set up for this address. Tell your league's admin",
};
const FROM_A_PROXY = { 413: "that file is larger than the server takes", 502: NO_ANSWER, 504: NO_ANSWER };

/** The request id of each write that got no answer, by what it held. */
const unanswered = new Map();

export const session = { me: null };

export const token = () => localStorage.getItem(TOKEN_KEY);
export const may = (role) => ROLES.indexOf(session.me?.role) >= ROLES.indexOf(role);

// A browser drops `..` from an address. The server takes the space off again.
const segment = (value) => encodeURIComponent(/^\.\.?$/.test(value) ? `${value} ` : value);

/** A template tag that escapes each value as one segment of a path. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(segment));

/** Return the values that are given as a query, with its question mark. */
export const query = (values) => `?${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`;

/** Sign in with a token, or with a link that holds one. If that fails, nothing changes. */
export async function signIn(text) {
  const [given] = text.match(/rr_[\w-]+/) ?? [];
  if (!given) throw new Error("that is not a token. Paste the whole link or token that your league's admin sent");
  session.me = await holderOf(given);
  localStorage.setItem(TOKEN_KEY, given);
}

export function signOut() {
  localStorage.removeItem(TOKEN_KEY);
  session.me = null;
}

/** Find out who is signed in. A token that the server has turned down is forgotten. */
export async function identify() {
  if (!token() || session.me) return;
  session.me = await holderOf(token()).catch((error) => {
    if (error.status !== 401) throw error;
    signOut();
    throw new Error("you were signed out, because your token was revoked or ended with a restart");
  });
}

const holderOf = (given) =>
  request("GET", "/me", null, { Authorization: `Bearer ${given}` }).then(
    (answer) => answer.json(),
    (error) => Promise.reject(error.status === 401 ? Object.assign(error, { message: UNKNOWN_TOKEN }) : error),
  );

export const get = async (where) => (await request("GET", where)).json();

/** Write. Until the server has answered, the same write keeps its id, and so is done only once. */
export async function send(method, where, body) {
  const held = body instanceof FormData ? [...body].map(([name, value]) => [name, value.name ?? value, value.size]) : body;
  const write = JSON.stringify([method, where, held]);
  if (!unanswered.has(write)) unanswered.set(write, crypto.getRandomValues(new Uint32Array(4)).join("-"));
  try {
    const answer = await request(method, where, body, { "Idempotency-Key": unanswered.get(write) });
    const done = await answer.json().catch(() => Promise.reject(new Error(NO_ANSWER)));
    unanswered.delete(write);
    return done;
  } catch (error) {
    if (error.status < 500 && error.status !== 429) unanswered.delete(write);
    throw error;
  }
}

/** Save a download, and return the server's warning about it, if any. */
export async function save(where, name) {
  const answer = await request("GET", where);
  saveAs(await answer.blob(), name);
  return decodeURIComponent(answer.headers.get("Referee-Warning") ?? "");
}

export function saveAs(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name.replace(/[\\/:*?"<>|]/g, "-") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function request(method, where, body, more = {}) {
  const headers = { ...(token() && { Authorization: `Bearer ${token()}` }), ...more };
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const answer = await fetch(`/api${where}`, { method, headers, body }).catch(() => {
    throw new Error(NO_ANSWER);
  });
  if (answer.ok) return answer;
  const { status } = answer;
  const refusal = await answer.json().catch(() => ({ error: FROM_A_PROXY[status] ?? `the server said ${status}` }));
  throw Object.assign(new Error(IN_WORDS[status] ?? refusal.error), { status });
}
