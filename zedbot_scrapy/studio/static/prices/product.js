// One of my products: its price against each competitor's over time, and the offers that are taken for it.

import { api } from "../api.js";
import { priceCharts } from "../dashboard/chart.js";
import { idOf, number, tiles, when } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { count, money } from "../format.js";
import { card, form, isolated, onlyFor, outLink } from "../widgets.js";
import { offerTables } from "./offers.js";
import { decide, gapBadge, margin, missingRates, rank, regularPrice } from "./parts.js";
import { pricesScreen } from "./section.js";

function heading(position) {
  const names = [position.id, position.brand, position.gtin, position.category].filter(Boolean).map(isolated);
  const facts = position.url ? [...names, outLink(position.url, "Open in my shop")] : names;
  const line = facts.map((fact, n) => [n > 0 && " · ", fact]);
  return h("div", null, h("h1", null, isolated(position.name)), h("p.muted.wrapping", null, line));
}

function figures(position) {
  const { currency, my_total: total, my_price: price } = position;
  const marginTitle = position.is_margin_gross ? "Gross margin" : "Margin";
  const shown = Number(total) !== Number(price) && h("small", null, `shown: ${price}`);
  return tiles(
    ["My price", [money({ price: total, currency }) || "–", shown, regularPrice(position.regular_price)]],
    ["Gap to the cheapest", gapBadge(position.gap) || "–"],
    ["Rank", rank(position.rank) || "–"],
    [marginTitle, margin(position.margin) || "–"],
    [`${marginTitle} at cheapest`, margin(position.margin_at_cheapest) || "–"],
  );
}

function catalogueFacts({ currency, cost, map, stock, tags, priced_at: pricedAt }) {
  const facts = [
    ["My price was loaded", pricedAt && when(pricedAt)],
    ["Cost", money({ price: cost, currency })],
    ["Lowest advertised price", money({ price: map, currency })],
    ["My stock", stock != null && number(stock)],
    ["Tags", tags.length > 0 && isolated(tags.join(", "))],
  ];
  const fact = ([name, value]) => value && h("div", null, h("dt", null, name), h("dd", null, value));
  return h("dl.own-facts", null, facts.map(fact));
}

function history(position, lines) {
  const series = lines.map((line, n) => ({ ...line, isYardstick: n === 0 }));
  const charts = priceCharts(series, { fromZero: false });
  const hidden = position.shops + 1 - lines.length;
  const key = h(
    "small",
    null,
    "Each shop's best offer, on today's terms and exchange rates. Your price is dashed before you first loaded it.",
    hidden > 0 && ` ${count(hidden, "more shop")} would not fit.`,
  );
  return charts.length > 0 && card("Prices over time", charts, key);
}

function linkForm(id, changed) {
  const url = h("input", {
    placeholder: "Address of a competitor's page for this product",
    "aria-label": "Address of an offer",
    inputmode: "url",
    required: true,
  });
  async function link(element) {
    if (!(await decide(id, [url.value], true))) return;
    element.reset();
    await changed();
  }
  return card("Is an offer missing?", form("form.inline", link, url, h("button", null, "Link offer")));
}

export const myProductScreen = pricesScreen(null, async (parameters, _, section) => {
  const id = idOf(parameters.get("id"), "product");
  const element = h("div.following.my-product");
  const changed = () => Promise.all([refresh(), section.recount()]);

  async function refresh() {
    const { position, lines, unused } = await api.get(`/positions/${id}`);
    fill(
      element,
      heading(position),
      figures(position),
      catalogueFacts(position),
      missingRates(position.rivals),
      history(position, lines),
      offerTables(position, unused, changed),
    );
  }

  await refresh();
  return { elements: [element, onlyFor("editor", linkForm(id, changed))], refresh };
});
