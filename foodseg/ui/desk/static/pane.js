// One photo on screen: its zoom, outlines and names. It alone converts between screen and photo.

import { address } from "./api.js";
import { clamp, h } from "./dom.js";

const MAX_SCALE = 24; // screen pixels to one of the item map
const SVG = "http://www.w3.org/2000/svg";

export const pictureOf = (study, photo, kind) =>
  address("picture", { study, photo: photo.id, kind, v: photo.edition, run: kind === "confidence" ? photo.run : null });

export class Pane {
  #scale = 1;
  #left = 0;
  #top = 0;
  #fitted = true;
  #painted = "";
  #line = 1; // the outlines' width in the item map

  constructor(sheet, desk) {
    Object.assign(this, { sheet, desk });
    const { width, height } = sheet;
    this.image = h("img", { alt: sheet.name, draggable: false });
    this.canvas = h("canvas", { width, height });
    this.pixels = new ImageData(width, height);
    this.stage = h("div.stage", { style: { width: `${width}px`, height: `${height}px` } }, this.image, this.canvas);
    this.tags = h("div.tags");
    this.sketch = document.createElementNS(SVG, "svg");
    const phase = sheet.phase && h("span.phase", {}, `${sheet.phase} eating`);
    this.element = h("div.pane", {}, this.stage, this.sketch, this.tags, phase);
    new ResizeObserver(() => (this.#fitted ? this.fit() : this.#place())).observe(this.element);
  }

  get scale() {
    return this.#scale;
  }

  toPhoto({ clientX, clientY }) {
    const box = this.element.getBoundingClientRect();
    return { x: (clientX - box.left - this.#left) / this.#scale, y: (clientY - box.top - this.#top) / this.#scale };
  }

  get centre() {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    return this.toPhoto({ clientX: left + width / 2, clientY: top + height / 2 });
  }

  fit() {
    this.#scale = this.#fittingScale();
    this.#fitted = true;
    this.#place();
  }

  /** `point` stays where it is on screen. */
  zoom(factor, point = this.centre) {
    const scale = clamp(this.#scale * factor, this.#fittingScale(), MAX_SCALE);
    this.#left += point.x * (this.#scale - scale);
    this.#top += point.y * (this.#scale - scale);
    this.#scale = scale;
    this.#fitted = scale === this.#fittingScale();
    this.#place();
  }

  pan(dx, dy) {
    this.#left += dx;
    this.#top += dy;
    this.#place();
  }

  /** Pan so that a point of the photo is on screen. */
  reveal(point) {
    const { x, y } = this.#toScreen(point);
    this.pan(clamp(x, 20, this.element.clientWidth - 20) - x, clamp(y, 20, this.element.clientHeight - 20) - y);
  }

  draw() {
    const { sheet, desk } = this;
    const look = JSON.stringify([sheet.parent, desk.opacity, desk.showConfidence, sheet.state.items.map((i) => desk.isLit(sheet, i.id))]);
    if (look !== this.#painted) this.paint();
    this.#painted = look;
    this.element.classList.toggle("active", desk.sheet === sheet);
    this.element.hidden = desk.onePhoto && desk.sheet !== sheet;
    this.element.classList.toggle("unusable", Boolean(sheet.state.unusable));
    this.element.dataset.tool = desk.tools.name;
    const named = desk.opacity ? sheet.state.items.filter((item) => !item.unseen) : [];
    this.tags.replaceChildren(
      ...named.map((item) => {
        const { name, colour, ink } = desk.foods.get(item.food);
        const kind = desk.isLit(sheet, item.id) ? ".tag.lit" : ".tag";
        return h(`span${kind}`, { "data-id": item.id, style: { background: colour, color: ink } }, name);
      }),
    );
    this.#place();
  }

  /** Tint and outline the items within [left, top, right, bottom]. */
  paint([left, top, right, bottom] = [0, 0, Infinity, Infinity]) {
    const { sheet, desk } = this, { map, width, height } = sheet;
    const fills = new Uint32Array(256).fill(0x66bbbbbb), edges = new Uint32Array(256).fill(0xffbbbbbb);
    for (const { id, food } of sheet.state.items) {
      const [red, green, blue] = desk.foods.get(food).colour.match(/\w\w/g).map((part) => parseInt(part, 16));
      const colour = red | (green << 8) | (blue << 16), lit = desk.isLit(sheet, id);
      const tint = desk.showConfidence ? 0 : Math.min(desk.opacity * (lit ? 1.5 : 1), 1);
      fills[id] = colour | (Math.round(255 * tint) << 24);
      edges[id] = lit ? 0xffffffff : desk.opacity ? colour | (255 << 24) : 0;
    }
    const line = this.#line, down = line * width;
    [left, top] = [Math.max(left - line, 0), Math.max(top - line, 0)];
    [right, bottom] = [Math.min(right + line, width), Math.min(bottom + line, height)];
    const out = new Uint32Array(this.pixels.data.buffer);
    for (let y = top; y < bottom; y++) {
      for (let i = y * width + left, end = y * width + right; i < end; i++) {
        const id = map[i];
        const inner = id && map[i - line] === id && map[i + line] === id && map[i - down] === id && map[i + down] === id;
        out[i] = inner ? fills[id] : id ? edges[id] : 0;
      }
    }
    this.canvas.getContext("2d").putImageData(this.pixels, 0, 0, left, top, right - left, bottom - top);
  }

  /** Show what the tool is doing: its ring, line, box and clicks. */
  drawSketch() {
    const { ring, line, box, clicks = [] } = this.desk.tools.sketchOn(this);
    const shape = (name, attributes) => {
      const element = document.createElementNS(SVG, name);
      Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, value));
      return element;
    };
    const path = (points) => points.map((point) => Object.values(this.#toScreen(point))).join(" ");
    const circle = (point, r, kind) => {
      const { x, y } = this.#toScreen(point);
      return shape("circle", { cx: x, cy: y, r, class: kind });
    };
    const corners = box && [box[0], { x: box[1].x, y: box[0].y }, box[1], { x: box[0].x, y: box[1].y }];
    const shapes = [
      ring && circle(ring.at, ring.radius, "ring"),
      line && shape("polyline", { points: path(line) }),
      box && shape("polygon", { points: path(corners) }),
      ...clicks.map((click) => circle(click, 6, click.food ? "yes" : "no")),
    ];
    this.sketch.replaceChildren(...shapes.filter(Boolean));
  }

  #toScreen({ x, y }) {
    return { x: x * this.#scale + this.#left, y: y * this.#scale + this.#top };
  }

  #fittingScale() {
    return Math.min(this.element.clientWidth / this.sheet.width, this.element.clientHeight / this.sheet.height) || 1;
  }

  #place() {
    const { sheet, desk } = this;
    const within = (offset, room) => (room >= 0 ? room / 2 : clamp(offset, room, 0));
    this.#left = within(this.#left, this.element.clientWidth - sheet.width * this.#scale);
    this.#top = within(this.#top, this.element.clientHeight - sheet.height * this.#scale);
    this.stage.style.transform = `translate(${this.#left}px, ${this.#top}px) scale(${this.#scale})`;
    const line = clamp(Math.round(2 / this.#scale), 1, 10);
    if (line !== this.#line) {
      this.#line = line;
      this.paint();
    }
    const sharp = sheet.reduced && !this.#fitted && this.#scale > 1;
    const source = pictureOf(desk.study, sheet, desk.showConfidence ? "confidence" : sharp ? "full" : "editing");
    if (this.image.getAttribute("src") !== source) this.image.src = source;
    for (const tag of this.tags.children) {
      const { x, y } = this.#toScreen(sheet.areas.get(Number(tag.dataset.id)) ?? { x: 0, y: 0 });
      Object.assign(tag.style, { left: `${x}px`, top: `${y}px` });
    }
    this.drawSketch();
  }
}
