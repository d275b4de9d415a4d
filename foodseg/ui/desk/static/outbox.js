// Edits wait here, and in the browser's storage, until the server has them. They go in order.

import { ask, Denial, Refusal } from "./api.js";

const PREFIX = "foodseg-edit:";
const RETRY_MS = 1000;

class Outbox extends EventTarget {
  stuck = false;
  #count = 0;
  #sending = null;
  #waiting = Object.keys(localStorage)
    .filter((name) => name.startsWith(PREFIX))
    .sort()
    .map((name) => ({ name, inherited: true, ...JSON.parse(localStorage.getItem(name)) }));

  constructor() {
    super();
    addEventListener("beforeunload", (event) => {
      if (this.#waiting.some((entry) => entry.unstored)) event.preventDefault();
    });
  }

  get size() {
    return this.#waiting.length;
  }

  add(entry) {
    const name = `${PREFIX}${Date.now()}:${String(this.#count++).padStart(6, "0")}:${entry.edit.key}`;
    let unstored = false;
    try {
      localStorage.setItem(name, JSON.stringify(entry));
    } catch {
      unstored = true; // storage is full, so leaving the page must ask first
    }
    this.#waiting.push({ name, unstored, ...entry });
    this.flush();
  }

  /** Resolves once nothing is waiting. */
  flush() {
    this.#tell("change");
    if (this.size) this.#sending ??= this.#send();
    return this.#sending ?? Promise.resolve();
  }

  async #send() {
    while (this.size) {
      const entry = this.#waiting[0];
      try {
        const outcome = await ask("edit", { study: entry.study, photo: entry.photo }, entry.edit);
        if (outcome.overtaken_by) this.#tell("overtaken", { ...entry, by: outcome.overtaken_by });
      } catch (error) {
        if (error instanceof Denial) {
          // It stays in storage for its author, who may share this browser.
          if (!entry.inherited) this.#tell("refused", { ...entry, reason: error.message });
          this.#waiting.shift();
          this.#tell("change");
          continue;
        }
        if (!(error instanceof Refusal)) {
          this.stuck = true;
          this.#tell("change");
          await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
          continue;
        }
        this.#tell("refused", { ...entry, reason: error.message });
      }
      localStorage.removeItem(entry.name);
      this.#waiting.shift();
      this.stuck = false;
      this.#tell("change");
    }
    this.#sending = null;
  }

  #tell(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}

export const outbox = new Outbox();
