// The market on Today: where my products stand, what moved overnight, and the price index.

import { indexChart } from "../dashboard/chart.js";
import { number } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { count, moment, money } from "../format.js";
import { myProductLink } from "../prices/parts.js";
import { badge, card, cardHead, isolated, table } from "../widgets.js";

const MOVE_WORDS = {
  drop: (times) => count(times, "price cut"),
  rise: (times) => count(times, "price rise"),
  "out-of-stock": (times) => `${number(times)} sold out`,
  "back-in-stock": (times) => `${number(times)} back in stock`,
};

const tile = (href, name, value, note, tone = "plain") =>
  h(
    `a.card.${tone}`,
    { href, "data-key": name },
    h("span", null, name),
    " ",
    h("b", null, value),
    " ",
    h("small", null, note),
  );

function indexTile(entry) {
  if (entry?.index.value == null) return tile("#/market", "Price index", "–", "Nothing to compare yet");
  const { index, week_before: before } = entry;
  const note = before == null ? `Over ${count(index.products, "product")}` : `${before.toFixed(1)} a week ago`;
  return tile("#/market", "Price index", index.value.toFixed(1), note);
}

export function figureTiles({ figures, index }) {
  const standing = (name, text, tone) =>
    tile(`#/position?standing=${name}`, text, number(figures[name]), `of ${count(figures.products, "product")}`, tone);
  return h(
    "div.key-figures",
    null,
    indexTile(index),
    standing("undercut", "Undercut", figures.undercut > 0 ? "bad" : "plain"),
    standing("level", "Level"),
    standing("cheapest", "Cheapest", figures.cheapest > 0 ? "good" : "plain"),
  );
}

function change({ kind, before, after, percent, listing }) {
  if (kind === "out-of-stock") return badge("plain", "Sold out");
  if (kind === "back-in-stock") return [badge("plain", "Back in stock"), money(listing)];
  const size = percent && `${kind === "drop" ? "−" : "+"}${percent.replace("-", "")}%`;
  const now = money({ price: after, currency: listing.currency });
  return [size && badge("plain", size), h("span.muted", null, before), " → ", h("strong", null, now)];
}

const moveRow = (move) => [
  [myProductLink(move.product.number, move.product.name), h("small", null, isolated(move.listing.shop))],
  h("span.unbroken", null, change(move)),
  [money(move.product), move.undercuts_me && h("small.error", null, "Undercut")],
];

export function movesCard({ figures, moves, shops }) {
  const kinds = Object.keys(MOVE_WORDS).filter((kind) => figures.moves[kind] > 0);
  const summary = kinds.map((kind) => MOVE_WORDS[kind](figures.moves[kind])).join(" · ");
  const unread = shops.length > 0 && " The shops that need attention may not have been read.";
  const quiet = [`No move on your products was seen in the 24 hours before ${moment(figures.at)}.`, unread];
  return card(
    null,
    cardHead("Overnight", moves.length ? summary : quiet, h("a", { href: "#/changes" }, "All changes")),
    moves.length > 0 && h("div.edge-to-edge", null, table(["Product", "Their move", "#My price"], moves.map(moveRow))),
  );
}

/** A trend takes two days. */
export function indexCard({ trend }) {
  if (trend.filter(({ value }) => value != null).length < 2) return null;
  return card(null, cardHead("The index over time", "Above 100, you are dearer."), indexChart(trend));
}
