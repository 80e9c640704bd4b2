// One of my products: its price against each competitor's over time, and the offers that are taken for it.

import { api } from "../api.js";
import { priceCharts } from "../dashboard/chart.js";
import { idOf, stock, tiles, when } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { count, money, percent } from "../format.js";
import { actionButton, badge, card, form, isolated, outLink, table } from "../widgets.js";
import { decide, gapBadge, margin, rank } from "./parts.js";
import { pricesScreen } from "./section.js";

function priceButtons(rival, rule) {
  if (rival.ruling) return rule(rival, null, rival.ruling.is_accepted ? "Undo acceptance" : "Undo dismissal");
  return (
    rival.obstacles.includes("doubtful") && [rule(rival, true, "Accept price"), rule(rival, false, "Dismiss price")]
  );
}

const offerRow = (currency, answer, rule) => (rival) => [
  [
    h("a.strong", { href: `#/product?id=${rival.product_id}` }, rival.shop),
    h("small", null, outLink(rival.url, isolated(rival.name))),
  ],
  [
    rival.total == null ? money(rival) : money({ price: rival.total, currency }),
    rival.total != null &&
      (Number(rival.total) !== Number(rival.price) || rival.currency !== currency) &&
      h("small", null, `shown: ${money(rival)}`),
    rival.unit_price && h("small", null, `${rival.unit_price.amount} / ${rival.unit_price.unit}`),
  ],
  gapBadge(rival.gap),
  rival.is_gone
    ? badge("plain", "Gone")
    : [stock(rival.availability), rival.delivery_days > 0 && h("small", null, rival.stock)],
  [when(rival.seen_at), rival.warnings.map((warning) => h("small.error", null, warning))],
  h(
    "div.buttons",
    null,
    priceButtons(rival, rule),
    rival.status === "confirmed" && answer(rival, null, "Undo confirmation"),
    answer(rival, false, "Not the same"),
  ),
];

const unusedRow = (answer) => (match) => [
  [h("strong", null, match.shop), h("small", null, outLink(match.theirs.url, isolated(match.theirs.name)))],
  money(match.theirs),
  match.status === "rejected" ? badge("plain", "Rejected") : [badge("live", percent(match.confidence)), match.reason],
  h(
    "div.buttons",
    null,
    match.status === "rejected"
      ? answer(match, null, "Undo")
      : [answer(match, true, "Same"), answer(match, false, "Not the same")],
  ),
];

function draw({ position, lines, unused }, answer, rule) {
  const { currency, my_total: total, rivals } = position;
  const marginTitle = position.is_margin_gross ? "Gross margin" : "Margin";
  const charts = priceCharts(
    lines.map((line, n) => ({ ...line, isYardstick: n === 0 })),
    { fromZero: false },
  );
  const hidden = position.shops + 1 - lines.length;
  const facts = [position.id, position.brand, position.gtin].filter(Boolean).map((fact) => isolated(fact));
  return [
    h(
      "div",
      null,
      h("h1", null, isolated(position.name)),
      h(
        "p.muted",
        null,
        [...facts, position.url && outLink(position.url, "Open in my shop")]
          .filter(Boolean)
          .map((fact, n) => [n > 0 && " · ", fact]),
      ),
    ),
    tiles(
      ["My price", money({ price: total, currency }) || "–"],
      ["Gap to the cheapest", gapBadge(position.gap) || "–"],
      ["Rank", rank(position.rank) || "–"],
      [marginTitle, margin(position.margin) || "–"],
      [`${marginTitle} at cheapest`, margin(position.margin_at_cheapest) || "–"],
    ),
    charts.length > 0 &&
      card(
        "Prices over time",
        charts,
        h(
          "small",
          null,
          "Each shop's best offer, on today's terms and exchange rates. Your price is dashed before you first loaded it.",
          hidden > 0 && ` ${count(hidden, "more shop")} would not fit.`,
        ),
      ),
    rivals.length > 0 &&
      h(
        "div.card.flush",
        null,
        table(["Competitor", "#Price", "#Gap", "Stock", "Seen", ""], rivals.map(offerRow(currency, answer, rule))),
      ),
    unused.length > 0 &&
      h("div.card.flush", null, table(["Not counted", "#Price", "Match", ""], unused.map(unusedRow(answer)))),
  ];
}

export const myProductScreen = pricesScreen(null, async (parameters, _, section) => {
  const [id, element] = [idOf(parameters.get("id"), "product"), h("div.following")];
  const refresh = async () => fill(element, draw(await api.get(`/positions/${id}`), answer, rule));

  async function settle(offer, isMatch) {
    await decide(id, [offer], isMatch);
    await Promise.all([refresh(), section.recount()]);
  }
  const answer = ({ offer }, isMatch, text) => actionButton("button.small", text, () => settle(offer, isMatch));

  async function settlePrice({ offer, price }, isAccepted) {
    const path = `/doubts/prices/${offer}`;
    await (isAccepted === null ? api.delete(path) : api.put(path, { price, is_accepted: isAccepted }));
    await Promise.all([refresh(), section.recount()]);
  }
  const rule = (rival, isAccepted, text) => actionButton("button.small", text, () => settlePrice(rival, isAccepted));

  const url = h("input", {
    placeholder: "Address of a competitor's page for this product",
    "aria-label": "Address of an offer",
    inputmode: "url",
    required: true,
  });
  const link = form(
    "form.inline",
    () => settle(url.value, true).then(() => link.reset()),
    url,
    h("button", null, "Link offer"),
  );
  return { elements: [await refresh(), card("Is an offer missing?", link)], refresh };
});
