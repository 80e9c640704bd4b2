// What a pricing rule would do to prices, ranks and margins.

import { number } from "../../dashboard/parts.js";
import { h } from "../../dom.js";
import { count, money } from "../../format.js";
import { notice, table } from "../../widgets.js";
import { change, margin, myProductCell } from "../parts.js";
import { newPrice } from "./suggestion-row.js";

const SHOWN_EXAMPLES = 5;
const GUARDS = {
  margin: "stopped by the least margin",
  unknown_cost: "not cut, since the cost is unknown",
  unknown_tax: "not cut, since your tax rate is unknown",
  cost: "stopped by the cost",
  map: "stopped by the lowest advertised price",
  floor: "stopped by the floor",
  ceiling: "stopped by the ceiling",
  largest_cut: "cut no further than the largest move",
  largest_rise: "raised no further than the largest move",
};

function coverage({ covered, examined }) {
  const sample = examined < covered ? ` These figures are of a sample of ${number(examined)}.` : "";
  return `It covers ${count(covered, "product")}.${sample}`;
}

const figure = (name, value, note) => h("div", null, h("dt", null, name), h("dd", null, value, h("small", null, note)));

function figures({ cuts, rises, mean_cut: meanCut, mean_rise: meanRise, before, after, has_gross_margins: isGross }) {
  const average = (percent) => percent != null && [change(percent), " on average"];
  const now = (value) => (value || value === 0) && ["now ", String(value)];
  return h(
    "dl.effect",
    null,
    figure("Cuts", number(cuts), average(meanCut)),
    figure("Rises", number(rises), average(meanRise)),
    figure("Cheapest on", number(after.cheapest), now(number(before.cheapest))),
    figure("Mean rank", after.mean_rank ?? "–", now(before.mean_rank)),
    figure(
      isGross ? "Mean gross margin" : "Mean margin",
      margin(after.mean_margin) || "–",
      before.mean_margin != null && ["now ", margin(before.mean_margin)],
    ),
  );
}

function remarks({ effect, pinned, taken_earlier: takenEarlier, without_offer: withoutOffer }) {
  const counted = [
    ...Object.entries(effect.stopped_by).map(([guard, products]) => [products, GUARDS[guard]]),
    [effect.outcomes.at_aim, "at the aim already"],
    [effect.outcomes.guards_conflict, "with guards that clash"],
    [effect.outcomes.no_ending, "with no allowed price that has the ending"],
    [effect.races, "cut towards a rival that seems to follow you"],
    [takenEarlier, "priced by an earlier rule"],
    [withoutOffer, "with no offer to aim at, or no price"],
    [pinned, "pinned"],
  ];
  const items = counted.filter(([products]) => products > 0);
  const item = ([products, words]) => h("li", null, h("b", null, number(products)), ` ${words}`);
  return items.length > 0 && h("ul.exceptions", null, items.map(item));
}

const exampleRow = (suggestion) => [
  myProductCell(suggestion, { isLinked: false }),
  money({ price: suggestion.my_price, currency: suggestion.currency }),
  newPrice(suggestion),
];

export function drawPreview(preview) {
  const { effect, examples } = preview;
  const rows = examples.slice(0, SHOWN_EXAMPLES).map(exampleRow);
  return [
    h("p", { role: "status" }, coverage(preview)),
    effect.products > 0 && figures(effect),
    remarks(preview),
    effect.stopped_by.unknown_tax > 0 && notice("warn", "A margin needs your tax rate. Give it under Terms."),
    rows.length > 0 && table(["Largest changes", "#Now", "#New price"], rows),
  ];
}
