// The fields of a pricing rule. Numbers stay as they are typed, for the server to read.

import { choice } from "../../dashboard/parts.js";
import { h } from "../../dom.js";
import { labelled } from "../../widgets.js";
import { LOWEST_PRICES, STOCKS } from "../filters.js";
import { namesInput } from "./names-input.js";

const AIMS = { cheapest: "The cheapest", median: "The median", rank: "A rank", rival: "One competitor" };
const OFFSETS = {
  "-percent": "% under it",
  "+percent": "% over it",
  "-amount": "Amount under it",
  "+amount": "Amount over it",
};

const decimalInput = (value, placeholder = "") =>
  h("input", { value: value ?? "", placeholder, inputmode: "decimal", autocomplete: "off", maxlength: 20 });
const wholeInput = (value, min) => h("input", { type: "number", value: value ?? "", min, max: 1e9 });
const typed = (control) => control.value.trim() || null;
const group = (title, note, ...fields) =>
  h("fieldset", null, h("legend", null, title), note && h("small", null, note), h("div.pair", null, fields));

function chosen(name, options, value) {
  const select = choice(name, options);
  if (value != null) select.value = String(value);
  return select;
}

function aimFields(rule, competitors) {
  const offset = rule.percent ?? rule.amount;
  const sign = offset == null || offset.startsWith("-") ? "-" : "+";
  const aim = chosen("Aim at", Object.entries(AIMS), rule.aim);
  const rank = wholeInput(rule.rank ?? 2, 1);
  const rival = chosen("Competitor", [["", "Choose…"], ...competitors.map(({ id, name }) => [id, name])], rule.shop_id);
  const kind = chosen("Stay", Object.entries(OFFSETS), `${sign}${rule.amount == null ? "percent" : "amount"}`);
  const size = decimalInput(offset?.replace("-", ""), "0");
  size.pattern = "[^\\-]*";
  size.title = "Leave out the sign, and choose under or over.";
  const rankField = labelled("Rank", rank, "2 is the second cheapest.");
  const rivalField = labelled("Competitor", rival);

  function showWhatApplies() {
    rankField.hidden = aim.value !== "rank";
    rank.disabled = rankField.hidden;
    rivalField.hidden = aim.value !== "rival";
  }
  aim.addEventListener("input", showWhatApplies);
  showWhatApplies();

  const note = "Totals are compared, with tax and delivery. A rule raises prices as well as cutting them.";
  const extra = h("div", null, rankField, rivalField);
  return {
    element: group("Aim", note, labelled("Aim at", aim), extra, labelled("Stay", kind), labelled("By", size)),
    read: () => ({
      aim: aim.value,
      rank: aim.value === "rank" ? typed(rank) : null,
      shop_id: aim.value === "rival" ? typed(rival) : null,
      [kind.value.slice(1)]: typed(size) && `${kind.value.startsWith("-") ? "-" : ""}${typed(size)}`,
    }),
  };
}

const readAll = (controls) =>
  Object.fromEntries(Object.entries(controls).map(([name, control]) => [name, typed(control)]));

function guardFields(guards) {
  const controls = {
    min_margin: decimalInput(guards.min_margin),
    max_move: decimalInput(guards.max_move, "20"),
    floor: decimalInput(guards.floor),
    ceiling: decimalInput(guards.ceiling),
    ending: decimalInput(guards.ending),
  };
  const element = group(
    "Guards",
    "They always win. No suggestion goes under your cost or a lowest advertised price.",
    labelled("Least margin, in %", controls.min_margin, "Net of tax."),
    labelled("Largest move, in %", controls.max_move, "Up or down from today's price."),
    labelled("Floor", controls.floor),
    labelled("Ceiling", controls.ceiling),
    labelled("Price ending", controls.ending, "0.90 gives 42.90, and 9 gives 129."),
  );
  return { element, read: () => readAll(controls) };
}

function productFields(products, choices) {
  const brands = namesInput("Brands", choices.brands, products.brands);
  const categories = namesInput("Categories", choices.categories, products.categories);
  const tags = namesInput("Tags", choices.tags, products.tags);
  const controls = {
    in_stock: chosen("My stock", STOCKS, products.in_stock),
    has_map: chosen("Lowest advertised price (MAP)", LOWEST_PRICES, products.has_map),
    min_stock: wholeInput(products.min_stock, 0),
    max_stock: wholeInput(products.max_stock, 0),
  };
  const element = group(
    "Products",
    null,
    brands.element,
    categories.element,
    tags.element,
    labelled("Lowest advertised price (MAP)", controls.has_map),
    labelled("My stock", controls.in_stock),
    h("div.range", null, labelled("Stock from", controls.min_stock), labelled("Stock up to", controls.max_stock)),
  );
  const read = () => ({ brand: brands.names(), category: categories.names(), tag: tags.names(), ...readAll(controls) });
  return { element, read };
}

/** `read()` gives the rule as the API takes it. A new `rule` is an empty object. */
export function ruleFields(rule, choices) {
  const parts = [
    aimFields(rule, choices.competitors),
    guardFields(rule.guards ?? {}),
    productFields(rule.products ?? {}, choices),
  ];
  return {
    elements: parts.map((part) => part.element),
    read: () => Object.assign({}, ...parts.map((part) => part.read())),
  };
}
