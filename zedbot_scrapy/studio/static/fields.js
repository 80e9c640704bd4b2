// The fields of a form, and reading what was given in them.

import { h } from "./dom.js";
import { labelled } from "./widgets.js";

export const field = (text, attributes, hint) => labelled(text, h("input", attributes), hint);

/** @param {Record<string, string> | (string | number)[][]} options The words of each value, or pairs of both. */
export function select(options, attributes) {
  const pairs = Array.isArray(options) ? options : Object.entries(options);
  const entries = pairs.map(([value, text]) => h("option", { value: String(value) }, text));
  return h("select", attributes, entries);
}

/** One of several choices, with a sentence that says what it means. */
export const option = (title, text, attributes) =>
  h(
    "label.option",
    null,
    h("input", { type: "radio", ...attributes }),
    h("span", null, h("strong", null, title), " ", h("small", null, text)),
  );

export const group = (title, ...controls) => h("fieldset.group", null, h("legend", null, title), controls);

/** @returns {Record<string, string>} What a form holds, by the names of its controls. */
export const valuesOf = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, `${value}`]));

/** The entries of a typed list, which commas, semicolons or spaces part. */
export const wordsOf = (text) => text.split(/[\s,;]+/).filter(Boolean);
