import { ask } from "./api.js";
import { button, clamp, h } from "./dom.js";
import { outbox } from "./outbox.js";
import { pictureOf } from "./pane.js";

const REASONS = ["Too blurry", "Too dark", "Not a meal", "The meal is cut off", "A duplicate"];
const KEYS = [
  ["Enter", "Accept the meal and go to the next"],
  ["1 to 4", "Give the picked item one of its four likeliest names"],
  ["Any letter", "Search the food list, or add a food"],
  ["↑ ↓", "Pick another item; with Ctrl, merge it into the picked one"],
  ["← →", "Go back, or skip this meal"],
  ["Delete", "Delete the picked item"],
  ["5 to 9", "Select, outline, brush, eraser, split"],
  ["Shift + arrows, Space", "Move a pointer, and press with it"],
  ["+ − 0", "Zoom in, zoom out, fit"],
  ["#", "Type the picked item's grams, or pick a household measure"],
  ["*", "Measure a known length, for the photo's scale"],
  ["!", "Flag for a second look"],
  ["% and /", "Show the confidence map; show one photo at a time"],
  ["Ctrl+Z, Ctrl+Y", "Undo, redo"],
  ["Esc", "Put the tool down; then pick nothing"],
];

export function open(desk, title, ...content) {
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() });
  dialog.append(h("div.row.spread", {}, h("h2", {}, title), button("Close", () => dialog.close())), ...content);
  desk.element.append(dialog);
  dialog.showModal();
  return dialog;
}

export function showKeys(desk) {
  open(desk, "Keys", h("table", {}, ...KEYS.map(([key, use]) => h("tr", {}, h("th", {}, key), h("td", {}, use)))));
}

export function askReason(desk, done) {
  const finish = (reason) => {
    dialog.close();
    done(reason);
  };
  const other = h("input", { type: "text", maxLength: 500, placeholder: "Another reason, then Enter", "aria-label": "Reason" });
  const onsubmit = (event) => {
    event.preventDefault();
    if (other.value.trim()) finish(other.value.trim());
  };
  const reasons = h("div.row", {}, ...REASONS.map((reason) => button(reason, () => finish(reason))));
  const dialog = open(desk, "Why is this photo unusable?", reasons, h("form", { onsubmit }, other));
  other.focus();
}

export function askBlackOut(desk, sheet, corners) {
  const span = (axis, size) => corners.map((corner) => clamp(corner[axis] / size, 0, 1)).sort((a, b) => a - b);
  const [[left, right], [top, bottom]] = [span("x", sheet.width), span("y", sheet.height)];
  if (left === right || top === bottom) return;
  const blackOut = () => {
    dialog.close();
    desk.working("Blacking out…", async () => {
      sheet.edition = await ask("black-out", { study: desk.study, photo: sheet.id }, { left, top, right, bottom });
      desk.tools.use("select");
    });
  };
  const inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
  const picture = h("img", { src: pictureOf(desk.study, sheet, "editing"), alt: "The photo as it will be" });
  const preview = h("div.blacked", {}, picture, h("i", { style: { inset } }));
  const warning = h("p", {}, "The stored photo is changed, and this cannot be undone.");
  const dialog = open(desk, "Black this out?", preview, warning, button("Black out for good", blackOut, { kind: ".primary" }));
}

export async function showHistory(desk, sheet) {
  await outbox.flush();
  const revisions = await ask("history", { study: desk.study, photo: sheet.id, second: sheet.meal.second });
  const row = ({ key, author, action, at, set_aside }) => {
    const restore = () => {
      dialog.close();
      desk.attempt(() => desk.restore(sheet, key));
    };
    return h(
      "tr",
      {},
      h("td", {}, action, set_aside && h("small.doubt", {}, " not applied: someone else was first")),
      h("td", {}, author),
      h("td", {}, at && new Date(at).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" })),
      h("td", {}, key === sheet.parent ? "Shown now" : button("Restore", restore)),
    );
  };
  const rows = [...revisions, { key: "start", action: "Before the review" }].map(row);
  const dialog = open(desk, `History of ${sheet.name}`, h("table", {}, ...rows));
}
