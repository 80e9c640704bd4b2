// One product: its price history, its variants and its record.

import { api } from "../api.js";
import { h } from "../dom.js";
import { count, fieldsOf, label, moment, money, oneLine } from "../format.js";
import { badge, card, isolated, outLink, table } from "../widgets.js";
import { describe, variantNote } from "./changes.js";
import { priceCharts } from "./chart.js";
import { idOf, shopName, stock, tiles, when } from "./parts.js";

const MOST_VARIANT_LINES = 7;

const variantName = ({ name, sku, gtin }) => name ?? sku ?? gtin;

/** Variants whose prices have always been the same share a line. */
function variantSeries(variants) {
  const lines = Map.groupBy(variants, (variant) => JSON.stringify(variant.steps));
  return [...lines.values()].map(([first, ...alike]) => ({
    ...first,
    name: variantName(first) + (alike.length ? ` and ${alike.length} more` : ""),
  }));
}

function historyCard({ own, variants }) {
  const lines = variantSeries(variants).filter(({ steps }) => steps.some(({ price }) => price != null));
  const isOwn = ({ steps }) => JSON.stringify(steps) === JSON.stringify(own.steps);
  const shown = lines.some(isOwn) ? [] : [{ ...own, name: "Shown on the page" }];
  const charts = priceCharts([...shown, ...lines.slice(0, MOST_VARIANT_LINES)]);
  const hidden = lines.length - MOST_VARIANT_LINES;
  return (
    charts.length > 0 &&
    card(
      "Price history",
      charts,
      hidden > 0 &&
        h("small", null, `${count(hidden, "more line")} would not fit. The variants' table has every price.`),
    )
  );
}

const priceCell = (offer) => [offer.regular_price && [h("del.muted", null, offer.regular_price), " "], money(offer)];

const variantRow = (variant) => [
  isolated(variantName(variant)),
  variant.sku && isolated(variant.sku),
  variant.gtin,
  variant.is_gone ? "–" : priceCell(variant.offer),
  variant.is_gone ? badge("bad", "Gone") : stock(variant.offer.availability),
];

const changeRow = (change) => [
  moment(change.at),
  [
    describe(change),
    variantNote(change),
    change.is_former && h("small", null, "When this page sold ", isolated(change.name)),
  ],
];

export async function productScreen(parameters) {
  const product = await api.get(`/products/${idOf(parameters.get("id"), "product")}`);
  const { record, own, variants } = product;
  const entry = (name) => [
    h("dt", null, label(name)),
    h(
      "dd",
      null,
      [record[name]].flat().map((value) => h("div", null, isolated(oneLine(value)))),
    ),
  ];
  const fields = fieldsOf([record]).filter((name) => name !== "variants" || !variants.length);
  return h(
    "div.page",
    null,
    h(
      "div.intro",
      null,
      h(
        "div",
        null,
        h(
          "h1",
          null,
          isolated(oneLine(record.name) || "Unnamed"),
          own.is_gone ? badge("bad", "Gone") : stock(oneLine(record.availability)),
        ),
        h(
          "p.muted",
          null,
          h("a", { href: `#/shop?id=${product.shop_id}` }, shopName(product.shop, product.host)),
          " · ",
          outLink(record.url, "Open in the shop"),
        ),
      ),
    ),
    tiles(
      [own.is_gone ? "Last price" : "Price", money(record) || "–"],
      ["Lowest", money(product.lowest ?? {}) || "–"],
      ["Highest", money(product.highest ?? {}) || "–"],
      ["Last seen", when(product.last_seen)],
    ),
    h(
      "div.halves",
      null,
      h(
        "div",
        null,
        historyCard(product),
        h("div.card.flush", null, table(["When", "Change"], product.changes.toReversed().map(changeRow))),
      ),
      h(
        "div",
        null,
        variants.length > 0 &&
          h(
            "div.card.flush",
            null,
            table(["Variant", "SKU", "GTIN", "#Price", "Availability"], variants.map(variantRow)),
          ),
        card("Record", h("dl.record", null, fields.map(entry))),
      ),
    ),
  );
}
