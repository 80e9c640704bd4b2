// The position table: each of my products against the competitors, the most undercut first.

import { api } from "../api.js";
import { listing } from "../dashboard/listing.js";
import { choice, number, searchInput } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { label, money } from "../format.js";
import { empty, notice, onlyFor, table } from "../widgets.js";
import { countTiles } from "./count-tiles.js";
import { catalogueControls, competitorChoice } from "./filters.js";
import { gapBadge, margin, marginHeading, missingRates, myProductCell, rank, regularPrice } from "./parts.js";
import { pricesScreen } from "./section.js";

const STANDINGS = { undercut: "Undercut", level: "Level", cheapest: "Cheapest", alone: "Nothing to compare" };
const ORDERS = { "": "Most undercut first", room: "Most room first", name: "By name", brand: "By brand" };
const UNREMARKABLE = ["in stock", "stock unknown"];
const GAPS = [2, 5, 10, 20];

const KEY =
  "Prices include tax and delivery as set under Terms. The gap is how far the cheapest offer is below yours, in percent of yours. Red undercuts you, and a dashed offer is not ranked, for the reason below it. A gross margin still has tax in it, since your rate is not set.";

function offerStyle({ obstacles, gap }) {
  if (obstacles.length > 0) return "li.unranked";
  return gap > 0 ? "li.undercuts" : "li";
}

/** The reasons why an offer is not ranked are written out. What is only good to know is left to its tooltip. */
function offer(rival, currency) {
  const isRanked = rival.obstacles.length === 0;
  const price = rival.total ?? money(rival);
  const isAsShown = rival.total == null || money(rival) === money({ price, currency });
  const reasons = rival.warnings.slice(0, rival.warnings.length - rival.caveats.length);
  return h(
    offerStyle(rival),
    { title: [rival.shop, !isAsShown && `Shown as ${money(rival)}`, ...rival.warnings].filter(Boolean).join("\n") },
    h("strong", null, price || "–"),
    h("small.shop", null, rival.shop),
    rival.regular_price != null &&
      h("small", null, isAsShown ? ["was ", h("s", null, rival.regular_price)] : "on sale"),
    reasons.map((reason) => h("small.note", null, reason)),
    !UNREMARKABLE.includes(rival.stock) && h(isRanked ? "small" : "small.note", null, label(rival.stock)),
  );
}

function row(position) {
  const { number: id, currency, my_total: total, rivals, shops, to_review: waiting } = position;
  const more = (text) => h("li.more", null, h("a", { href: `#/my-product?id=${id}` }, text));
  return [
    myProductCell(position),
    [
      money({ price: total, currency }),
      Number(total) !== Number(position.my_price) && h("small", null, `shown: ${position.my_price}`),
      regularPrice(position.regular_price),
    ],
    gapBadge(position.gap),
    rank(position.rank),
    [
      margin(position.margin),
      position.margin_at_cheapest != null && h("small", null, margin(position.margin_at_cheapest), " at cheapest"),
    ],
    shops + waiting > 0 &&
      h(
        "ul.offers",
        null,
        rivals.map((rival) => offer(rival, currency)),
        shops > rivals.length && more(`${shops - rivals.length} more`),
        waiting > 0 && more(`${number(waiting)} to review`),
      ),
  ];
}

async function build(parameters, signal) {
  const choices = await api.get("/positions/filters");
  const standings = countTiles("Standing", STANDINGS);
  const controls = {
    text: searchInput("Search my products"),
    shop: competitorChoice(choices),
    order: choice("Order", Object.entries(ORDERS)),
    standing: standings.control,
  };
  const folded = {
    ...catalogueControls(choices),
    gap: choice("Gap", [["", "Any gap"], ...GAPS.map((gap) => [gap, `Gap over ${gap}%`])]),
  };
  const rates = h("div.following");
  const age = h("span.muted");

  function draw(answer) {
    const positions = answer.items;
    standings.show(answer.standings);
    fill(age, answer.age);
    fill(rates, missingRates(positions.flatMap(({ rivals }) => rivals)));
    if (!positions.length) return empty("No products", "None of yours passes these filters.");
    const headings = ["Product", "#My price", "#Gap", "#Rank", marginHeading(positions), "Competitors"];
    return h("div.positions.named", null, table(headings, positions.map(row)));
  }

  const workbook = { path: "/positions/workbook", fileName: "position.xlsx" };
  const defaults = { order: "gap", rivals: "best" };
  const options = { screen: "position", path: "/positions", controls, folded, draw, defaults, workbook };
  const { elements, refresh } = await listing(options, parameters, signal);
  const addShop = onlyFor("editor", h("a.button", { href: "#/shops" }, "Add a shop"));
  const advice = !choices.competitors.length && notice("info", "No competitor has been crawled yet.", addShop);
  return { elements: [advice, standings.element, rates, elements, h("small", null, KEY)], actions: age, refresh };
}

export const positionScreen = pricesScreen("Position", build);
