// Build elements. Strings become text nodes, never markup, so a shop's text stays text.

export const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = new Set(["value", "checked", "selected"]);

function build(element, attributes, children) {
  fill(element, children);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const entry of Object.entries(value)) element.style.setProperty(...entry);
    else if (PROPERTIES.has(name)) element[name] = value;
    else element.setAttribute(name, value === true ? "" : value);
  }
  return element;
}

/** `h("a.button.small", {href}, "Text")` */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  return build(element, attributes, children);
}

export const svg = (tag, attributes, ...children) => build(document.createElementNS(SVG, tag), attributes, children);

/** Focus the control that has this `data-key`. If it has gone, the focus stays in the same part of the page. */
export function refocus(within, key) {
  const control = key && within.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (control) return control.focus();
  const part = within.closest(".card, dialog, main");
  part?.setAttribute("tabindex", "-1");
  part?.focus({ preventScroll: true });
}

/** Replace the children. The focus stays with the control that has the same `data-key`. */
export function fill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.getAttribute("data-key");
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  if (key) refocus(element, key);
  return element;
}
