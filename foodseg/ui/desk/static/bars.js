// Above the photos: where the review stands, and the tools.

import { showKeys } from "./dialogs.js";
import { button, h } from "./dom.js";
import { outbox } from "./outbox.js";
import { TOOLS } from "./tools.js";

const SELECTIONS = { waiting: "Waiting for me", flagged: "Flagged", all: "All meals" };
const ORDERS = { day: "By participant and day", doubt: "Least confident first" };

export class Bars {
  constructor(desk) {
    this.desk = desk;
    const { tools, queue } = desk;
    const choice = (label, name, options) => {
      const onchange = () => {
        select.blur();
        queue[name] = select.value;
        desk.open(null);
      };
      const select = h("select", { "aria-label": label, onchange }, ...Object.entries(options).map(([value, text]) => new Option(text, value, false, value === queue[name])));
      return select;
    };
    const slider = (label, max, value, set) => {
      const input = h("input", { type: "range", min: 0, max, value, oninput: () => set(input.valueAsNumber), onpointerup: () => input.blur() });
      return h("label", {}, label, input);
    };
    this.title = h("h1");
    this.progress = h("span.quiet");
    this.saved = h("span.saved", { role: "status" });
    this.top = h(
      "div.row.top",
      {},
      h("div.titles", {}, this.title, this.progress, this.saved),
      choice("Which meals", "show", SELECTIONS),
      choice("Order", "order", ORDERS),
      button("Back", () => desk.back(), { key: "←" }),
      button("Skip", () => desk.next(), { key: "→" }),
    );

    this.toolButtons = Object.entries(TOOLS)
      .filter(([, tool]) => tool.key)
      .map(([name, { label, key }]) => button(label, () => tools.use(name), { key, name }));
    this.takeAway = button("Take away", () => ((tools.takesAway = !tools.takesAway), desk.draw()));
    this.size = slider("Size", 120, tools.radius, (value) => tools.resize(Math.max(value, 1) / tools.radius));
    this.undo = button("Undo", () => desk.sheet.undo());
    this.redo = button("Redo", () => desk.sheet.redo());
    this.confidence = button("Confidence", () => desk.toggle("showConfidence"), { title: "Yellow is sure, purple unsure, grey surely not food" });
    this.onePhoto = button("One photo", () => desk.toggle("onePhoto"), { title: "Enlarge the picked photo" });
    this.tools = h(
      "div.row.tools",
      { role: "toolbar" },
      ...this.toolButtons,
      this.undo,
      this.redo,
      h("span.gap"),
      slider("Tint", 100, desk.opacity * 100, (value) => ((desk.opacity = value / 100), desk.draw())),
      this.confidence,
      this.onePhoto,
      button("−", () => desk.pane.zoom(1 / 1.4), { "aria-label": "Zoom out" }),
      button("+", () => desk.pane.zoom(1.4), { "aria-label": "Zoom in" }),
      button("Fit", () => desk.pane.fit()),
      button("Keys", () => showKeys(desk)),
    );
    this.advice = h("span.quiet");
    this.bottom = h("div.row.bottom", {}, this.takeAway, this.size, this.advice);
  }

  draw() {
    const { meal, sheet, tools, reviewer } = this.desk;
    this.title.textContent = meal?.title ?? "Review desk";
    const whose = meal?.second ? "Blind second review" : meal?.assignee && meal.assignee !== reviewer && `Assigned to ${meal.assignee}`;
    this.progress.textContent = [meal && `${meal.done} of ${meal.total} reviewed`, whose].filter(Boolean).join(" · ");
    this.drawSaved();
    this.tools.hidden = this.bottom.hidden = !sheet;
    if (!sheet) return;
    this.toolButtons.forEach((each) => (each.ariaPressed = each.name === tools.name));
    Object.assign(this.takeAway, { hidden: tools.name !== "outline", ariaPressed: tools.takesAway });
    this.size.hidden = !tools.paints;
    this.size.lastChild.value = tools.radius;
    this.undo.disabled = !sheet.canUndo;
    this.redo.disabled = !sheet.canRedo;
    Object.assign(this.confidence, { ariaPressed: this.desk.showConfidence, disabled: !sheet.run });
    Object.assign(this.onePhoto, { ariaPressed: this.desk.onePhoto, hidden: this.desk.panes.length < 2 });
    this.advice.textContent = this.desk.busyWith ?? TOOLS[tools.name].advice;
  }

  drawSaved() {
    const waiting = `Not saved yet: ${outbox.size} kept in this browser, and sent when foodseg answers`;
    this.saved.textContent = outbox.stuck ? waiting : outbox.size ? "Saving…" : "All saved";
    this.saved.classList.toggle("doubt", outbox.stuck);
  }
}
