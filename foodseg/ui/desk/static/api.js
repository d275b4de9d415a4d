/** The server said no, and would again. Any other failure may pass. */
export class Refusal extends Error {}

export const address = (path, query) =>
  `/desk/${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`;

export async function ask(path, query, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const reply = await fetch(address(path, query), body === undefined ? {} : post).catch(() => {
    throw new Error("There is no connection to foodseg.");
  });
  if (reply.ok) return reply.json();
  const { error } = await reply.json().catch(() => ({}));
  throw new (error && reply.status < 500 ? Refusal : Error)(error ?? "The server could not do that.");
}
