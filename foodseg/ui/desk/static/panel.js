// Beside the photos: the items, and what can be said about the picked photo.

import * as actions from "./actions.js";
import { askReason, showHistory } from "./dialogs.js";
import { button, h, perCent } from "./dom.js";
import { FoodSearch } from "./foods.js";
import { UNIDENTIFIED } from "./sheet.js";

const NOTE_PAUSE_MS = 700;

export class Panel {
  #noteFor = null;
  #noteTimer = 0;

  constructor(desk) {
    this.desk = desk;
    this.search = new FoodSearch(desk, (sheet, item, food) =>
      item ? actions.name(desk, sheet, item, food) : actions.addUnseen(desk, sheet, food),
    );
    this.items = h("div.items");
    this.buttons = h("div.row");
    this.note = h("textarea", {
      rows: 2,
      maxLength: 5000,
      placeholder: "Note on this photo",
      "aria-label": "Note",
      onblur: () => this.saveNote(),
      oninput: () => {
        this.#noteFor ??= desk.sheet;
        clearTimeout(this.#noteTimer);
        this.#noteTimer = setTimeout(() => this.saveNote(), NOTE_PAUSE_MS);
      },
    });
    const accept = button("Accept meal", () => desk.accept(), { kind: ".primary", key: "Enter" });
    this.element = h("div.panel", {}, this.search.element, this.items, desk.amounts.element, this.note, this.buttons, accept);
  }

  get typing() {
    return Boolean(this.#noteFor || this.search.input.value);
  }

  saveNote() {
    const sheet = this.#noteFor;
    this.#noteFor = null;
    if (sheet) actions.setNote(sheet, this.note.value);
  }

  draw() {
    const { desk } = this, { sheet } = desk;
    this.element.hidden = !sheet;
    if (!sheet) return;
    if (!this.#noteFor) this.note.value = sheet.state.note;
    this.items.replaceChildren(...desk.sheets.flatMap((each) => this.#group(each)));
    this.drawAmounts();
    this.items.querySelector(".picked")?.scrollIntoView({ block: "nearest" });
    const { flagged, unusable } = sheet.state;
    const markUnusable = () => askReason(desk, (reason) => actions.setUnusable(sheet, reason));
    this.buttons.replaceChildren(
      button("Add unseen food", () => this.search.open("unseen"), { title: "Butter, or sugar in coffee" }),
      button("Flag", () => actions.toggleFlag(sheet), { ariaPressed: flagged, title: "For a second look" }),
      button("Unusable", unusable ? () => actions.setUnusable(sheet, "") : markUnusable, { ariaPressed: Boolean(unusable) }),
      button("Black out", () => desk.tools.use("blackOut"), { ariaPressed: desk.tools.name === "blackOut", title: "Hide a face or a name for good" }),
      button("History", () => desk.attempt(() => showHistory(desk, sheet))),
    );
  }

  /** In place, since they arrive at any time: a row that is replaced would lose a click. */
  drawAmounts() {
    for (const row of this.items.querySelectorAll(".item")) {
      const item = row.sheet.item(row.itemId);
      if (item) row.querySelector(".amount").textContent = this.desk.amounts.describe(row.sheet, item);
    }
    this.desk.amounts.draw();
  }

  light() {
    for (const row of this.items.querySelectorAll(".item")) {
      row.classList.toggle("lit", this.desk.isLit(row.sheet, row.itemId));
    }
  }

  #group(sheet) {
    const { items, accepted, unusable } = sheet.state;
    const title = sheet.phase ? `${sheet.phase} eating` : sheet.name;
    const stage = unusable ? `Unusable: ${unusable}` : accepted ? `Accepted by ${sheet.author}` : sheet.parent && `Edited by ${sheet.author}`;
    const empty = sheet.run || sheet.parent ? "No food." : "Not analysed yet.";
    return [
      h("p.group", { onclick: () => this.desk.select(sheet, items[0]?.id) }, h("b", {}, title), stage && h("span", {}, stage)),
      ...(items.length ? items.map((item) => this.#row(sheet, item)) : [h("p.quiet", {}, `${empty} Click a food in the photo to outline it.`)]),
    ];
  }

  #row(sheet, item) {
    const { desk } = this, food = desk.foods.get(item.food), picked = desk.sheet === sheet && desk.item === item;
    const name = button(food.name, (event) => desk.pick(sheet, item.id, event.shiftKey), { kind: ".name", ariaCurrent: picked });
    const row = h(
      picked ? "div.item.picked" : "div.item",
      { onpointerenter: () => desk.hover(sheet, item.id), onpointerleave: () => desk.hover(sheet, 0) },
      h("div.head", {}, h("i", { style: { background: food.colour } }), name, standing(item)),
      h("small.amount"),
      ...(picked ? this.#choices(sheet, item) : []),
    );
    return Object.assign(row, { sheet, itemId: item.id });
  }

  #choices(sheet, item) {
    const { desk } = this;
    const choice = ([food, chance], index) => {
      const label = h("span", {}, desk.foods.get(food).name, chance !== undefined && h("small", {}, ` ${perCent(chance)}`));
      return button(label, () => actions.name(desk, sheet, item, food), { key: String(index + 1), kind: ".choice", ariaPressed: food === item.food });
    };
    return [
      ...desk.foods.choicesFor(item).map(choice),
      h(
        "div.row",
        {},
        button("Amount", () => desk.amounts.askAmount(sheet, item), { key: "#" }),
        !item.unseen && button("Merge with…", () => desk.tools.use("merge"), { ariaPressed: desk.tools.name === "merge" }),
        button("Delete", () => actions.remove(desk, sheet, item), { key: "Del" }),
      ),
    ];
  }
}

function standing(item) {
  const chance = item.candidates.find(([food]) => food === item.food)?.[1];
  if (item.unseen) return h("small", {}, "not in the picture");
  if (item.food === UNIDENTIFIED) return h("small.doubt", {}, "needs a name");
  if (item.confirmed) return h("small", { title: "Confirmed" }, "✓");
  if (item.hinted) return h("small.doubt", { title: "Named after a similar item that a reviewer confirmed" }, "as reviewed before");
  return chance !== undefined && h(chance < 0.6 ? "small.doubt" : "small", {}, perCent(chance));
}
