// Draws one stage of one photo.

import { h } from "/desk/static/dom.js";

export const $ = (id) => document.getElementById(id);
export const say = (text) => ($("notice").textContent = text);
const source = (stage) => `data:image/jpeg;base64,${stage.picture}`;

export function clear() {
  for (const id of ["stages", "foods", "total", "caption", "sentence"]) $(id).replaceChildren();
  $("picture").removeAttribute("src");
  $("picture").hidden = true;
  $("title").textContent = "foodseg";
}

export function drawStrip({ stages }, choose) {
  const thumbnail = (stage, index) => h("button", { onclick: () => choose(index) }, h("img", { src: source(stage), alt: stage.title }));
  $("stages").replaceChildren(...stages.map(thumbnail));
}

export function drawStage({ stages, foods, caption }, index) {
  const stage = stages[index], isResult = index === stages.length - 1;
  Object.assign($("picture"), { src: source(stage), alt: stage.title, hidden: false });
  $("title").textContent = isResult ? (foods.length ? "On the plate" : "No food found") : stage.title;
  $("sentence").textContent = isResult ? "" : stage.sentence;
  $("foods").replaceChildren(...(isResult ? foods.map(row) : []));
  $("total").textContent = isResult ? total(foods) : "";
  $("caption").textContent = isResult ? caption : "";
  [...$("stages").children].forEach((each, n) => (each.ariaCurrent = n === index));
}

function row({ name, colour, grams, kcal }) {
  const amount = [grams !== null && `${grams} g`, kcal === null ? "kcal unknown" : `${kcal} kcal`].filter(Boolean).join(" · ");
  return h("li", {}, h("i", { style: { background: colour } }), h("b", {}, name), h("span", {}, amount));
}

function total(foods) {
  const known = foods.filter(({ kcal }) => kcal !== null);
  const sum = known.reduce((all, { kcal }) => all + kcal, 0);
  return known.length ? `${known.length < foods.length ? "Over" : "About"} ${sum.toLocaleString("en")} kcal` : "";
}
