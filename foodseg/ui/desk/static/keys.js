import * as actions from "./actions.js";
import { showKeys } from "./dialogs.js";
import { TOOLS } from "./tools.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const POINTER_STEP = 12;

/** Keys belong to the desk unless a field, a dialog or another part of the page has the focus. */
export function listen(desk, signal) {
  const onKeyDown = (event) => {
    const target = event.composedPath()[0];
    if (!desk.element.isConnected || desk.element.querySelector("dialog")) return;
    const inside = desk.element.contains(target);
    if (!inside && target.closest?.("input, textarea, select, button, [role=dialog], [role=menu]")) return;
    if (target.matches?.("input, textarea, select")) {
      if (event.key === "Escape") target.blur();
      return;
    }
    if (inside && target.matches("button") && ["Enter", " "].includes(event.key)) return;
    const action = actionFor(desk, event);
    if (!action) return;
    event.stopPropagation();
    if (action !== "type") {
      event.preventDefault();
      desk.attempt(action);
    } else desk.panel.search.open(desk.item ? "name" : "unseen");
  };
  addEventListener("keydown", onKeyDown, { capture: true, signal });
  addEventListener("keyup", (event) => event.key === " " && desk.tools.releaseKey(), { signal });
  // Streamlit's own shortcuts cannot see that a field in here has the focus.
  desk.element.addEventListener("keydown", (event) => event.stopPropagation());
}

function actionFor(desk, event) {
  const { sheet, item, pane, tools } = desk, { key, shiftKey } = event, arrow = ARROWS[key];
  if (!sheet) return key === "ArrowLeft" && (() => desk.back());
  if ((event.ctrlKey || event.metaKey) && !event.altKey) {
    if (arrow?.[1]) return () => desk.step(arrow[1], true);
    return { z: () => (shiftKey ? sheet.redo() : sheet.undo()), y: () => sheet.redo() }[key.toLowerCase()];
  }
  if (arrow && (shiftKey || tools.pressed)) return () => tools.nudge(pane, ...arrow.map((part) => part * POINTER_STEP));
  if (event.altKey && !event.ctrlKey && arrow) return null; // the browser's back and forward
  if (/^\p{L}$/u.test(key) || key === "Process") return "type";
  const choice = item && desk.foods.choicesFor(item)[Number(key) - 1];
  if (choice) return () => actions.name(desk, sheet, item, choice[0]);
  const tool = Object.keys(TOOLS).find((name) => TOOLS[name].key === key);
  if (tool) return () => tools.use(tool);
  const remove = () => item && actions.remove(desk, sheet, item);
  return {
    // A held key must not accept meals that nobody has looked at.
    Enter: () => event.repeat || desk.accept(),
    Escape: () => (tools.name === "select" ? desk.select(sheet, null) : tools.use("select")),
    ArrowUp: () => desk.step(-1),
    ArrowDown: () => desk.step(1),
    ArrowLeft: () => desk.back(),
    ArrowRight: () => desk.next(),
    Delete: remove,
    Backspace: remove,
    " ": () => tools.pressKey(pane, event),
    "+": () => pane.zoom(1.4),
    "=": () => pane.zoom(1.4),
    "-": () => pane.zoom(1 / 1.4),
    0: () => pane.fit(),
    "[": () => tools.resize(1 / 1.3),
    "]": () => tools.resize(1.3),
    "!": () => actions.toggleFlag(sheet),
    "#": () => item && desk.amounts.askAmount(sheet, item),
    "%": () => desk.toggle("showConfidence"),
    "/": () => desk.toggle("onePhoto"),
    "?": () => showKeys(desk),
  }[key];
}
