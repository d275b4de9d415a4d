/** Make an element. Children are nodes or text, never markup. */
export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (key === "style") Object.assign(element.style, value);
    else if (key in element) element[key] = value;
    else element.setAttribute(key, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

/** A click leaves the focus where it was, so that Enter still accepts the meal. */
export function button(label, onclick, { key, kind = "", ...properties } = {}) {
  const onmousedown = (event) => event.preventDefault();
  const hint = key && h("kbd", { "aria-hidden": "true" }, key);
  return h(`button${kind}`, { type: "button", onclick, onmousedown, ...properties }, label, hint);
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const perCent = (chance) => (chance < 0.01 ? "<1%" : `${Math.min(Math.round(chance * 100), 99)}%`);
