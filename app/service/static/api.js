// Calls to the service. The token goes in a header and never in a cookie, so no other site has it.

const TOKEN_KEY = "race-referee-token";
const ROLES = ["driver", "steward", "admin"];
const FROM_A_PROXY = {
  413: "that file is larger than the server takes",
  502: "the server does not answer. Is it still running?",
};

export const session = { me: null };

export const token = () => localStorage.getItem(TOKEN_KEY);
export const may = (role) => ROLES.indexOf(session.me?.role) >= ROLES.indexOf(role);

/** A template tag that escapes each value as one segment of a path. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

export async function signIn(given) {
  localStorage.setItem(TOKEN_KEY, given.trim());
  await identify();
  if (!session.me) throw new Error("That token is unknown, or was revoked. Ask for a new one.");
}

export function signOut() {
  localStorage.removeItem(TOKEN_KEY);
  session.me = null;
}

export async function identify() {
  session.me = token() ? await get("/me").catch(() => null) : null;
}

export const get = (where) => send("GET", where);

export async function send(method, where, body) {
  return (await request(method, where, body)).json();
}

/** Save a download, and return the server's warning about it, if any. */
export async function save(where, name) {
  const answer = await request("GET", where);
  const href = URL.createObjectURL(await answer.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return decodeURIComponent(answer.headers.get("Referee-Warning") ?? "");
}

async function request(method, where, body) {
  const headers = token() ? { Authorization: `Bearer ${token()}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const answer = await fetch(`/api${where}`, { method, headers, body }).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  if (answer.ok) return answer;
  const refusal = await answer.json().catch(() => ({ error: FROM_A_PROXY[answer.status] ?? `the server said ${answer.status}` }));
  throw Object.assign(new Error(refusal.error), { status: answer.status });
}
