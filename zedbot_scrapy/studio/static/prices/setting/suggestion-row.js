// One suggestion as the cells of a table.

import { when } from "../../dashboard/parts.js";
import { h } from "../../dom.js";
import { money } from "../../format.js";
import { badge, isolated, outLink } from "../../widgets.js";
import { change, margin, marginHeading, myProductCell, rank } from "../parts.js";

const VERBS = { accepted: "Accepted", exported: "Accepted", changed: "Set", pinned: "Pinned" };

/** A figure as it will be, above what it is now. */
const thenAndNow = (then, now) => (then ? [then, now && h("small", null, "now ", now)] : now);

/** The new rank is that of the suggested price, and says nothing of a price of one's own. */
const isOwnPrice = ({ status, decision }) => status !== "open" && ["changed", "pinned"].includes(decision?.kind);

export function newPrice({ status, decision, suggested_price: suggested, percent, currency }) {
  const price = status === "open" ? suggested : decision?.price;
  if (price == null) return null;
  const isSuggested = price === suggested;
  return [
    h("strong", null, money({ price, currency })),
    isSuggested ? h("small", null, change(percent)) : suggested && h("small", null, `suggested: ${suggested}`),
  ];
}

function decisionLine({ status, decision, currency }) {
  if (!decision || status === "pinned") return null;
  const earlier = status === "open" && `${money({ price: decision.price, currency })} `;
  return h(
    "small",
    null,
    `${VERBS[decision.kind]} `,
    earlier,
    ["by ", isolated(decision.decided_by), ", ", when(decision.decided_at)],
    decision.overridden.length > 0 && ", against a guard",
  );
}

function reason(suggestion) {
  const offers = suggestion.status === "pinned" ? [] : (suggestion.grounds.target?.offers ?? []);
  const links = offers.map(({ url, shop }) => [" ", outLink(url, `See it at ${shop}`)]);
  return h("p.why", null, suggestion.is_race && [badge("warn", "Rival may follow you")], suggestion.reason, links);
}

export const suggestionHeadings = (suggestions) => [
  "Product and reason",
  "#Now",
  "#New price",
  "#Rank",
  marginHeading(suggestions),
];

export function suggestionCells(suggestion) {
  const { my_price: price, currency, decision } = suggestion;
  const isOwn = isOwnPrice(suggestion);
  const presentRank = rank(suggestion.rank);
  const newRank = isOwn ? presentRank && "–" : rank(suggestion.new_rank);
  const newMargin = margin(isOwn ? decision.margin : suggestion.new_margin);
  return [
    [myProductCell(suggestion), reason(suggestion), decisionLine(suggestion)],
    [money({ price, currency }), suggestion.is_on_sale && h("small", null, "on sale")],
    newPrice(suggestion),
    thenAndNow(newRank, presentRank),
    thenAndNow(newMargin, margin(suggestion.margin)),
  ];
}
