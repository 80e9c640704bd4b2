// One of my products beside the offer that may be it.

import { h } from "../dom.js";
import { money, percent } from "../format.js";
import { badge, isolated, outLink } from "../widgets.js";
import { picture } from "./parts.js";

const FACTS = { brand: "Brand", sku: "SKU", gtin: "GTIN", mpn: "MPN" };

export const marked = (name, words) =>
  isolated(name.split(/(\s+)/).map((word) => (words.includes(word) ? h("mark", null, word) : word)));

const side = (owner, article, words, facts) =>
  h(
    "section.side",
    { "aria-label": owner },
    picture(article),
    h(
      "div",
      null,
      h("small", null, owner, article.url && [" · ", outLink(article.url, "Open")]),
      h("h2", null, marked(article.name, words)),
      h("p.asking", null, money(article) || "No price"),
      h(
        "dl.record",
        null,
        facts.map(([name, text]) => [h("dt", null, text), h("dd", null, isolated(article[name] ?? "–"))]),
      ),
      article.description && h("small.description", null, isolated(article.description)),
    ),
  );

/** A variant's name, from the word on at which it parts from another's. */
function ending(name, other) {
  const words = name.split(" ");
  const others = other.split(" ");
  const parting = words.findIndex((word, n) => word !== others[n]);
  return words.slice(Math.max(parting, 0)).join(" ");
}

const alikeLine = (alike, theirs) =>
  h(
    "p.alike",
    null,
    "Also waiting, on that page at that price: ",
    alike.map(({ theirs: { name } }, n) => [n > 0 && ", ", isolated(ending(name, theirs.name))]),
  );

/** `confirmAlike` is the button that confirms the page's other variants too. */
export function pair({ mine, theirs, shop, differing, confidence, reason, alike }, confirmAlike) {
  const facts = Object.entries(FACTS).filter(([name]) => mine[name] || theirs[name]);
  return [
    h(
      "div.sides",
      null,
      side(`Mine, ${mine.id}`, { ...mine, sku: mine.id }, differing[0], facts),
      side(shop, theirs, differing[1], facts),
    ),
    h("p.reason", null, confidence > 0 && badge("live", `${percent(confidence)} likely`), " ", reason),
    alike?.length > 0 && h("div.alikes", null, alikeLine(alike, theirs), confirmAlike),
  ];
}
