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
  const given = Object.entries(valuesOf(element)).filter(([, value]) => value);
  const { brands, categories, tags, recipients, with_sold_out: withSoldOut, ...rest } = Object.fromEntries(given);
  const listOf = (value) => (value ? [value] : []);
  return {
    ...rest,
    only: { brands: listOf(brands), categories: listOf(categories), tags: listOf(tags) },
    recipients: listOf(recipients),
    with_sold_out: Boolean(withSoldOut),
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
