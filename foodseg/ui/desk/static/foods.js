// The study's foods, and the box in which typing finds one.

import { ask } from "./api.js";
import { button, h } from "./dom.js";
import { UNIDENTIFIED } from "./sheet.js";

const UNKNOWN = { name: "…", colour: "#BBBBBB", ink: "black" };

export class Foods {
  #byNumber = new Map();

  constructor(study) {
    this.study = study;
  }

  async load() {
    const foods = await ask("foods", { study: this.study });
    this.#byNumber = new Map(foods.map((food) => [food.number, food]));
  }

  /** Someone else may have added foods since they were loaded. */
  async include(numbers) {
    if (numbers.some((number) => !this.#byNumber.has(number))) await this.load();
  }

  get(number) {
    return this.#byNumber.get(number) ?? UNKNOWN;
  }

  /** Four [food, probability] to pick from: the item's own, then the study's commonest. */
  choicesFor(item) {
    const common = [...this.#byNumber.keys()].filter((food) => food !== UNIDENTIFIED).slice(0, 4);
    const first = item.candidates.length || item.food === UNIDENTIFIED ? item.candidates : [[item.food]];
    return [...first, ...common.filter((food) => !first.some(([each]) => each === food)).map((food) => [food])].slice(0, 4);
  }
}

export class FoodSearch {
  #options = [];
  #at = 0;
  #found = Promise.resolve();

  /** `choose` is called with a food's number and the `purpose` that the search was opened for. */
  constructor(desk, choose) {
    Object.assign(this, { desk, choose });
    this.input = h("input", {
      type: "text",
      role: "combobox",
      "aria-label": "Search foods",
      "aria-controls": "found",
      autocomplete: "off",
      maxLength: 200,
      oninput: () => (this.#found = desk.attempt(() => this.#search())),
      onkeydown: (event) => this.#key(event),
      onblur: () => this.#reset(),
    });
    this.list = h("div.found", { id: "found", role: "listbox" });
    this.element = h("div.search", {}, this.input, this.list);
    this.#reset();
  }

  open(purpose) {
    this.input.focus();
    this.purpose = purpose;
    if (purpose === "unseen") this.input.placeholder = "Which food is not in the picture?";
  }

  #reset() {
    Object.assign(this.input, { value: "", placeholder: "Type to name the picked item" });
    this.purpose = "name";
    this.#show([]);
  }

  async #search() {
    const { foods, study } = this.desk, text = this.input.value.trim();
    const numbers = text ? await ask("search", { study, text }) : [];
    await foods.include(numbers);
    if (text !== this.input.value.trim()) return;
    const options = numbers.map((number) => ({ label: foods.get(number).name, number }));
    const isKnown = options.some(({ label }) => label.toLowerCase() === text.toLowerCase());
    this.#show(text && !isKnown ? [...options, { label: `Add “${text}” as a new food`, text }] : options);
  }

  #show(options, at = 0) {
    this.#options = options;
    this.#at = at;
    this.input.ariaExpanded = options.length > 0;
    const row = (option, index) =>
      button(option.label, () => this.#take(option), { role: "option", tabIndex: -1, ariaSelected: index === at });
    this.list.replaceChildren(...options.map(row));
  }

  async #key(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key], count = this.#options.length;
    if (event.isComposing) return;
    if (step && count) {
      event.preventDefault();
      this.#show(this.#options, (this.#at + step + count) % count);
    } else if (event.key === "Enter") {
      await this.#found; // a quick typist is ahead of the list
      if (this.#options.length) this.#take(this.#options[this.#at]);
    }
  }

  #take({ number, text }) {
    const { desk, purpose } = this, { sheet, item } = desk;
    this.input.blur();
    desk.working("Adding the food…", async () => {
      const food = number ?? (await ask("food", { study: desk.study, text }, {}));
      if (!number) await desk.foods.load();
      this.choose(sheet, purpose === "name" ? item : null, food);
    });
  }
}
