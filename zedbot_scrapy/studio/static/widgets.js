// Small parts that several screens share.

import { session } from "./api.js";
import { fill, h, refocus } from "./dom.js";
import { icon } from "./icons.js";

/** The one way to hide what a role cannot use: `onlyFor("editor", button)`. It is null for anyone below that role. */
export const onlyFor = (role, ...content) => (session.may(role) ? content : null);

export const badge = (tone, text) => h(`span.badge.${tone}`, null, text);
export const labelled = (text, control, hint) =>
  h("label.labelled", null, h("span", null, text), control, hint && h("small", null, hint));
export const checkbox = (text, attributes) =>
  h("label.check", null, h("input", { type: "checkbox", ...attributes }), text);
export const datasetInput = (attributes) =>
  h("input", {
    pattern: String.raw`\s*[\p{L}\d_.\-]{1,100}\s*`,
    title: "Letters, digits, dots and hyphens, with no spaces",
    ...attributes,
  });
export const empty = (title, ...advice) => h("div.empty", null, h("h2", null, title), h("p", null, advice));
export const card = (title, ...content) => h("section.card", null, title && h("h2", null, title), content);

const head = (selector, heading, lead, actions) =>
  h(selector, null, h("div", null, heading, lead && h("p.muted", null, lead)), h("div.buttons.left", null, actions));

/** A screen's title, a sentence that says what it is for, and its buttons. */
export const pageHead = (title, lead, ...actions) => head("div.intro", h("h1", null, title), lead, actions);
export const cardHead = (title, lead, ...actions) => head("div.intro", h("h2", null, title), lead, actions);

/** Each of `entries` is a name and its value. */
export const facts = (...entries) =>
  h(
    "dl.facts",
    null,
    entries.map(([name, value]) => h("div", null, h("dt", null, name), h("dd", null, value))),
  );

/** @param {"info" | "good" | "warn" | "bad"} tone */
export const notice = (tone, text, ...actions) => h(`div.notice.${tone}`, null, h("p", null, text), actions);

/** A small button of a row. Its `name` tells it from those of the other rows, as in "Remove Kim". */
export function rowButton(text, name, action) {
  const button = actionButton("button.small", text, action);
  button.ariaLabel = `${text.replace("…", "")} ${name}`;
  button.setAttribute("data-key", button.ariaLabel);
  return button;
}

export const iconButton = (name, text, onclick, attributes) =>
  h(
    "button.square",
    { type: "button", title: text, "aria-label": text, "data-key": text, onclick, ...attributes },
    icon(name),
  );

/** A link to a shop. An address of any other scheme is shown as text. */
export const outLink = (url, text = url) =>
  /^https?:\/\//i.test(url) ? h("a", { href: url, target: "_blank", rel: "noreferrer" }, text) : text;

/** A shop's own words. Right-to-left ones keep to themselves, and do not reorder what stands beside them. */
export const isolated = (text) => h("bdi", null, text);

/** A button that shows it is at work until `action` has ended, and takes no second click until then. */
export function actionButton(selector, text, action) {
  async function onclick({ currentTarget: button }) {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    await Promise.resolve()
      .then(action)
      .finally(() => (button.ariaBusy = null));
  }
  return h(selector, { type: "button", "data-key": text.textContent ?? text, onclick }, text);
}

/**
 * A heading that starts with "#" is that of a column of numbers.
 * On a phone each row is a block: its first cell is the title, and the others stand under their headings.
 */
export function table(headings, rows) {
  const kind = (n) => (headings[n].startsWith("#") ? ".number" : "");
  const head = headings.map((text, n) => h(`th${kind(n)}`, { scope: "col" }, text.replace(/^#/, "")));
  const body = rows.map((cells) =>
    h(
      "tr",
      null,
      cells.map((cell, n) => h(`td${kind(n)}`, { "data-heading": head[n].textContent }, cell)),
    ),
  );
  return h("div.table.stacking", null, h("table", null, h("thead", null, h("tr", null, head)), h("tbody", null, body)));
}

/** What else the user can do about a refusal. It opens in another tab, so that what was typed stays. */
function wayOut({ code }) {
  if (code !== "private-address") return null;
  return onlyFor("admin", " ", h("a", { href: "#/hosts", target: "_blank" }, "Open Allowed hosts"));
}

/** A form whose failure shows inside it, just above its last child, with everything typed left as it was. */
export function form(selector, action, ...children) {
  const error = h("p.error", { role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(error);
    try {
      await action(element, event.submitter?.value);
    } catch (failure) {
      fill(error, failure.message, wayOut(failure)).scrollIntoView({ block: "nearest" });
    }
    element.ariaBusy = null;
  }
  const element = h(selector, { onsubmit }, children.slice(0, -1), error, children.at(-1));
  return element;
}

/** When it closes, the focus goes back to what opened it, even if that has been drawn anew. */
function showModal(title, body) {
  const openerKey = document.activeElement?.getAttribute("data-key");
  function onclose() {
    element.remove();
    if (document.activeElement === document.body) refocus(document.querySelector("main"), openerKey);
  }
  const element = h("dialog", { "aria-label": title, onclose }, body);
  document.body.append(element);
  element.showModal();
  return element;
}

/** A modal that only shows something. */
export function panel(title, ...content) {
  const close = h("div.buttons", null, h("button", null, "Close"));
  return showModal(title, h("form", { method: "dialog" }, h("h2", null, title), content, close));
}

/** A modal with a text to read or to copy, such as a log. */
export function showText(title, text, note = null) {
  const shown = h("pre.text", { tabindex: "0", role: "group", "aria-label": title }, text);
  panel(title, note && h("p", null, note), shown).classList.add("wide");
}

/** A modal form. It closes when `action` succeeds. */
export function dialog(title, submitText, action, ...content) {
  const cancel = h("button", { type: "button", onclick: () => element.close() }, "Cancel");
  const buttons = h("div.buttons", null, cancel, h("button.primary", null, submitText));
  const submit = async (...given) => {
    await action(...given);
    element.close();
  };
  const element = showModal(title, form("form", submit, h("h2", null, title), content, buttons));
  return element;
}

/** Ask before something is lost. The focus starts on Cancel, so that a stray Enter loses nothing. */
export function confirmLoss(title, submitText, action, ...content) {
  const element = dialog(title, submitText, action, ...content);
  element.querySelector("button.primary").classList.add("danger");
  element.querySelector(".buttons:last-child button").focus();
  return element;
}

/** One that makes an `offer`, which is a button, stays until it is answered. */
export function toast(message, tone = "good", offer = null) {
  const element = h(
    `div.toast.${tone}`,
    null,
    h("p", null, message),
    offer,
    iconButton("close", "Dismiss", () => element.remove()),
  );
  fill(document.getElementById("toasts"), element);
  if (!offer) setTimeout(() => element.remove(), tone === "bad" ? 20000 : 7000);
}

/** Go to another screen, and say something there. A new screen clears the toasts, so this one waits for it. */
export function goWith(address, message) {
  addEventListener("hashchange", () => toast(message), { once: true });
  location.assign(address);
}
