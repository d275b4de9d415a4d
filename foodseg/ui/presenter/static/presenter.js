// The presenter's screen: which photo and stage are shown, and the keys that move on.

import { askAt } from "/desk/static/api.js";
import { Camera } from "./camera.js";
import { $, clear, drawStage, drawStrip, say } from "./screen.js";

const STAGE_MS = 2500, RESULT_MS = 6000, VISITOR_MS = 30000, FLASH_MS = 90, MOST_TYPED = 10;
const query = new URLSearchParams(location.search), study = query.get("study");
const camera = new Camera($("camera"));
let slides = [], slide = 0, showing = null, stage = 0, turn = 0, timer = 0;
let looping = query.has("loop");
let visitor = null, typed = []; // both are forgotten with the next slide

const last = () => showing.stages.length - 1;
const attempt = (work) => Promise.resolve().then(work).catch((error) => (say(error.message), wait()));

function wait() {
  clearTimeout(timer);
  $("loop").ariaPressed = looping;
  const atEnd = !showing || stage === last(), isTheirs = visitor || typed.length || camera.isOn;
  const next = () => (document.activeElement === $("name") && $("name").value ? wait() : step(1));
  if (looping) timer = setTimeout(() => attempt(next), isTheirs ? VISITOR_MS : atEnd ? RESULT_MS : STAGE_MS);
}

function go(index) {
  drawStage(showing, (stage = index));
  wait();
}

/** Resolves to false if something else has been asked for meanwhile. */
async function analyse() {
  const mine = ++turn;
  clearTimeout(timer);
  say("Looking…");
  const answer = await askAt("/present/show", visitor ? {} : { study, photo: slides[slide] }, { photo: visitor, typed });
  if (mine !== turn) return false;
  say("");
  drawStrip((showing = answer), go);
  return true;
}

async function open(index, atResult = false) {
  camera.stop();
  [visitor, typed, showing] = [null, [], null];
  if (!slides.length) return clear(), say("Drop a photo of a meal here, or use the camera.");
  slide = (index + slides.length) % slides.length;
  if (await analyse()) go(atResult ? last() : 0);
}

function step(by) {
  if (showing?.stages[stage + by] && !camera.isOn) return go(stage + by);
  return open(slide + by, by < 0);
}

async function showOwn(file) {
  camera.stop();
  const reader = new FileReader();
  await new Promise((done) => Object.assign(reader, { onloadend: done }).readAsDataURL(file));
  [visitor, showing] = [reader.result.split(",")[1] ?? "", null];
  clear();
  Object.assign($("picture"), { src: reader.result, hidden: false });
  if (!(await analyse())) return;
  for (let index = 0, mine = turn; mine === turn && showing?.stages[index]; index++) {
    go(index);
    await new Promise((done) => setTimeout(done, FLASH_MS));
  }
}

async function addFood(name) {
  typed = [...typed, name].slice(-MOST_TYPED);
  if (!visitor && !slides.length) return say(`Now show me a photo with ${name}.`);
  if (!(await analyse())) return;
  go(last());
  const isFound = showing.foods.some((food) => food.name.toLowerCase() === name.toLowerCase());
  $("sentence").textContent = isFound ? `Found “${name}”, from its name alone.` : `“${name}” was not found here.`;
}

async function useCamera() {
  if (camera.isOn) return showOwn(await camera.shoot());
  turn++;
  await camera.start();
  clear();
  say("");
  $("sentence").textContent = "Press C again to take the photo, or Esc to go back.";
  wait();
}

const actions = {
  back: () => step(-1),
  forward: () => step(1),
  loop: () => ((looping = !looping), wait()),
  shoot: useCamera,
  choose: () => $("file").click(),
  full: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
};
const keys = {
  arrowleft: actions.back, pageup: actions.back, arrowright: actions.forward, pagedown: actions.forward,
  arrowup: () => open(slide - 1, true), arrowdown: () => open(slide + 1, true), escape: () => open(slide, true),
  l: actions.loop, c: actions.shoot, p: actions.choose, f: actions.full, n: () => $("name").focus(),
};

for (const [id, action] of Object.entries(actions)) $(id).onclick = () => attempt(action);
addEventListener("keydown", (event) => {
  const action = keys[event.key.toLowerCase()];
  if (event.target === $("name")) return event.key === "Escape" && event.target.blur();
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  attempt(action);
});
$("naming").onsubmit = (event) => {
  event.preventDefault();
  const name = $("name").value.trim().replace(/\s+/g, " ");
  $("name").value = "";
  $("name").blur();
  if (name) attempt(() => addFood(name));
};
$("file").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (file) attempt(() => showOwn(file));
};
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  const [file] = event.dataTransfer.files;
  if (file) attempt(() => showOwn(file));
});

attempt(async () => {
  say("Getting ready…");
  await askAt("/present/warm-up", {}, {});
  slides = await askAt("/present/slides", { study });
  if (!turn) await open(0);
});
