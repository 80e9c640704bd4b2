// The price index: over all, and by competitor, brand and category, each with its trend.

import { api, download } from "../../api.js";
import { indexChart } from "../../dashboard/chart.js";
import { listing } from "../../dashboard/listing.js";
import { choice, number } from "../../dashboard/parts.js";
import { fill, h } from "../../dom.js";
import { count } from "../../format.js";
import { actionButton, card, cardHead, empty, isolated, table } from "../../widgets.js";
import { pricesScreen } from "../section.js";

const GROUPINGS = { "": "By competitor", brand: "By brand", category: "By category" };
const HEADINGS = { competitor: "Competitor", brand: "Brand", category: "Category" };
const LEVEL = 100;
/** An index so far from level fills its half of the bar. */
const WIDEST_LEAN = 20;

const shown = (value) => value?.toFixed(1) ?? "–";

function lean(value) {
  if (value == null) return null;
  const width = `${Math.min(Math.abs(value - LEVEL) / WIDEST_LEAN, 1) * 50}%`;
  return h(value < LEVEL ? "span.lean.below" : "span.lean", null, h("i", { style: { width } }));
}

function drawTrend({ index, week_before: before }, trend, wayBack) {
  const earlier = before != null && `, and ${shown(before)} a week before`;
  return [
    cardHead(isolated(index.name), null, wayBack),
    h(
      "p.index-figure",
      null,
      h("b", null, shown(index.value)),
      h("span.muted", null, ` over ${count(index.products, "product")}`, earlier),
    ),
    trend.length > 1 ? indexChart(trend) : h("p.muted", null, "The trend appears from the second day on."),
  ];
}

async function build(parameters, signal) {
  const trendCard = card(null);
  let asked = 0;
  let chosen = null;

  async function showTrend() {
    const mine = ++asked;
    const entry = chosen ?? (await api.get("/market/indexes", { by: "all" })).items[0];
    const trend = entry && (await api.get("/market/trend", { by: entry.index.grouping, key: entry.index.key }));
    if (mine !== asked) return;
    const wayBack =
      chosen && h("button.small", { "data-key": "all", onclick: () => choose(null) }, "Show all products");
    fill(trendCard, entry && drawTrend(entry, trend.items, wayBack));
    trendCard.hidden = entry?.index.value == null;
  }

  async function choose(entry) {
    chosen = entry;
    await showTrend();
    trendCard.scrollIntoView({ block: "nearest" });
  }

  function row(entry) {
    const { name, value, products } = entry.index;
    const attributes = { "aria-label": `Trend of ${name}`, disabled: value == null, onclick: () => choose(entry) };
    return [
      h("button.link", attributes, isolated(name)),
      h("strong", null, shown(value)),
      lean(value),
      shown(entry.week_before),
      number(products),
    ];
  }

  function draw({ items }, { by = "competitor" }) {
    if (!items.length)
      return empty(
        "No index yet",
        `It needs products that you and a competitor both sell${by === "competitor" ? "" : `, with a ${by} in your catalogue`}.`,
      );
    const headings = [HEADINGS[by], "#Index", "I am cheaper or dearer", "#A week before", "#Products"];
    return h("div.named.indexes", null, table(headings, items.map(row)));
  }

  const controls = { by: choice("Grouping", Object.entries(GROUPINGS)) };
  const workbook = { path: "/market/workbook", fileName: "market.xlsx" };
  const options = { screen: "market", path: "/market/indexes", controls, draw, workbook, byCursor: true };
  const [list] = await Promise.all([listing(options, parameters, signal), showTrend()]);

  function refresh() {
    chosen = null;
    return Promise.all([list.refresh(), showTrend()]);
  }
  const actions = actionButton("button", "Download the history", () => download("/market/history", {}, "history.xlsx"));
  return { elements: [trendCard, list.elements], actions, refresh };
}

export const indexesScreen = pricesScreen("Price index", build, {
  lead: "Your prices as a percentage of your competitors', over the products that both sell. Above 100, you are dearer.",
});
