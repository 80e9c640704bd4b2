// The position table: each of my products against the competitors, the most undercut first.

import { api } from "../api.js";
import { listing } from "../dashboard/listing.js";
import { choice, number, searchInput } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { label, money } from "../format.js";
import { empty, isolated, table } from "../widgets.js";
import { gapBadge, margin, myProductLink, rank } from "./parts.js";
import { pricesScreen } from "./section.js";

const STANDINGS = { undercut: "Undercut", level: "Level", cheapest: "Cheapest", alone: "Nothing to compare" };
const ORDERS = { "": "Most undercut first", room: "Most room first", name: "By name", brand: "By brand" };
const UNREMARKABLE = ["in stock", "stock unknown"];
const GAPS = [2, 5, 10, 20];

function offer(rival, currency) {
  const isRanked = rival.gap != null;
  const notes = [...rival.warnings, !UNREMARKABLE.includes(rival.stock) && label(rival.stock)].filter(Boolean);
  const price = rival.total ?? money(rival);
  const shown = rival.total != null && money(rival) !== money({ price, currency }) && `Shown as ${money(rival)}`;
  return h(
    rival.gap > 0 ? "li.undercuts" : isRanked ? "li" : "li.unranked",
    { title: [rival.shop, shown, ...notes].filter(Boolean).join("\n") },
    h("strong", null, price || "–"),
    h("small", null, rival.shop),
    notes.length > 0 && h("small.note", null, notes[0]),
  );
}

function row({ number: id, currency, my_total: total, rivals, shops, to_review: waiting, ...figures }) {
  const more = (text) => h("li.more", null, h("a", { href: `#/my-product?id=${id}` }, text));
  return [
    [
      myProductLink(id, figures.name),
      h("small", null, isolated(figures.id), figures.brand && [" · ", isolated(figures.brand)]),
    ],
    [
      money({ price: total, currency }),
      Number(total) !== Number(figures.my_price) && h("small", null, `shown: ${figures.my_price}`),
    ],
    gapBadge(figures.gap),
    rank(figures.rank),
    [
      margin(figures.margin),
      figures.is_margin_gross && h("small", null, "gross"),
      figures.margin_at_cheapest != null && h("small", null, margin(figures.margin_at_cheapest), " at cheapest"),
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

export const positionScreen = pricesScreen("Position", async (parameters, signal) => {
  const { brands, competitors } = await api.get("/positions/filters");
  const controls = {
    text: searchInput("Search my products"),
    brand: choice("Brand", [["", "All brands"], ...brands.map((brand) => [brand, brand])]),
    shop: choice("Competitor", [["", "All competitors"], ...competitors.map(({ id, name }) => [id, name])]),
    gap: choice("Gap", [["", "Any gap"], ...GAPS.map((gap) => [gap, `Gap over ${gap}%`])]),
    order: choice("Order", Object.entries(ORDERS)),
    standing: Object.assign(choice("Standing", [["", ""], ...Object.entries(STANDINGS)]), { hidden: true }),
  };
  const standings = h("div.tiles.standings", { role: "group", "aria-label": "Standing" });

  function tile([name, text], counts) {
    const isChosen = controls.standing.value === name;
    function onclick() {
      controls.standing.value = isChosen ? "" : name;
      controls.standing.dispatchEvent(new Event("input"));
    }
    return h(
      `button.card.${name}`,
      { "aria-pressed": String(isChosen), "data-key": name, onclick },
      h("span", null, text),
      " ",
      h("b", null, number(counts[name])),
    );
  }

  function draw({ items: positions, standings: counts }) {
    fill(
      standings,
      Object.entries(STANDINGS).map((entry) => tile(entry, counts)),
    );
    if (!positions.length) return empty("No products", "None of yours passes these filters.");
    return h(
      "div.positions",
      null,
      table(["Product", "#My price", "#Gap", "#Rank", "#Margin", "Competitors"], positions.map(row)),
    );
  }

  const workbook = { path: "/positions/workbook", fileName: "position.xlsx" };
  const { elements, refresh } = await listing(
    { screen: "position", path: "/positions", controls, draw, defaults: { order: "gap", rivals: "best" }, workbook },
    parameters,
    signal,
  );
  const key = h(
    "small",
    null,
    "Prices include tax and delivery as set under Terms. The gap is how far the cheapest offer is below yours, in percent of yours. Red undercuts you, and grey is not ranked.",
  );
  const advice =
    !competitors.length &&
    h(
      "div.notice.info",
      null,
      h("p", null, "No competitor has been crawled yet."),
      h("a.button", { href: "#/shops" }, "Add a shop"),
    );
  return { elements: [advice, standings, elements, key], refresh };
});
