// Choose several names from a long list: each one that is picked becomes a chip.

import { choice } from "../../dashboard/parts.js";
import { fill, h } from "../../dom.js";
import { iconButton, isolated, labelled } from "../../widgets.js";

/** The element sends an `input` event whenever `names()` has changed. */
export function namesInput(title, known, initial) {
  const chosen = new Set(initial);
  const select = choice(title, [["", ""], ...known.map((name) => [name, name])]);
  const chips = h("ul.chips");
  const add = h("button", { type: "button", "aria-label": `Add to ${title.toLowerCase()}`, onclick: keep }, "Another");
  const element = h("div.names", null, labelled(title, select), add, chips);
  element.hidden = !known.length && !chosen.size;

  function keep() {
    if (select.value) chosen.add(select.value);
    select.value = "";
    draw();
    select.focus();
  }

  function remove(name) {
    chosen.delete(name);
    draw();
    select.focus();
    element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function draw() {
    const chip = (name) =>
      h(
        "li",
        null,
        isolated(name),
        iconButton("close", `Remove ${name}`, () => remove(name)),
      );
    select.options[0].text = chosen.size > 0 ? "No other" : "All";
    add.hidden = !select.value;
    fill(chips, [...chosen].map(chip));
  }

  select.addEventListener("input", draw);
  draw();
  return { element, names: () => [...new Set([...chosen, select.value])].filter(Boolean) };
}
