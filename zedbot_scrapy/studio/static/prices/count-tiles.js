// A row of counts above a list. Each is a button that limits the list to what it counts.

import { choice, number } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";

/**
 * `control` goes to the listing, which keeps its value in the address. `show` draws the latest counts.
 * @param {string} name
 * @param {Record<string, string>} words The words of each value.
 * @param {string} [usual] The value that holds while none is chosen. Without it, the list is then not limited.
 */
export function countTiles(name, words, usual = "") {
  const control = choice(name, [["", ""], ...Object.entries(words)]);
  control.hidden = true;
  const element = h("div.tiles.standings", { role: "group", "aria-label": name });

  function tile(value, counts) {
    const isChosen = (control.value || usual) === value;
    function onclick() {
      control.value = isChosen ? "" : value;
      control.dispatchEvent(new Event("input"));
    }
    return h(
      `button.card.${value}`,
      { "aria-pressed": String(isChosen), "data-key": value, onclick },
      h("span", null, words[value]),
      " ",
      h("b", null, number(counts[value])),
    );
  }

  const show = (counts) =>
    fill(
      element,
      Object.keys(words).map((value) => tile(value, counts)),
    );
  return { control, element, show };
}
