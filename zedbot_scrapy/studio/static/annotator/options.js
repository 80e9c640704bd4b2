// The form for one field's rules: where each looks, and how it refines what it finds.

import { h } from "../dom.js";
import { checkbox, dialog, labelled } from "../widgets.js";
import { currentPage, edit } from "./session.js";

const ARROW = "=>";

function readPairs(text) {
  return text
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => {
      const parts = line.match(/^(.*?) ?=> ?(.*)$/);
      if (!parts) throw new Error(`“${line}” needs an arrow, as in: old text ${ARROW} new text`);
      return parts.slice(1);
    });
}

const writePairs = (pairs) => pairs.map(([old, text]) => `${old} ${ARROW} ${text ?? ""}`).join("\n");

// How each kind of option is shown, and read back. An empty control leaves its option out.
const KINDS = {
  text: { control: (value) => h("input.code", { value, spellcheck: "false" }), read: (text) => text },
  number: { control: (value) => h("input", { type: "number", value }), read: Number },
  pairs: {
    control: (value = []) =>
      h("textarea.code", { rows: 2, value: writePairs(typeof value[0] === "string" ? [value] : value) }),
    read: readPairs,
  },
  table: {
    control: (value = {}) => KINDS.pairs.control(Object.entries(value)),
    read: (text) => Object.fromEntries(readPairs(text)),
  },
};

const CHOICE = [
  ["skip_first", "number", "Skip the first"],
  ["skip_last", "number", "Skip the last"],
  ["index", "number", "Only match number", "0 is the first, -1 the last."],
];
const OF_GROUP = [
  ["unflatten", "text", "An entry begins at", "For entries that have no element of their own."],
  ...CHOICE,
];
const OF_VALUE = [
  ["regex", "text", "Keep only this pattern", "A regular expression, such as Code: (.+)"],
  ["use_attribute", "text", "Read an attribute", "Such as title or data-src."],
  ["replace", "pairs", "Replace text", `One a line: old ${ARROW} new`],
  ["map", "table", "Translate whole values", `One a line: Laos ${ARROW} InStock`],
  ["format", "text", "Add text around it", "Such as SKU-[value]"],
  ["divide", "number", "Divide by", "100 turns cents into a price."],
  ...CHOICE,
];
const FLAGS_OF_GROUP = { textify: "Wrap loose texts" };
const FLAGS_OF_VALUE = {
  textify: "Read loose texts one by one",
  use_content: "Always read the text",
  use_html: "Keep the HTML",
};

function ruleForm(rule, field, title) {
  const options = rule.options ?? {};
  const sourceKey = ["xpath", "json"].find((key) => key in rule && !("selector" in rule)) ?? "selector";
  const source = KINDS.text.control(rule[sourceKey]);
  const inputs = (field.is_group ? OF_GROUP : OF_VALUE).map(([key, kind, text, hint]) => ({
    key,
    kind: KINDS[kind],
    text,
    hint,
    control: KINDS[kind].control(options[key] ?? undefined),
  }));
  const flags = Object.entries(field.is_group ? FLAGS_OF_GROUP : FLAGS_OF_VALUE).map(([key, text]) => [
    key,
    checkbox(text, { checked: options[key] }),
  ]);
  const drop = title && checkbox("Remove this rule");
  const sourceText = { selector: "CSS selector", xpath: "XPath", json: "JSON path" }[sourceKey];
  const element = h(
    "details.rule",
    { open: true },
    h("summary", { hidden: !title }, title, " ", h("code", null, rule[sourceKey])),
    labelled(
      sourceText,
      source,
      !rule[sourceKey] && "While this is empty, the field comes from markup or is found automatically.",
    ),
    h(
      "div.grid",
      null,
      inputs.map(({ text, control, hint }) => labelled(text, control, hint)),
    ),
    h(
      "div.flags",
      null,
      flags.map(([, box]) => box),
      drop,
    ),
  );

  function read() {
    if (drop?.control?.checked) return [];
    const next = { ...options };
    for (const { key, kind, control } of inputs) next[key] = control.value ? kind.read(control.value) : undefined;
    for (const [key, box] of flags) next[key] = box.control.checked || undefined;
    const place = source.value.trim() || undefined;
    const hasOptions = Object.values(next).some((value) => value !== undefined);
    return [
      {
        ...rule,
        [sourceKey]: place,
        automatic: place ? undefined : rule.automatic,
        options: hasOptions ? next : undefined,
      },
    ];
  }
  return { element, read };
}

export function editRules(field, name) {
  const titleOf = (n) => field.alternatives.length > 1 && (n ? "If that finds nothing" : "First choice");
  const forms = field.alternatives.map(({ rule }, n) => ruleForm(rule, field, titleOf(n)));
  const optional = checkbox("Optional: a page without it does not lose score", { checked: field.optional });
  const apply = () => {
    const rules = forms
      .flatMap(({ read }) => read())
      .map((rule) => ({ ...rule, optional: optional.control.checked || undefined }));
    return edit("set_rules", { layout: currentPage().layout, addresses: [field.address], rules });
  };
  dialog(
    `Options of ${name}`,
    "Apply",
    apply,
    forms.map(({ element }) => element),
    optional,
  ).classList.add("wide");
}
