// Add a shop by its address. With a catalogue, first show what a whole and a targeted crawl would cost.

import { api } from "../api.js";
import { h } from "../dom.js";
import { field, option, valuesOf } from "../fields.js";
import { count } from "../format.js";
import { dialog, form } from "../widgets.js";
import { number } from "./parts.js";

const MINUTES_AN_HOUR = 60;
const ADDRESS = { placeholder: "https://shop.example", inputmode: "url", required: true };

export const SCOPES = {
  whole: { title: "The whole shop", text: "Also shows what it sells that you do not." },
  mine: { title: "Only my products", text: "Opens only the pages that may match your catalogue." },
  watch_list: { title: "Only the watched pages", text: "Those that your catalogue or a watch list links to." },
};

function effort(pages, hours) {
  const time = hours >= 1 ? `${hours.toFixed(1)} h` : `${Math.max(Math.round(hours * MINUTES_AN_HOUR), 1)} min`;
  return `${count(pages, "page")}, ${time}`;
}

function chooseScope({ label, products, my_products: mine, costs }, start) {
  function scopeOption(scope, way) {
    const cost = costs.find((each) => each.way === way);
    const first = effort(cost.first_pages, cost.first_hours);
    const nightly = effort(cost.nightly_pages, cost.nightly_hours);
    const text = [SCOPES[scope].text, h("br"), `First crawl: ${first}. Each night: ${nightly}.`];
    return option(SCOPES[scope].title, text, { name: "scope", value: scope, checked: scope === "whole" });
  }
  dialog(
    "How much should be read?",
    "Start crawling",
    (element) => start(valuesOf(element).scope),
    h("p", null, `${label} has about ${count(products, "product")}, and you have ${number(mine)}.`),
    scopeOption("whole", "quick"), // A night reads a whole shop by its listings.
    scopeOption("mine", "mine"),
    h("small", null, "These are estimates. An admin can change this later, on the shop's page."),
  );
}

/** `added` gets the shop's id once its crawl has begun. */
async function addShop(url, added) {
  async function start(scope) {
    const started = await api.post("/shops", { url, scope });
    await added(started.shop_id);
  }
  const { items: estimates } = await api.post("/shops/estimates", { url });
  if (estimates.length) chooseScope(estimates[0], start);
  else await start("whole");
}

export function addShopForm(added) {
  const url = h("input", { ...ADDRESS, "aria-label": "Address of a shop" });
  return form("form.inline", () => addShop(url.value, added), url, h("button.primary", null, "Add shop"));
}

export const askForShop = (added) =>
  dialog(
    "Add a competitor",
    "Add shop",
    (element) => addShop(valuesOf(element).url, added),
    field(
      "Address of a shop",
      { ...ADDRESS, name: "url" },
      "Its home page or its product feed. A first look takes a moment.",
    ),
  );
