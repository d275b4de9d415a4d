/** The server said no, and would again. Any other failure may pass. */
export class Refusal extends Error {}

/** Not for the person who is signed in now. */
export class Denial extends Error {}

const withQuery = (path, query) => `${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`;

export const address = (path, query) => withQuery(`/desk/${path}`, query);

export const ask = (path, query, body) => askAt(`/desk/${path}`, query, body);

export async function askAt(path, query, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(withQuery(path, query), body === undefined ? {} : post).catch(() => {
    throw new Error("There is no connection to foodseg.");
  });
  if (reply.ok) return reply.json();
  // What is not saved yet stays in the browser's storage, and goes once they are back.
  if (reply.status === 401) location.assign(`/sign-in?${new URLSearchParams({ next: location.pathname + location.search })}`);
  const { error } = await reply.json().catch(() => ({}));
  const kind = { 400: Refusal, 403: Denial, 413: Refusal }[error && reply.status] ?? Error;
  throw new kind(error ?? "The server could not do that.");
}
