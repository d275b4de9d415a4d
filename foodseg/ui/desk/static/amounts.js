// How much there was: each item's grams, the meal's nutrients, and the dialogs that correct them.

import { ask } from "./api.js";
import { open } from "./dialogs.js";
import { button, h } from "./dom.js";
import { outbox } from "./outbox.js";

const COINS = { "US quarter": 24.26, "1 euro": 23.25, "2 euros": 25.75, "UK 2 pounds": 28.4, "Bank card, long side": 85.6 };
const LABELS = { KCAL: "Energy", TFAT: "Fat", CARB: "Carbohydrate", FIBE: "Fibre", SUGR: "Sugars" };

const figure = (value) => value.toLocaleString([], { maximumFractionDigits: value < 10 ? 1 : 0 });
const field = (label, properties) => h("input", { type: "number", min: 0, step: "any", "aria-label": label, ...properties });
const typed = (input) => (input.value === "" ? null : input.valueAsNumber);

export class Amounts {
  element = h("div.nutrients", { role: "region", "aria-label": "Eaten in this meal" });
  #found = null;
  #asked = 0;

  constructor(desk) {
    this.desk = desk;
  }

  get #current() {
    return this.#found?.meal === this.desk.meal ? this.#found : null;
  }

  /** The server works them out from what is saved. */
  async refresh() {
    const { desk } = this, { meal } = desk, turn = ++this.#asked;
    this.element.classList.add("stale");
    if (!meal?.id || outbox.size) return;
    const found = await ask("amounts", { study: desk.study, meal: meal.id, second: meal.second }).catch(() => null);
    if (!found || turn !== this.#asked) return;
    this.#found = { ...found, meal };
    this.element.classList.remove("stale");
    desk.panel.drawAmounts();
  }

  draw() {
    const found = this.#current;
    if (!found?.servings.length) return this.element.replaceChildren();
    const total = ({ code, label, unit, known, lacks }) => {
      const amount = known === null ? "unknown" : `${lacks.length ? "≥ " : ""}${figure(known)} ${unit}`;
      return (known !== null || code === "KCAL") && h("span", {}, `${LABELS[code] ?? label} `, h("b", {}, amount));
    };
    const lacks = found.totals[0].lacks.map((food) => this.desk.foods.get(food).name).join(", ");
    const remarks = [lacks && `No amount or no nutrients for: ${lacks}.`, ...found.remarks].filter(Boolean);
    this.element.replaceChildren(h("p", {}, ...found.totals.map(total)), ...remarks.map((text) => h("small.doubt", {}, text)));
  }

  /** A line under an item's name. */
  describe(sheet, item) {
    const serving = this.#servingOf(sheet, item);
    const leftover = this.#current?.leftovers.find(([photo, id]) => photo === sheet.id && id === item.id);
    if (leftover) return leftover[2] ? `Left of ${this.desk.foods.get(leftover[2]).name}` : "Not served, so not counted";
    if (!serving) return this.#current ? "Not counted" : "";
    const { served, source, share_eaten: share, kcal } = serving;
    const grams = served === null ? "Amount unknown" : `${serving.low === null ? "" : "≈ "}${figure(served)} g`;
    const eaten = share === null ? "leftovers unknown" : share < 1 && `${Math.round(100 * share)}% eaten`;
    return [grams, source === "usual portion" && source, eaten, kcal !== null && `${figure(kcal)} kcal`].filter(Boolean).join(" · ");
  }

  askAmount(sheet, item) {
    const { desk } = this, { name } = desk.foods.get(item.food), isLeftover = sheet.phase === "after";
    const serving = this.#servingOf(sheet, item), measures = this.#current?.measures[item.food] ?? {};
    const grams = field("Grams", { max: 20000, value: item.grams ?? "", placeholder: serving?.low ? figure(serving.served) : "" });
    const eaten = field("Per cent eaten", { max: 100, value: item.eaten ?? "", placeholder: serving?.share_eaten == null ? "" : Math.round(100 * serving.share_eaten) });
    const count = field("How many", { value: 1 });
    const options = Object.entries(measures).map(([measure, weight]) => new Option(`${measure} (${figure(weight)} g)`, measure));
    const measure = h("select", { "aria-label": "Household measure" }, new Option("A household measure…", ""), ...options);
    let chosen = item.measure ?? "";
    grams.oninput = () => (chosen = measure.value = "");
    count.oninput = measure.onchange = () => {
      if (!measure.value || !count.value) return;
      grams.value = Math.round(10 * count.valueAsNumber * measures[measure.value]) / 10;
      chosen = `${count.value} × ${measure.value}`.slice(0, 300);
    };
    const save = (amount) => {
      dialog.close();
      sheet.edit(`Set the amount of ${name}`, () => Object.assign(sheet.item(item.id), amount));
    };
    const onsubmit = (event) => {
      event.preventDefault();
      save({ grams: typed(grams), measure: chosen, eaten: typed(eaten) });
    };
    const estimate = serving?.low ? `Estimated: ${figure(serving.served)} g, likely ${figure(serving.low)} to ${figure(serving.high)} (${serving.source}).` : "";
    const form = h(
      "form.fields",
      { onsubmit },
      h("label", {}, isLeftover ? "Left" : "Served", grams, "g"),
      options.length > 0 && h("div.row", {}, "or", count, "×", measure),
      !isLeftover && h("label", {}, "Eaten", eaten, "%"),
      h("div.row", {}, h("button.primary", {}, "Save"), button("Use the estimates", () => save({ grams: null, measure: "", eaten: null }))),
    );
    const dialog = open(desk, `Amount of ${name}`, h("p.quiet", {}, `${estimate} An empty field keeps its estimate.`), form);
    grams.select();
  }

  /** `ends` are two points in the photo's pixels. */
  askLength(sheet, ends) {
    const save = (mm) => {
      dialog.close();
      const ruler = mm && { ends: ends.map(({ x, y }) => [x / sheet.width, y / sheet.height]), mm };
      sheet.edit(mm ? `Measured ${mm} mm` : "Took the measure off", (state) => (state.ruler = ruler));
    };
    const plate = this.#current?.plateMm, length = field("Millimetres", { min: 1, max: 2000, required: true });
    const known = Object.entries({ ...(plate && { "The study's plate": plate }), ...COINS });
    const onsubmit = (event) => {
      event.preventDefault();
      save(length.valueAsNumber);
    };
    const dialog = open(
      this.desk,
      "How long is this line?",
      h("div.row", {}, ...known.map(([name, mm]) => button(`${name}, ${mm} mm`, () => save(mm)))),
      h("form.row", { onsubmit }, h("label", {}, "Or", length, "mm"), h("button.primary", {}, "Save"), sheet.state.ruler && button("Take the old measure off", () => save(null))),
    );
    length.focus();
  }

  #servingOf(sheet, item) {
    return this.#current?.servings.find((each) => each.photo_id === sheet.id && each.item === item.id);
  }
}
