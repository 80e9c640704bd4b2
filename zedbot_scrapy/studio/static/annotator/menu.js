// The menu of the schema's fields that opens on a chosen node.

import { fill, h } from "../dom.js";
import { label } from "../format.js";
import { icon } from "../icons.js";
import { hueOf } from "./overlay.js";
import { textOf } from "./targets.js";

const leaves = (field, path = []) =>
  field.children.flatMap((child) =>
    child.children.length ? leaves(child, [...path, child.name]) : [[...path, child.name]],
  );
const fieldAt = (schema, path) =>
  path.reduce((field, name) => field?.children.find((child) => child.name === name), schema);

function optionsFor(schema, group, filter, isPicture) {
  const words = filter
    .trim()
    .toLowerCase()
    .split(/[\s_]+/)
    .filter(Boolean);
  if (!words.length) {
    const fields = fieldAt(schema, group).children.toSorted(
      (a, b) => Number(a.name === "url") - Number(b.name === "url"),
    );
    if (isPicture) fields.sort((a, b) => Number(b.type === "url") - Number(a.type === "url"));
    return fields.map((field) => ({ path: [...group, field.name], text: label(field.name), field }));
  }
  const name = words.join("_");
  const found = leaves(fieldAt(schema, group), group).filter((path) =>
    words.every((word) => path.join(" ").includes(word)),
  );
  const rank = (path) => (path.at(-1) === name ? 0 : 10) + path.length;
  const options = found
    .sort((a, b) => rank(a) - rank(b))
    .map((path) => ({ path, text: path.map(label).join(" › "), field: fieldAt(schema, path) }));
  const canBeNew = /^[\p{L}\d_]+$/u.test(name) && !fieldAt(schema, [...group, name]);
  return canBeNew ? [...options, { path: [...group, name], text: `New field “${name}”` }] : options;
}

/** `group` is the path of the list that the node is in, whose fields come first. `onchoose` gets a path and a part. */
export function fieldMenu({ node, part, schema, group, taken, onchoose, onwider, onclose }) {
  const whole = textOf(node);
  const value = h("input", { value: part ?? whole, "aria-label": "The text to take", spellcheck: "false" });
  const filter = h("input", {
    placeholder: "Find or name a field",
    "aria-label": "Field",
    role: "combobox",
    "aria-expanded": "true",
    "aria-controls": "field-options",
    oninput: () => show(0),
    onkeydown,
  });
  const heading = h("div.heading");
  const list = h("ul", { id: "field-options", role: "listbox", "aria-label": "Fields", tabindex: "-1" });
  let options = [];
  let active = 0;

  function enter(path) {
    [group, filter.value] = [path, ""];
    show(0);
    filter.focus();
  }

  function choose({ path, field }) {
    if (field?.children.length) return enter(path);
    const wanted = value.value.trim();
    onchoose(path, wanted && wanted !== whole ? wanted : null);
  }

  function show(index) {
    options = optionsFor(schema, group, filter.value, node.localName === "img");
    active = (index + options.length) % options.length;
    fill(
      heading,
      group.length
        ? h(
            "button.link",
            { title: "Back to all fields", onclick: () => enter(group.slice(0, -1)) },
            icon("back"),
            `${label(group.at(-1))}: which part is this?`,
          )
        : "What is this?",
    );
    list.classList.toggle("filtered", Boolean(filter.value.trim()));
    list.style.gridTemplateRows = `repeat(${Math.ceil(options.length / 2)}, auto)`;
    fill(
      list,
      options.map((option, n) =>
        h(
          "li",
          {
            id: `option-${n}`,
            role: "option",
            "aria-label": option.text,
            "aria-selected": String(n === active),
            onclick: () => choose(option),
          },
          h(taken.has(option.path.join(".")) ? "i.dot" : "i.dot.hollow", {
            style: { "--hue": hueOf(schema, option.path[0]) },
          }),
          h("span", null, option.text),
          option.field?.multiple && !option.field.children.length && h("small", null, "list"),
          option.field?.children.length > 0 && icon("next"),
        ),
      ),
    );
    filter.setAttribute("aria-activedescendant", `option-${active}`);
    list.children[active]?.scrollIntoView({ block: "nearest" });
  }

  function onkeydown(event) {
    if (event.key === "ArrowDown") show(active + 1);
    else if (event.key === "ArrowUp") show(active - 1);
    else if (event.key === "Enter" && options[active]) choose(options[active]);
    else if (event.key === "ArrowLeft" && !filter.value) enter(group.slice(0, -1));
    else return;
    event.preventDefault();
  }

  show(0);
  const element = h(
    "div.menu",
    { role: "dialog", "aria-label": "Choose a field", onkeydown: (event) => event.key === "Escape" && onclose() },
    h(
      "div.taken",
      null,
      whole ? value : h("span.muted", null, node.localName === "img" ? "A picture" : "An element without text"),
      h("button.small", { title: "Take the element around this one", onclick: onwider }, icon("wider"), "Wider"),
    ),
    whole && h("small", null, "To take only a part, delete the rest."),
    heading,
    filter,
    list,
  );
  return { element, focus: () => filter.focus() };
}
