// Fetches meals, the next one ahead of time, and keeps the address bar on the one shown.

import { ask } from "./api.js";
import { outbox } from "./outbox.js";
import { pictureOf } from "./pane.js";

export const inAddress = (name) => new URLSearchParams(location.search).get(name);

export class Queue {
  show = inAddress("show") ?? "waiting";
  order = inAddress("order") ?? "day";
  #ahead = null;

  constructor(study, reviewer) {
    Object.assign(this, { study, reviewer });
  }

  /** After every waiting edit, so that it never shows an older state than the reviewer left. */
  async fetch(meal) {
    await outbox.flush();
    return this.#ask(meal);
  }

  /** The meal, if it is ready. It may be a little out of date. */
  takeReady(id) {
    const meal = this.#ahead?.id === id ? this.#ahead : null;
    this.#ahead = null;
    return meal;
  }

  async lookAhead(meal) {
    const getReady = (photos) => ask("ready", { study: this.study }, { photos: photos.slice(0, 12).map(({ id }) => id) });
    await getReady(meal.photos);
    if (!meal.upcoming.length || outbox.size) return;
    const next = await this.#ask(meal.upcoming[0]);
    next.images = next.photos.map((photo) => Object.assign(new Image(), { src: pictureOf(this.study, photo, "editing") }));
    this.#ahead = next;
    await getReady([...meal.photos, ...next.photos]);
  }

  remember(meal, isNewStep) {
    const { study, reviewer, show, order } = this;
    const query = new URLSearchParams({ study, reviewer, show, order, ...(meal && { meal }) });
    history[isNewStep ? "pushState" : "replaceState"]({}, "", `?${query}`);
  }

  #ask(meal) {
    const { study, reviewer, show, order } = this;
    return ask("meal", { study, reviewer, show, order, meal });
  }
}
