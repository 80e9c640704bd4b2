// The latest changes of price, stock and range.

import { ask } from "../api.js";
import { fill, h } from "../dom.js";
import { label, money } from "../format.js";
import { badge, empty, table } from "../widgets.js";
import { latestOnly, remember, shopChoice, when } from "./parts.js";

const KINDS = { "": "All changes", price: "Prices", stock: "Stock", new: "New products", gone: "Gone products" };

const priceOf = (offer) => (money(offer) || "no price") + (offer.regular_price ? ` (was ${offer.regular_price})` : "");
const stockOf = ({ availability, stock }) => [availability && label(availability), stock].filter((part) => part != null).join(", ") || "unknown";
const fromTo = (before, after) => [h("span.muted", null, before), " → ", h("strong", null, after)];

export function describe({ kind, before, after }) {
  if (kind === "new") return [badge("live", "New"), money(after)];
  if (kind === "gone") return [badge("plain", "Gone"), h("span.muted", null, money(before))];
  if (kind === "stock") return [badge("plain", "Stock"), fromTo(stockOf(before), stockOf(after))];
  const rise = before.currency === after.currency && after.price / before.price - 1;
  if (!rise || !Number.isFinite(rise)) return [badge("plain", "Price"), fromTo(priceOf(before), priceOf(after))];
  return [badge(rise > 0 ? "warn" : "good", `${rise > 0 ? "+" : "−"}${Math.abs(rise * 100).toFixed(1)}%`), fromTo(before.price, money(after))];
}

const row = (change) => [h("a.strong", { href: `#/product?id=${change.product_id}` }, change.name || change.url), change.shop, describe(change), when(change.at)];

export async function changesScreen(parameters) {
  const { shops } = await ask("shops");
  const results = h("div.card.flush");
  const load = latestOnly(() => {
    remember("changes", { shop: shop.value, kind: kind.value });
    return ask("changes", { shop: shop.value || null, kinds: kind.value ? [kind.value] : [] });
  }, ({ changes }) => fill(results, changes.length
    ? table(["Product", "Shop", "Change", "When"], changes.map(row))
    : empty("No changes", "Each crawl is compared with the one before it.")));
  const options = Object.entries(KINDS).map(([value, text]) => h("option", { value }, text));
  const kind = h("select", { "aria-label": "Kind of change", value: parameters.get("kind") ?? "", onchange: load }, options);
  const shop = shopChoice(shops, parameters.get("shop"), load);
  await load();
  return h("div.page", null, h("h1", null, "Recent changes"), h("div.filters", null, kind, shop), results);
}
