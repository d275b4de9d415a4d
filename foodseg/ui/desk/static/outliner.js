// A new item from clicks or a box. Further clicks refine it, until anything else is done.

import { ask } from "./api.js";
import { clamp } from "./dom.js";
import { fromRuns } from "./pixels.js";

const FIRST_USE = "Outlining… The very first time, this downloads a model of 156 MB.";
let modelIsReady = false;

export class Outliner {
  clicks = [];
  #steps = Promise.resolve();

  constructor(sheet, desk, { box, at }) {
    Object.assign(this, { sheet, desk, box, id: sheet.freeId(), version: sheet.parent });
    this.before = sheet.map.slice();
    this.items = structuredClone(sheet.state.items);
    // A missed food fills empty space; a click on an item, or a box, may carve it out of others.
    this.carves = Boolean(box) || sheet.idAt(at) > 0;
    this.candidates = sheet.item(sheet.idAt(at))?.candidates ?? [];
  }

  /** False once the photo has been changed in some other way. */
  get current() {
    return this.sheet.parent === this.version;
  }

  refine(click) {
    if (click) this.clicks.push(click);
    const clicks = [...this.clicks];
    this.#steps = this.#steps.then(() => this.desk.working(modelIsReady ? "Outlining…" : FIRST_USE, () => this.#outline(clicks)));
  }

  async #outline(clicks) {
    const { sheet, desk, id } = this;
    const shares = ({ x, y }) => [clamp(x / sheet.width, 0, 1), clamp(y / sheet.height, 0, 1)];
    const prompt = { clicks: clicks.map((click) => [...shares(click), click.food]), box: this.box?.flatMap(shares) };
    const runs = await ask("outline", { study: desk.study, photo: sheet.id }, prompt);
    modelIsReady = true;
    if (!this.current || !desk.sheets.includes(sheet)) return;
    const inside = fromRuns(runs, sheet.map.length);
    sheet.edit(sheet.item(id) ? "Refined an outline" : "Outlined a food", (state) => {
      for (let i = 0; i < inside.length; i++) {
        sheet.map[i] = inside[i] && (this.carves || !this.before[i]) ? id : this.before[i];
      }
      state.items = structuredClone(this.items);
      sheet.addItem(id, { candidates: this.candidates });
    });
    this.version = sheet.parent;
    if (sheet.item(id)) desk.select(sheet, id);
    else desk.notify("Nothing new was found there. Try a box, or the brush.");
  }
}
