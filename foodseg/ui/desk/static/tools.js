// What a press, a drag and a release do with each tool. Points are in the photo's pixels.

import { askBlackOut } from "./dialogs.js";
import { clamp } from "./dom.js";
import { Outliner } from "./outliner.js";
import { fromRuns, oneSide, replace, stroke } from "./pixels.js";

export const TOOLS = {
  select: { key: "5", label: "Select", advice: "Click an item to pick it, or a missed food to outline it. Drag to move, scroll to zoom." },
  outline: { key: "6", label: "Outline", advice: "Click the food or drag a box. Click again to add; right-click or Shift-click to take away. Then name it." },
  brush: { key: "7", label: "Brush", advice: "Paint onto the picked item. With none picked, this starts a new one. [ and ] set the size." },
  eraser: { key: "8", label: "Eraser", advice: "Rub out what is not food. [ and ] set the size." },
  split: { key: "9", label: "Split", advice: "Draw a line across an item, or a loop around part of it." },
  measure: { key: "*", label: "Measure", advice: "Click both ends of something of known length: a plate or a coin at its widest, or a card." },
  blackOut: { label: "Black out", advice: "Drag a box over a face, a name or anything else that must not be kept." },
  merge: { label: "Merge", advice: "Click the item to join to the picked one." },
};

export class Tools {
  name = "select";
  radius = 18; // on screen
  takesAway = false; // for touch, which has no right click
  #gesture = null;
  #pointer = null;
  #outliner = null;
  #measuredFrom = null;

  constructor(desk) {
    this.desk = desk;
  }

  get pans() {
    return this.name === "select" || this.name === "merge";
  }

