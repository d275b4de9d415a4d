// The review desk: which meal is open, what is picked, and who redraws.

import * as actions from "./actions.js";
import { Amounts } from "./amounts.js";
import { ask } from "./api.js";
import { Bars } from "./bars.js";
import { button, h } from "./dom.js";
import { Foods } from "./foods.js";
import * as keys from "./keys.js";
import { outbox } from "./outbox.js";
import { Pane } from "./pane.js";
import { Panel } from "./panel.js";
import * as pointers from "./pointers.js";
import { inAddress, Queue } from "./queue.js";
import { Sheet } from "./sheet.js";
import { Tools } from "./tools.js";

const IDLE_SECONDS = 120; // a longer pause between two edits is not review time
let desk = null;

/** Streamlit calls this again whenever its data changes. */
export function show(root, { study, reviewer }) {
  if (desk?.root === root && desk.study === study && desk.reviewer === reviewer) return desk.rerun();
  const meal = desk?.root === root && desk.study !== study ? null : inAddress("meal");
  desk?.close();
  desk = new Desk(root, study, reviewer);
  desk.open(meal, false);
}

class Desk {
  meal = null;
  panes = [];
  sheet = null;
  opacity = 0.25;
  showConfidence = false;
  onePhoto = false;
  busyWith = null;
  #itemId = null;
  #hovered = null;
  #visited = [];
  #opening = 0;
  #since = performance.now();
  #work = Promise.resolve();
  #closed = new AbortController();

