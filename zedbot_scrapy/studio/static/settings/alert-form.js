// The dialog in which an alert rule is made. It shows only the fields that the chosen kind takes.

import { api } from "../api.js";
import { shopTitle } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { field, select, valuesOf } from "../fields.js";
import { checkbox, dialog, labelled } from "../widgets.js";

const KINDS = {
  undercut: "A competitor undercuts me",
  breach: "A competitor goes under the lowest advertised price",
  drop: "A competitor lowers its price",
  rise: "A competitor raises its price",
  floor: "A competitor goes under a floor",
  "out-of-stock": "A competitor runs out of stock",
  "back-in-stock": "A competitor is back in stock",
  broken: "A shop breaks, or has not run",
};

const WITH_MAP = { "": "With or without one", true: "Only products with one", false: "Only products without" };

function nameChoice(text, name, names) {
  const options = [["", "All"], ...names.map((each) => [each, each])];
  return names.length > 0 && labelled(text, select(options, { name }));
}

/** The fields by the names that the API gives a kind's options. */
function fieldsOf(usualHours, shops, { brands, categories, tags }) {
  const shopOptions = [["", "All"], ...shops.map((shop) => [shop.id, shopTitle(shop)])];
  return {
    percent: field("By more than, in percent", { name: "percent", inputmode: "decimal", placeholder: "Any" }),
    amount: field("Amount, in my currency", { name: "amount", inputmode: "decimal" }),
    hours: field("Hours without a run", { name: "hours", type: "number", min: 1, placeholder: usualHours }),
    shop_id: labelled("Shop", select(shopOptions, { name: "shop_id" })),
    only: [
      nameChoice("Brand", "brands", brands),
      nameChoice("Category", "categories", categories),
      nameChoice("Tag", "tags", tags),
      labelled("Lowest advertised price", select(WITH_MAP, { name: "has_map" })),
      field("My stock from", { name: "min_stock", type: "number", min: 0, placeholder: "Any" }),
      field("My stock up to", { name: "max_stock", type: "number", min: 0, placeholder: "Any" }),
    ],
    product: field("Id of my product", { name: "product", placeholder: "All" }),
    with_sold_out: h("div.whole", null, checkbox("Also what I have sold out of", { name: "with_sold_out" })),
    recipients: h(
      "div.whole",
      null,
      field("Recipients", { name: "recipients", placeholder: "Every channel" }, "Mail addresses to tell instead."),
    ),
  };
}

function ruleIn(element) {
  const given = valuesOf(element);
  const single = (name) => given[name] || null;
  const list = (name) => (given[name] ? [given[name]] : []);
  return {
    kind: given.kind,
    percent: single("percent"),
    amount: single("amount"),
    hours: single("hours"),
    shop_id: single("shop_id"),
    product: given.product ?? "",
    only: {
      brands: list("brands"),
      categories: list("categories"),
      tags: list("tags"),
      has_map: single("has_map"),
      min_stock: single("min_stock"),
      max_stock: single("max_stock"),
    },
    with_sold_out: "with_sold_out" in given,
    recipients: list("recipients"),
  };
}

export async function addAlertRule({ options, usual_hours: usualHours }, added) {
  const [{ items: shops }, names] = await Promise.all([api.get("/shops"), api.get("/positions/filters")]);
  const fields = fieldsOf(usualHours, shops, names);
  const kind = select(KINDS, { name: "kind", oninput: showFields });
  const shown = h("div.pair");

  function showFields() {
    fields.amount.control.placeholder = kind.value === "floor" ? "My cost" : "Any difference";
    fill(
      shown,
      options[kind.value].map((name) => fields[name]),
    );
  }
  showFields();
  const add = (element) => api.post("/alerts/rules", ruleIn(element)).then(() => added());
  dialog("A new rule", "Add rule", add, labelled("Tell me when", kind), shown);
}