  get pressed() {
    return Boolean(this.#gesture);
  }

  get paints() {
    return this.name === "brush" || this.name === "eraser";
  }

  use(name) {
    if (this.#gesture) this.abandon(this.#gesture.pane);
    Object.assign(this, { name, takesAway: false });
    this.#outliner = this.#measuredFrom = null;
    this.desk.draw();
  }

  resize(factor) {
    this.radius = clamp(this.radius * factor, 1, 120);
    this.desk.draw();
  }

  hover(pane, point) {
    this.#pointer = point && { pane, point, byKeys: false };
    this.desk.hover(pane.sheet, point && !this.paints ? pane.sheet.idAt(point) : 0);
    pane.drawSketch();
  }

  /** The keyboard's pointer. */
  nudge(pane, dx, dy) {
    const from = this.#pointer?.pane === pane ? this.#pointer.point : pane.centre;
    const { width, height } = pane.sheet;
    const point = { x: clamp(from.x + dx / pane.scale, 0, width - 1), y: clamp(from.y + dy / pane.scale, 0, height - 1) };
    this.#pointer = { pane, point, byKeys: true };
    if (this.#gesture) this.drag(pane, point);
    pane.reveal(point);
  }

  pressKey(pane, event) {
    if (this.#gesture) return;
    this.nudge(pane, 0, 0);
    this.press(pane, this.#pointer.point, event);
  }

  releaseKey() {
    if (this.#gesture) this.release(this.#gesture.pane, this.#gesture.line.length > 1);
  }

  press(pane, point, event) {
    const { desk } = this, { sheet } = pane;
    const picked = desk.sheet === sheet ? desk.item : null;
    const id = this.name === "brush" ? (picked && !picked.unseen ? picked.id : sheet.freeId()) : 0;
    this.#gesture = { pane, id, line: [point], negative: event.button === 2 || event.shiftKey };
    if (this.paints) this.#paint(point, point);
  }

  drag(pane, point) {
    if (!this.#gesture) return;
    if (this.paints) this.#paint(this.#gesture.line.at(-1), point);
    this.#gesture.line.push(point);
    this.#pointer = { ...this.#pointer, pane, point };
    pane.drawSketch();
  }

  release(pane, dragged) {
    if (!this.#gesture) return;
    const { desk } = this, { sheet } = pane, { id, line, negative } = this.#gesture;
    const under = sheet.idAt(line[0]);
    this.#gesture = null;
    if (this.paints) {
      sheet.edit(id ? "Painted" : "Erased", () => id && !sheet.item(id) && sheet.addItem(id));
      desk.select(sheet, id || desk.item?.id);
    } else if (this.name === "outline") this.#outline(sheet, line, dragged, negative || this.takesAway);
    else if (this.name === "measure") this.#measure(sheet, dragged ? [line[0], line.at(-1)] : [line[0]]);
    else if (this.name === "blackOut") dragged && askBlackOut(desk, sheet, [line[0], line.at(-1)]);
    else if (this.name === "split" && dragged) this.#split(sheet, line);
    else if (!dragged && sheet.contains(line[0])) {
      if (under) desk.pick(sheet, under, negative);
      else if (this.name === "select" && !negative) {
        this.use("outline");
        this.#outline(sheet, line, false, false);
      }
    }
    pane.drawSketch();
  }

  abandon(pane) {
    const { sheet } = pane;
    this.#gesture = null;
    sheet.map = fromRuns(sheet.runs, sheet.map.length);
    pane.paint();
  }

  sketchOn(pane) {
    const line = this.#gesture?.pane === pane && this.#gesture.line;
    const outliner = this.#outliner?.sheet === pane.sheet && this.#outliner.current ? this.#outliner : null;
    const showsRing = this.#pointer?.pane === pane && (this.paints || this.#pointer.byKeys);
    return {
      ring: showsRing && { at: this.#pointer.point, radius: this.paints ? this.radius : 5 },
      line: this.name === "measure" ? this.#rulerOn(pane, line) : this.name === "split" && line,
      box: ["outline", "blackOut"].includes(this.name) && line?.length > 1 ? [line[0], line.at(-1)] : outliner?.box,
      clicks: outliner?.clicks,
    };
  }

  #measure(sheet, points) {
    if (!points.every((point) => sheet.contains(point))) return;
    const ends = points.length === 1 && this.#measuredFrom?.sheet === sheet ? [this.#measuredFrom.point, ...points] : points;
    this.#measuredFrom = { sheet, point: ends[0] };
    if (ends.length < 2 || Math.hypot((ends[0].x - ends[1].x) / sheet.width, (ends[0].y - ends[1].y) / sheet.height) < 0.01) return;
    this.use("select");
    this.desk.amounts.askLength(sheet, ends);
  }

  /** The line being measured, or else the one that the photo has. */
  #rulerOn(pane, line) {
    const { sheet } = pane, from = this.#measuredFrom?.sheet === sheet ? this.#measuredFrom.point : line && line[0];
    if (from) return [from, this.#pointer?.point ?? from];
    return sheet.state.ruler?.ends.map(([x, y]) => ({ x: x * sheet.width, y: y * sheet.height }));
  }

  #paint(from, to) {
    const { pane, id } = this.#gesture;
    pane.paint(stroke(pane.sheet, from, to, this.radius / pane.scale, id));
  }

  #outline(sheet, line, dragged, negative) {
    const from = line[0], to = line.at(-1);
    if (dragged) {
      const box = [Math.min, Math.max].map((pick) => ({ x: pick(from.x, to.x), y: pick(from.y, to.y) }));
      this.#outliner = new Outliner(sheet, this.desk, { box, at: { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 } });
      return this.#outliner.refine();
    }
    if (!sheet.contains(from)) return;
    if (this.#outliner?.sheet !== sheet || !this.#outliner.current) {
      if (negative) return;
      this.#outliner = new Outliner(sheet, this.desk, { at: from });
    }
    this.#outliner.refine({ ...from, food: !negative });
  }

  /** Splits the item that the line runs through most. The smaller part becomes the new item. */
  #split(sheet, line) {
    const crossed = new Uint32Array(256);
    for (let i = 1; i < line.length; i++) {
      const from = line[i - 1], dx = line[i].x - from.x, dy = line[i].y - from.y, steps = Math.hypot(dx, dy);
      for (let n = 0; n < steps; n++) crossed[sheet.idAt({ x: from.x + (dx * n) / steps, y: from.y + (dy * n) / steps })]++;
    }
    crossed[0] = 0;
    const item = sheet.item(crossed.indexOf(Math.max(...crossed))) ?? this.desk.item;
    const side = oneSide(sheet, line), area = sheet.areas.get(item?.id)?.area ?? 0;
    const part = side.reduce((sum, inside, i) => sum + (inside && sheet.map[i] === item?.id), 0);
    if (part === 0 || part === area) return this.desk.notify("That line does not divide an item.");
    const id = sheet.freeId();
    sheet.edit(`Split ${this.desk.foods.get(item.food).name}`, () => {
      replace(sheet.map, item.id, id, 2 * part > area ? side.map((inside) => 1 - inside) : side);
      const moved = item.grams == null ? null : (item.grams * Math.min(part, area - part)) / area;
      sheet.addItem(id, { food: item.food, candidates: item.candidates, grams: moved, eaten: item.eaten });
      if (moved !== null) Object.assign(item, { grams: item.grams - moved, measure: "" });
    });
    this.use("select");
    this.desk.select(sheet, id);
  }
}