  constructor(root, study, reviewer) {
    Object.assign(this, { root, study, reviewer, foods: new Foods(study), queue: new Queue(study, reviewer) });
    this.tools = new Tools(this);
    this.bars = new Bars(this);
    this.amounts = new Amounts(this);
    this.panel = new Panel(this);
    this.notices = h("div.notices", { role: "alert" });
    this.photos = h("div.photos");
    const view = h("div.view", {}, this.photos, this.notices, this.bars.bottom);
    const style = h("link", { rel: "stylesheet", href: "/desk/static/desk.css", onload: () => this.#fill() });
    this.element = h("div.desk", {}, style, this.bars.top, this.bars.tools, h("div.body", {}, view, this.panel.element));
    root.append(this.element);

    const { signal } = this.#closed, path = location.pathname;
    keys.listen(this, signal);
    addEventListener("popstate", () => location.pathname === path && this.open(inAddress("meal"), false), { signal });
    addEventListener("resize", () => this.#fill(), { signal });
    // A job's progress bar comes and goes above the desk.
    const page = new ResizeObserver(() => requestAnimationFrame(() => this.#fill()));
    page.observe(root.host.closest('[data-testid="stMainBlockContainer"]') ?? document.body);
    signal.addEventListener("abort", () => page.disconnect());
    addEventListener("pagehide", () => this.panel.saveNote(), { signal });
    outbox.addEventListener("change", () => this.bars.drawSaved(), { signal });
    outbox.addEventListener("change", () => this.amounts.refresh(), { signal });
    outbox.addEventListener("overtaken", ({ detail }) => this.#overtaken(detail), { signal });
    outbox.addEventListener("refused", ({ detail }) => this.notify(`An edit to ${detail.title} was not saved. ${detail.reason}`, { sticky: true }), { signal });
    this.draw();
  }

  get sheets() {
    return this.panes.map((pane) => pane.sheet);
  }

  get pane() {
    return this.panes.find((pane) => pane.sheet === this.sheet);
  }

  get item() {
    return this.sheet?.item(this.#itemId);
  }

  close() {
    this.panel.saveNote();
    this.#closed.abort();
    this.element.remove();
  }

  rerun() {
    if (this.meal) this.queue.remember(this.meal.id, false);
    if (this.meal && !this.meal.id) this.open(null, false); // an analysis may have ended
  }

  /** Without an id, the first meal of the selection. */
  open(id, isNewStep = true) {
    const turn = ++this.#opening;
    const isStale = () => turn !== this.#opening || !this.element.isConnected;
    this.panel.saveNote();
    return this.attempt(async () => {
      const ready = this.queue.takeReady(id);
      if (ready) this.#present(ready, isNewStep);
      const meal = await this.queue.fetch(id);
      const items = meal.photos.flatMap((photo) => photo.state.items);
      await this.foods.include([1, ...items.flatMap((item) => [item.food, ...item.candidates.map(([food]) => food)])]);
      if (isStale()) return;
      // The last correction, or a colleague, may have changed the meal that was ready.
      const untouched = !this.sheets.some((sheet) => sheet.edited) && !this.panel.typing && !this.tools.pressed && !this.busyWith;
      const changed = () => JSON.stringify(meal.photos) !== JSON.stringify(ready.photos) || meal.second !== ready.second;
      if (!ready || (untouched && changed())) this.#present(meal, isNewStep && !ready);
      Object.assign(this.meal, { upcoming: meal.upcoming, done: meal.done });
      this.draw();
      this.queue.lookAhead(meal).catch(() => {}); // it only saves time
    });
  }

  /** Waits for an outline or a new food that is still on its way. */
  async accept() {
    const { meal } = this;
    await this.#work;
    if (meal !== this.meal) return;
    this.panel.saveNote();
    this.sheets.forEach(actions.accept);
    this.open(meal.upcoming[0] ?? null);
  }

  next() {
    if (!this.meal || this.meal.upcoming.length) this.open(this.meal?.upcoming[0] ?? null);
    else this.notify("No other meal is in this selection.");
  }

  back() {
    if (this.#visited.length > 1) this.open(this.#visited.splice(-2)[0]);
  }

  select(sheet, itemId) {
    this.panel.saveNote();
    this.sheet = sheet;
    this.#itemId = itemId;
    this.draw();
  }

  /** Select an item or, while merging, join it to the selected one. */
  pick(sheet, itemId, merging) {
    const { item } = this;
    if (!(merging || this.tools.name === "merge") || sheet !== this.sheet || !item || item.id === itemId) return this.select(sheet, itemId);
    actions.merge(this, sheet, item, sheet.item(itemId));
    this.tools.use("select");
  }

  /** Pick the next or the previous item, going on to other photos, empty ones too. */
  step(by, merging) {
    const all = this.sheets.flatMap((sheet) => (sheet.state.items.length ? sheet.state.items.map(({ id }) => [sheet, id]) : [[sheet, null]]));
    const at = all.findIndex(([sheet, id]) => sheet === this.sheet && id === (this.item?.id ?? null));
    this.pick(...all[(at + by + all.length) % all.length], merging);
  }

  hover(sheet, itemId) {
    if ((this.#hovered?.itemId ?? 0) === itemId && (!itemId || this.#hovered.sheet === sheet)) return;
    this.#hovered = itemId ? { sheet, itemId } : null;
    this.panes.forEach((pane) => pane.draw());
    this.panel.light();
  }

  isLit(sheet, itemId) {
    const lit = this.#hovered ?? { sheet: this.sheet, itemId: this.#itemId };
    return lit.sheet === sheet && lit.itemId === itemId;
  }

  /** `view` is showConfidence or onePhoto. */
  toggle(view) {
    this[view] = !this[view];
    this.draw();
  }

  async restore(sheet, key) {
    const version = await ask("version", { study: this.study, photo: sheet.id, second: sheet.meal.second, key });
    await this.foods.load();
    sheet.restore(version, "Restored an earlier version");
  }

  secondsSpent() {
    const seconds = (performance.now() - this.#since) / 1000;
    this.#since = performance.now();
    return Math.min(seconds, IDLE_SECONDS);
  }

  draw() {
    this.#hovered &&= this.#hovered.sheet.item(this.#hovered.itemId) ? this.#hovered : null;
    this.photos.style.setProperty("--across", this.onePhoto ? 1 : Math.ceil(Math.sqrt(this.panes.length)) || 1);
    this.bars.draw();
    this.panes.forEach((pane) => pane.draw());
    this.panel.draw();
    this.panel.light();
  }

  async attempt(work) {
    try {
      await work();
    } catch (error) {
      this.notify(error.message, { sticky: !this.sheet });
    }
  }

  working(label, work) {
    this.busyWith = label;
    this.bars.draw();
    this.#work = this.attempt(work).then(() => {
      this.busyWith = null;
      this.bars.draw();
    });
    return this.#work;
  }

  notify(text, { sticky = false, offer } = {}) {
    [...this.notices.children].find((each) => each.firstChild.textContent === text)?.remove();
    const choose = (action) => () => {
      notice.remove();
      if (action) this.attempt(action);
    };
    const notice = h("div.row", {}, h("span", {}, text), offer && button(offer.label, choose(offer.action)), button("OK", choose()));
    this.notices.append(notice);
    if (!sticky) setTimeout(() => notice.remove(), 5000);
  }

  #present(meal, isNewStep) {
    this.meal = meal;
    this.panes = structuredClone(meal.photos).map((photo) => new Pane(new Sheet(photo, meal, this), this));
    this.panes.forEach((pane) => pointers.listen(pane, this.tools));
    const finished = h("p.finished", {}, "No meal is left in this selection. ", h("small", {}, "Choose another above, or see the Queue."));
    this.photos.replaceChildren(...(meal.id ? this.panes.map((pane) => pane.element) : [finished]));
    if (this.#visited.at(-1) !== meal.id) this.#visited.push(meal.id);
    this.queue.remember(meal.id, isNewStep);
    this.#since = performance.now();
    this.#hovered = null;
    // The least sure item is the likeliest to need a key.
    const sureness = (item) => (item.confirmed ? 2 : (item.candidates[0]?.[1] ?? 0));
    const items = this.sheets.flatMap((sheet) => sheet.state.items.map((item) => ({ sheet, item })));
    const [first] = items.sort((one, other) => sureness(one.item) - sureness(other.item));
    this.sheet = first?.sheet ?? this.sheets[0] ?? null;
    this.#itemId = first?.item.id;
    this.amounts.refresh();
    this.tools.use("select");
  }

  #overtaken({ study, meal, photo, title, edit, by }) {
    const useMine = async () => {
      if (meal !== this.meal.id) await this.open(meal);
      await this.restore(this.sheets.find((sheet) => sheet.id === photo), edit.key);
    };
    const offer = study === this.study && { label: "Use my version", action: useMine };
    this.notify(`${by} changed ${title} before you. Their version stands; yours is in the history.`, { sticky: true, offer });
    if (meal === this.meal?.id) this.open(meal, false);
  }

  /** Take the rest of the window, so that the page never scrolls. */
  #fill() {
    this.element.style.setProperty("--above", `${this.element.getBoundingClientRect().top + 8}px`);
  }
}
