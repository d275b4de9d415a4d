// Corrections that need no drawing.

import { replace } from "./pixels.js";

export function name(desk, sheet, item, food) {
  const [from, to] = [item.food, food].map((number) => desk.foods.get(number).name);
  sheet.edit(from === to ? `Confirmed ${to}` : `Renamed ${from} to ${to}`, () =>
    Object.assign(sheet.item(item.id), { food, confirmed: true, hinted: false }),
  );
  if (desk.tools.name === "outline") desk.tools.use("select");
}

export function addUnseen(desk, sheet, food) {
  const id = sheet.freeId();
  sheet.edit(`Added ${desk.foods.get(food).name}, which is not in the picture`, () =>
    sheet.addItem(id, { food, confirmed: true, unseen: true }),
  );
  desk.select(sheet, id);
}

export function remove(desk, sheet, item) {
  const at = sheet.state.items.indexOf(item);
  sheet.edit(`Deleted ${desk.foods.get(item.food).name}`, (state) => {
    replace(sheet.map, item.id, 0);
    state.items.splice(at, 1);
  });
  desk.select(sheet, (sheet.state.items[at] ?? sheet.state.items.at(-1))?.id);
}

export function merge(desk, sheet, item, other) {
  if (item.unseen || other.unseen) return desk.notify("Only outlined items can be merged.");
  const [into, from] = [item, other].map(({ food }) => desk.foods.get(food).name);
  sheet.edit(`Merged ${from} into ${into}`, () => {
    replace(sheet.map, other.id, item.id);
    // Grams that were typed for only one of them no longer say what the whole weighs.
    const grams = item.grams == null || other.grams == null ? null : Math.min(item.grams + other.grams, 20000);
    Object.assign(sheet.item(item.id), { grams, measure: "" });
  });
}

export function accept(sheet) {
  if (!sheet.state.unusable) sheet.edit("Accepted", (state) => (state.accepted = true));
}

export function toggleFlag(sheet) {
  const action = sheet.state.flagged ? "Took the flag off" : "Flagged for a second look";
  sheet.edit(action, (state) => (state.flagged = !state.flagged));
}

export function setUnusable(sheet, reason) {
  sheet.edit(reason ? "Marked unusable" : "Marked usable", (state) => Object.assign(state, { unusable: reason, accepted: false }));
}

export function setNote(sheet, note) {
  sheet.edit("Changed the note", (state) => (state.note = note));
}
