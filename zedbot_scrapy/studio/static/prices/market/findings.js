// The market's lists: promotions, breaches of a lowest advertised price, room to rise, and what I do not sell.

import { api } from "../../api.js";
import { listing } from "../../dashboard/listing.js";
import { number, searchInput } from "../../dashboard/parts.js";
import { fill, h } from "../../dom.js";
import { count, day, label, money } from "../../format.js";
import { badge, empty, isolated, outLink, table } from "../../widgets.js";
import { catalogueControls, competitorChoice } from "../filters.js";
import { change, myProductCell, viewSwitch } from "../parts.js";
import { pricesScreen } from "../section.js";

const WORKBOOK = { path: "/market/workbook", fileName: "market.xlsx" };
const ROOM_VIEWS = { room: "Far cheaper", "sole-stock": "Only I have stock" };
const SHARED = { gtin: "the same barcode", mpn: "the same part number", name: "the same name" };
const SHOWN_PROMOTERS = 5;

const shopCell = ({ url, shop, stock }) => [outLink(url, shop), stock !== "in stock" && h("small", null, label(stock))];
const sinceCell = ({ since, is_from_first_sight: isFromFirstSight }) => [
  h("time", null, day(since.slice(0, "YYYY-MM-DD".length))),
  isFromFirstSight && h("small", null, "or earlier"),
];

function listings(all) {
  const entry = (each) =>
    h(
      "li",
      null,
      outLink(each.url, each.shop),
      " ",
      money(each),
      each.stock !== "in stock" && h("small", null, label(each.stock)),
    );
  return h("ul.listings", null, all.map(entry));
}

/**
 * @typedef {object} Topic
 * @property {string} name Its route, and the last part of its path in the API.
 * @property {string[]} headings
 * @property {(finding: any) => any[]} row
 * @property {[string, string]} nothing The title and the advice of an empty list.
 * @property {"offers" | "products" | "none"} filters Whether it can be limited to a competitor and to my products.
 * @property {(figures: any) => any} [summary] What stands above the list, from the answer of `GET /market`.
 * @property {Record<string, string>} [views] The screens that share its tab.
 */

/** @param {Topic} topic */
const build = (topic) => async (parameters, signal) => {
  const choices = await api.get("/positions/filters");
  const controls = {};
  if (topic.filters !== "none") controls.text = searchInput("Search my products");
  if (topic.filters === "offers") controls.shop = competitorChoice(choices);
  const folded = topic.filters === "none" ? {} : catalogueControls(choices);

  function draw({ items }, filters) {
    if (items.length > 0) return h("div.named", null, table(topic.headings, items.map(topic.row)));
    if (Object.keys(filters).length > 0) return empty("Nothing found", "Nothing passes these filters.");
    return empty(...topic.nothing);
  }

  const summary = h("div.following");
  async function summarise() {
    const figures = topic.summary && (await api.get("/market"));
    fill(summary, figures && topic.summary(figures));
  }

  const path = `/market/${topic.name}`;
  const options = { screen: topic.name, path, controls, folded, draw, workbook: WORKBOOK, byCursor: true };
  const [list] = await Promise.all([listing(options, parameters, signal), summarise()]);
  return {
    elements: [summary, list.elements],
    actions: topic.views && viewSwitch("Room to rise", topic.views, topic.name),
    refresh: () => Promise.all([list.refresh(), summarise()]),
  };
};

const findingsScreen = (title, lead, /** @type {Topic} */ topic) => pricesScreen(title, build(topic), { lead });

const promoterTile = ({ shop, promotions, median_depth: depth }) =>
  h(
    "div.card",
    null,
    h("dt.wrapping", null, shop),
    h("dd", null, number(promotions), h("small", null, `typically ${depth}% off`)),
  );

export const promotionsScreen = findingsScreen(
  "Promotions",
  "Who has a struck-out sale on your products, the deepest first.",
  {
    name: "promotions",
    filters: "offers",
    headings: ["My product", "Competitor", "#Sale price", "#Regular", "#Off", "#My price", "Since"],
    row: (promotion) => [
      myProductCell(promotion.product),
      shopCell(promotion.listing),
      h("strong", null, money(promotion.listing)),
      h("s", null, promotion.regular_price),
      badge("live", `${promotion.depth}%`),
      money(promotion.product),
      sinceCell(promotion),
    ],
    nothing: ["No promotions", "No competitor shows a struck-out price on one of your products."],
    summary: ({ promoters }) =>
      promoters.length > 0 && h("dl.tiles.promoters", null, promoters.slice(0, SHOWN_PROMOTERS).map(promoterTile)),
  },
);

export const breachesScreen = findingsScreen(
  "Breaches of the lowest advertised price",
  "Listings under a product's MAP, sold-out ones included, the deepest first.",
  {
    name: "breaches",
    filters: "offers",
    headings: ["My product", "Competitor", "#Advertised", "#MAP", "#Under by", "Since", "#Lasted"],
    row: ({ product, listing: offer, ...breach }) => [
      myProductCell(product),
      shopCell(offer),
      h("strong", null, money({ price: breach.advertised, currency: product.currency })),
      money({ price: breach.map, currency: product.currency }),
      badge("bad", `${breach.depth}%`),
      sinceCell(breach),
      count(breach.days, "day"),
    ],
    nothing: [
      "No breaches",
      "Products are watched for this once your catalogue gives them a price in the column “map”.",
    ],
  },
);

export const roomScreen = findingsScreen("Room to rise", "Where you are far cheaper than every competitor.", {
  name: "room",
  filters: "offers",
  views: ROOM_VIEWS,
  headings: ["My product", "#My price", "Next cheapest", "#Its price", "#Dearer by", "#Level at"],
  row: ({ product, listing: offer, percent, level_price: level }) => [
    myProductCell(product),
    money(product),
    shopCell(offer),
    money(offer),
    badge("good", change(percent)),
    h("strong", null, money({ price: level, currency: product.currency })),
  ],
  nothing: ["No room", "On none of your products is every competitor far dearer than you."],
});

export const soleStockScreen = findingsScreen("Room to rise", "What competitors list, and only you can deliver.", {
  name: "sole-stock",
  filters: "products",
  views: ROOM_VIEWS,
  headings: ["My product", "#My price", "Competitors"],
  row: (sole) => [myProductCell(sole.product), money(sole.product), listings(sole.listings)],
  nothing: ["There are none", "A product shows here while every competitor that lists it cannot deliver."],
});

export const missingScreen = findingsScreen(
  "Not in my range",
  "What several competitors sell and you do not, those with the most shops first.",
  {
    name: "missing",
    filters: "none",
    headings: ["Product", "#Shops", "Offers"],
    row: ({ name, gtin, shared_by: sharedBy, listings: all }) => [
      [h("strong", null, isolated(name)), h("small", null, gtin && `${gtin} · `, `found by ${SHARED[sharedBy]}`)],
      number(all.length),
      listings(all),
    ],
    nothing: ["Nothing is missing", "This needs two or more competitors whose whole range is crawled."],
  },
);
