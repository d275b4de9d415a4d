// Mouse, pen and touch on a pane. One pointer uses the tool; two, or the middle button, move the photo.

const DRAG = 5; // screen pixels

export function listen(pane, tools) {
  const down = new Map();
  let gesture = null;
  const { element } = pane;

  element.oncontextmenu = (event) => event.preventDefault();
  element.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      pane.zoom(Math.exp(-event.deltaY / (event.deltaMode ? 15 : 400)), pane.toPhoto(event));
    },
    { passive: false },
  );

  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    down.set(event.pointerId, event);
    if (gesture) tools.abandon(pane);
    gesture = down.size === 1 && event.button !== 1 ? { start: event, dragged: false } : null;
    if (gesture) tools.press(pane, pane.toPhoto(event), event);
  };

  element.onpointermove = (event) => {
    const last = down.get(event.pointerId);
    if (!last) return tools.hover(pane, pane.toPhoto(event));
    down.set(event.pointerId, event);
    const dx = event.clientX - last.clientX, dy = event.clientY - last.clientY;
    if (gesture) {
      gesture.dragged ||= distance(event, gesture.start) > DRAG;
      if (tools.pans) pane.pan(dx, dy);
      else tools.drag(pane, pane.toPhoto(event));
    } else if (down.size === 2) {
      const other = [...down.values()].find((each) => each.pointerId !== event.pointerId);
      pane.zoom(distance(event, other) / (distance(last, other) || 1), pane.toPhoto(other));
    } else pane.pan(dx, dy);
  };

  element.onpointerup = element.onpointercancel = (event) => {
    if (!down.delete(event.pointerId) || !gesture) return;
    if (event.type === "pointerup") tools.release(pane, gesture.dragged);
    else tools.abandon(pane);
    gesture = null;
  };

  element.onpointerleave = () => tools.hover(pane, null);
}

const distance = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
