// Changes of price, stock and range.

import { api } from "../api.js";
import { h } from "../dom.js";
import { day, label, money } from "../format.js";
import { badge, empty, isolated, table } from "../widgets.js";
import { listing } from "./listing.js";
import { choice, productLink, shopChoice, shopName, when } from "./parts.js";

const KINDS = { "": "All changes", price: "Prices", stock: "Stock", new: "New products", gone: "Gone products" };
const SIZES = [1, 2, 5, 10, 20, 50];

const priceOf = (offer) => (money(offer) || "no price") + (offer.regular_price ? ` (was ${offer.regular_price})` : "");
const stockOf = ({ availability, stock }) =>
  [availability && label(availability), stock].filter((part) => part != null).join(", ") || "unknown";
const fromTo = (before, after) => [h("span.muted", null, before), " → ", h("strong", null, after)];

export function describe({ kind, before, after, percent }) {
  if (kind === "new") return [badge("live", "New"), money(after ?? {})];
  if (kind === "gone") return [badge("plain", "Gone"), h("span.muted", null, money(before ?? {}))];
  if (kind === "stock") return [badge("plain", "Stock"), fromTo(stockOf(before ?? {}), stockOf(after ?? {}))];
  const rise = Number(percent);
  if (!rise) return [badge("plain", "Price"), fromTo(priceOf(before ?? {}), priceOf(after ?? {}))];
  return [
    badge(rise > 0 ? "warn" : "good", `${rise > 0 ? "+" : "−"}${Math.abs(rise).toFixed(1)}%`),
    fromTo(before.price, money(after)),
  ];
}

export const variantNote = ({ variant }) => variant && h("small", null, isolated(variant));

const row = (change) => [
  [productLink(change.product_id, change.name || change.url), variantNote(change)],
  shopName(change.shop, change.host),
  describe(change),
  when(change.at),
];

const unreadNote = ({ shop_id: id, shop, reason }) =>
  h("p", null, h("a", { href: `#/shop?id=${id}` }, isolated(shop)), ` was not read: ${reason}.`);

function results({ items: changes, unread }, shopsAsked) {
  const notice = unread.length > 0 && h("div.notice.warn", null, h("div", null, unread.map(unreadNote)));
  if (changes.length) return [notice, table(["Product", "Shop", "Change", "When"], changes.map(row))];
  if (unread.length && unread.length === shopsAsked)
    return [notice, empty("Not read", "Nothing is known of changes in this time.")];
  return [
    notice,
    empty(
      unread.length ? "No changes in the other shops" : "No changes",
      "Each crawl is compared with the one before it.",
    ),
  ];
}

export async function changesScreen(parameters, signal) {
  const [{ items: shops }, { items: nights }] = await Promise.all([api.get("/shops"), api.get("/changes/nights")]);
  const controls = {
    night: choice("Night", [["", "Every night"], ...nights.map((night) => [night, day(night)])]),
    shop: shopChoice(shops),
    kind: choice("Kind of change", Object.entries(KINDS)),
    direction: choice("Direction", [
      ["", "Up and down"],
      ["down", "Cheaper"],
      ["up", "Dearer"],
    ]),
    size: choice("Size", [["", "Any size"], ...SIZES.map((size) => [size, `${size}% or more`])]),
  };
  const draw = (answer) => results(answer, controls.shop.value ? 1 : shops.length);
  const workbook = { path: "/changes/workbook", fileName: "changes.xlsx" };
  const { elements } = await listing(
    { screen: "changes", path: "/changes", controls, draw, workbook },
    parameters,
    signal,
  );
  return h("div.page", null, h("h1", null, "Changes"), elements);
}
