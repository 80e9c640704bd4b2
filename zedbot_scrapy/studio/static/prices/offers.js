// The offers of one of my products: those that are taken for it, and those that wait for review or were rejected.

import { stock, when } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { money, percent } from "../format.js";
import { badge, isolated, outLink, rowButton } from "../widgets.js";
import { decide, decidingTable, gapBadge, regularPrice } from "./parts.js";
import { rulingButtons } from "./rulings.js";

function priceCell(rival, currency) {
  const isConverted = rival.total != null;
  const isAsShown = Number(rival.total) === Number(rival.price) && rival.currency === currency;
  return [
    isConverted ? money({ price: rival.total, currency }) : money(rival),
    isConverted && !isAsShown && h("small", null, `shown: ${money(rival)}`),
    regularPrice(rival.regular_price),
    rival.unit_price && h("small", null, `${rival.unit_price.amount} / ${rival.unit_price.unit}`),
  ];
}

const offerCells = (rival, currency) => [
  [
    h("a.strong", { href: `#/product?id=${rival.product_id}` }, rival.shop),
    h("small", null, outLink(rival.url, isolated(rival.name))),
    rival.warnings.map((warning) => h("small.caution", null, warning)),
  ],
  priceCell(rival, currency),
  rival.obstacles.length > 0 ? badge("plain", "Not ranked") : gapBadge(rival.gap),
  rival.is_gone
    ? badge("plain", "Gone")
    : [stock(rival.availability), rival.delivery_days > 0 && h("small", null, rival.stock)],
  when(rival.seen_at),
];

const unusedCells = (match) => [
  [h("strong", null, match.shop), h("small", null, outLink(match.theirs.url, isolated(match.theirs.name)))],
  money(match.theirs),
  match.status === "rejected" ? badge("plain", "Rejected") : [badge("live", percent(match.confidence)), match.reason],
];

/** `changed` is called after each decision. */
export function offerTables({ number, currency, rivals }, unused, changed) {
  const answer = (offer, name, isMatch, text) =>
    rowButton(text, `(${name})`, () => decide(number, [offer], isMatch).then(changed));

  function reject(offer, name) {
    const button = answer(offer, name, false, "Not the same");
    button.classList.add("reject");
    return button;
  }

  function offerButtons(rival) {
    const name = `${rival.shop}, ${rival.name}`;
    return [
      reject(rival.offer, name),
      rulingButtons(rival, changed),
      rival.status === "confirmed" && answer(rival.offer, name, null, "Undo confirmation"),
    ];
  }

  function unusedButtons({ offer, status, shop, theirs }) {
    const name = `${shop}, ${theirs.name}`;
    if (status === "rejected") return answer(offer, name, null, "Undo");
    return [reject(offer, name), answer(offer, name, true, "Same")];
  }

  const headings = ["Competitor", "#Price", "#Gap", "Stock", "Seen"];
  const tables = [
    rivals.length > 0 && decidingTable(headings, rivals, (rival) => offerCells(rival, currency), offerButtons),
    unused.length > 0 && decidingTable(["Not counted", "#Price", "Match"], unused, unusedCells, unusedButtons),
  ];
  return tables.map((table) => table && h("div.card.flush", null, table));
}
