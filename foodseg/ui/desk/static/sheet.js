// One photo under review. Every change goes through `edit`, which saves it and can be undone.

import { outbox } from "./outbox.js";
import { fromRuns, measure, toRuns } from "./pixels.js";

export const UNIDENTIFIED = 1;
const MAX_ID = 255;

export class Sheet {
  edited = false;
  #undo = [];
  #redo = [];

  /** `desk` gives the study, the reviewer and the time spent, and is told of each change. */
  constructor(photo, meal, desk) {
    Object.assign(this, photo, { meal, desk });
    this.#load(photo);
  }

  get canUndo() {
    return this.#undo.length > 0;
  }

  get canRedo() {
    return this.#redo.length > 0;
  }

  item(id) {
    return this.state.items.find((item) => item.id === id);
  }

  idAt({ x, y }) {
    return this.contains({ x, y }) ? this.map[Math.floor(y) * this.width + Math.floor(x)] : 0;
  }

  contains({ x, y }) {
    return x >= 0 && y >= 0 && x < this.width && y < this.height;
  }

  freeId() {
    for (let id = this.firstFreeId; id <= MAX_ID; id++) if (!this.item(id)) return id;
    throw new Error("This photo cannot hold more items.");
  }

  /** Call within `edit`. */
  addItem(id, properties) {
    const item = { id, food: UNIDENTIFIED, candidates: [], confirmed: false, hinted: false, unseen: false };
    this.state.items.push({ ...item, ...properties });
  }

  /** `change` may alter the state and the map. A change of items or amounts reopens an accepted photo. */
  edit(action, change = () => {}) {
    const before = { state: structuredClone(this.state), runs: this.runs };
    change(this.state);
    const runs = toRuns(this.map);
    const redrawn = runs.length !== before.runs.length || runs.some((value, i) => value !== before.runs[i]);
    if (redrawn) {
      this.runs = runs;
      this.areas = measure(runs, this.width);
    }
    this.state.items = this.state.items.filter((item) => item.unseen || this.areas.has(item.id));
    const differs = (part) => JSON.stringify(part(this.state)) !== JSON.stringify(part(before.state));
    if (!redrawn && !differs((state) => state)) return;
    if (redrawn || differs((state) => [state.ruler, state.items.map(({ id, food, grams, eaten }) => [id, food, grams, eaten])])) this.state.accepted = false;
    this.#undo.push(before);
    this.#redo = [];
    this.#save(action, redrawn);
  }

  undo() {
    this.#step(this.#undo, this.#redo, "Undid an edit");
  }

  redo() {
    this.#step(this.#redo, this.#undo, "Redid an edit");
  }

  restore(version, action) {
    this.#redo = [];
    this.#step([version], this.#undo, action);
  }

  #step(from, to, action) {
    if (!from.length) return;
    to.push({ state: this.state, runs: this.runs, start: this.start });
    this.#load(from.pop());
    this.#save(action, true);
  }

  #load({ state, runs, start = this.start }) {
    Object.assign(this, { state, runs, start });
    this.map = fromRuns(runs, this.width * this.height);
    this.areas = measure(runs, this.width);
  }

  #save(action, redrawn) {
    const { desk, meal, sha256, start, parent } = this;
    const edit = {
      key: crypto.getRandomValues(new Uint32Array(4)).join("-"), // randomUUID needs HTTPS
      parent,
      sha256,
      start,
      action,
      second: meal.second,
      author: desk.reviewer,
      seconds: desk.secondsSpent(),
      state: structuredClone(this.state),
      runs: redrawn ? this.runs : null,
    };
    Object.assign(this, { parent: edit.key, author: desk.reviewer, edited: true });
    outbox.add({ study: desk.study, photo: this.id, meal: meal.id, title: meal.title, edit });
    desk.draw();
  }
}
