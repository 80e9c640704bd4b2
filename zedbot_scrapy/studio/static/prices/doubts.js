// What ZedBot will not guess: prices that look like mistakes, and pages on which it cannot tell the price.

import { api } from "../api.js";
import { listing } from "../dashboard/listing.js";
import { choice, number, when } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { money } from "../format.js";
import { badge, cardHead, empty, isolated, outLink, toast } from "../widgets.js";
import { decidingTable, myProductCell, sentence, undoButton } from "./parts.js";
import { rulingButtons, undoRuling } from "./rulings.js";
import { pricesScreen } from "./section.js";

const SHOWN = { "": "Waiting", true: "Waiting and decided" };

function state({ ruling, seen_at: seenAt }) {
  if (!ruling) return [badge("warn", "Not ranked"), h("small", null, "seen ", when(seenAt))];
  const verdict = ruling.is_accepted ? badge("good", "Accepted") : badge("plain", "Dismissed");
  return [verdict, h("small", null, isolated(ruling.decided_by), ", ", when(ruling.decided_at))];
}

const priceCells = ({ position, rival }) => [
  myProductCell(position),
  [outLink(rival.url, rival.shop), h("small.wrapping", null, isolated(rival.name))],
  h("strong", null, money(rival)),
  [
    money({ price: position.my_price, currency: position.currency }),
    !rival.ruling && position.cheapest != null && h("small", null, `others from ${position.cheapest}`),
  ],
  state(rival),
];

async function doubtfulPrices(parameters, signal, section) {
  const refresh = () => Promise.all([list.refresh(), section.recount()]);

  async function ruled(rival, isAccepted) {
    await refresh();
    if (isAccepted === null) return;
    const told = `${money(rival)} at ${rival.shop} is ${isAccepted ? "ranked from now on" : "dismissed"}.`;
    toast(
      told,
      "good",
      undoButton(() => undoRuling(rival).then(refresh)),
    );
  }

  function draw({ items }) {
    const doubts = items.flatMap((position) => position.rivals.map((rival) => ({ position, rival })));
    if (!doubts.length) return empty("No price is in doubt", "One that looks like a mistake waits here, unranked.");
    const headings = ["My product", "Offer", "#Asks", "#My price", "State"];
    const buttons = ({ rival }) => rulingButtons(rival, (isAccepted) => ruled(rival, isAccepted));
    return decidingTable(headings, doubts, priceCells, buttons);
  }

  const controls = { decided: choice("Show", Object.entries(SHOWN)) };
  const options = { screen: "doubts", path: "/doubts/prices", controls, draw, byCursor: true };
  const list = await listing(options, parameters, signal);
  const lead =
    "They are far from what the product costs otherwise. Accept one to rank it at once, or dismiss it for good.";
  return { elements: [cardHead("Prices that look like mistakes", lead), list.elements], refresh: list.refresh };
}

const layoutCells = ({ shop, reason, count, samples: [sample] }) => [
  [h("strong", null, shop), h("small", null, sentence(reason))],
  [outLink(sample.page_url, isolated(sample.name)), h("small.wrapping", null, sample.doubt.amounts.join(" or "))],
  number(count),
];

function settleLink({ shop_id: shopId, shop, layout, samples: [sample] }) {
  const href = `#/settle?${new URLSearchParams({ shop: shopId, layout })}`;
  return h(
    "a.button.small",
    { href, "aria-label": `Point at the price of ${sample.name} at ${shop}` },
    "Point at the price",
  );
}

async function doubtedLayouts() {
  const { items: layouts } = await api.get("/doubts/layouts");
  const lead = "Their products have no price until you point at it on one page. That settles all pages of the layout.";
  const content =
    layouts.length > 0
      ? decidingTable(["Shop", "For example", "#Products"], layouts, layoutCells, settleLink)
      : empty("No layout is in doubt", "A page that shows several amounts, none plainly the price, waits here.");
  return [cardHead("Pages whose price is unclear", lead), h("div.card.flush", null, content)];
}

async function build(parameters, signal, section) {
  const [prices, layouts] = await Promise.all([doubtfulPrices(parameters, signal, section), doubtedLayouts()]);
  const elements = [h("section.doubts", null, prices.elements), h("section.doubts", null, layouts)];
  return { elements, refresh: prices.refresh };
}

export const doubtsScreen = pricesScreen("Doubts", build);
