// What waits for a decision, and the shops that need attention.

import { session } from "../api.js";
import { number, stateBadge, when } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { card, isolated } from "../widgets.js";

const MOST_SHOPS = 5;
const DECISIONS = [
  { figure: "suggestions", href: "#/suggestions", one: "price to set", many: "prices to set" },
  { figure: "matches", href: "#/review", one: "match to review", many: "matches to review" },
  { figure: "doubtful_prices", href: "#/doubts", one: "doubtful price", many: "doubtful prices" },
  { figure: "doubted_layouts", href: "#/doubts", one: "page layout in doubt", many: "page layouts in doubt" },
];

const allWell = (text) => h("p.all-well", null, icon("check"), text);

export function waitingCard(waiting) {
  const entry = ({ figure, href, one, many }) =>
    h(
      "li",
      null,
      h(
        "a",
        { href, "data-key": figure },
        h("b", null, number(waiting[figure])),
        " ",
        h("span", null, waiting[figure] === 1 ? one : many),
        icon("next"),
      ),
    );
  const open = DECISIONS.filter(({ figure }) => waiting[figure] > 0);
  return card(
    session.may("editor") ? "Waiting for you" : "Waiting for a decision",
    open.length ? h("ul.decisions", null, open.map(entry)) : allWell("Nothing waits."),
  );
}

const shopEntry = ({ id, label, trouble, detail, last_crawled_at: crawledAt }) =>
  h(
    "li",
    null,
    h(
      "div",
      null,
      h("a.strong", { href: `#/shop?id=${id}`, "data-key": `shop ${id}` }, isolated(label)),
      h("small", null, detail || ["Last crawled ", when(crawledAt), "."]),
    ),
    stateBadge(trouble),
  );

export function shopsCard(shops) {
  const more = shops.length - MOST_SHOPS;
  return card(
    "Shops that need attention",
    shops.length ? h("ul.entries", null, shops.slice(0, MOST_SHOPS).map(shopEntry)) : allWell("All is well."),
    more > 0 && h("a", { href: "#/shops" }, `${number(more)} more`),
  );
}
