// Every shop, those that need attention first.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { empty, table } from "../widgets.js";
import { number, stateBadge, tiles, when } from "./parts.js";

const stateOf = (shop) => shop.health ?? shop.activity;
const urgency = (shop) => ({ healthy: 0, running: 0, finished: 0, paused: 1, degraded: 1 })[stateOf(shop)] ?? 2;

function row(shop) {
  const run = shop.last_run;
  return [
    [h("a.strong", { href: `#/shop?id=${shop.id}` }, shop.name), shop.host !== shop.name && h("small", null, shop.host)],
    [stateBadge(stateOf(shop)), shop.health && ["running", "paused", "interrupted"].includes(shop.activity) && stateBadge(shop.activity)],
    h("span.muted", null, shop.judged_run?.findings[0]?.message ?? (urgency(shop) ? run.message : "")),
    number(shop.products),
    when(run.ended_at ?? run.started_at),
    shop.dataset,
  ];
}

export async function shopsScreen() {
  const { shops } = await ask("shops");
  if (!shops.length) {
    return empty("No shop has been crawled yet", h("a", { href: "#/" }, "Make a wrapper"), ", then run ", h("code", null, "zedbot crawl NAME"), " in the folder where the studio runs.");
  }
  const ailing = shops.filter(urgency).length;
  return h("div.page", null,
    h("h1", null, "Shops"),
    tiles(
      ["Shops", number(shops.length)],
      ["Need attention", h(ailing ? "span.error" : "span", null, number(ailing))],
      ["Products", number(shops.reduce((sum, shop) => sum + shop.products, 0))],
      ["Last run", when(shops.map((shop) => shop.last_run.started_at).sort().at(-1))]),
    h("div.card.flush", null, table(["Shop", "Health", "Finding", "#Products", "Last run", "Dataset"], shops.toSorted((a, b) => urgency(b) - urgency(a)).map(row))));
}
