// Every shop, those that need attention first, and adding one by its address.

import { api } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { badge, empty, onlyFor, pageHead, table } from "../widgets.js";
import { addShopForm } from "./adding.js";
import { live, number, stateBadge, tiles, when } from "./parts.js";

const stateOf = (shop) => shop.health ?? shop.activity;
const isCrawling = (shop) => shop.activity === "running";
const URGENCIES = { healthy: 0, running: 0, finished: 0, paused: 1, degraded: 1 };
const urgency = (shop) => Math.max(URGENCIES[stateOf(shop)] ?? 2, Number(shop.is_late));

function note(shop) {
  if (isCrawling(shop)) return `${count(shop.last_run.records, "product")} found so far`;
  return shop.findings[0]?.message ?? (shop.activity === "paused" || urgency(shop) ? shop.last_run.message : null);
}

const row = (shop) => [
  [
    h(
      "a.strong",
      { href: `#/shop?id=${shop.id}`, "data-key": `shop ${shop.id}` },
      shop.settings.title ?? (shop.host || shop.name),
    ),
    shop.host !== shop.name && h("small", null, shop.name),
  ],
  [
    stateBadge(stateOf(shop)),
    shop.health && ["running", "paused"].includes(shop.activity) && stateBadge(shop.activity),
    shop.is_late && !shop.findings.length && stateBadge("late"),
    shop.settings.is_paused && badge("plain", "Paused"),
  ],
  note(shop) && h("span.muted", null, note(shop)),
  number(shop.products),
  when(shop.last_run.ended_at ?? shop.last_run.started_at),
  shop.dataset,
];

function overview({ items: shops, database }) {
  if (!shops.length) {
    return h(
      "div.card",
      null,
      empty(
        "No shop has been crawled yet",
        onlyFor("editor", "Add one by its address, or ", h("a", { href: "#/wrappers" }, "make a wrapper"), "."),
        h("br"),
        h("small", null, database),
      ),
    );
  }
  const ailing = shops.filter(urgency).length;
  return [
    tiles(
      ["Shops", number(shops.length)],
      ["Need attention", h(ailing ? "span.error" : "span", null, number(ailing))],
      ["Products", number(shops.reduce((sum, shop) => sum + shop.products, 0))],
      [
        "Last run",
        when(
          shops
            .map((shop) => shop.last_run.started_at)
            .sort()
            .at(-1),
        ),
      ],
    ),
    h(
      "div.card.flush",
      null,
      table(
        ["Shop", "Health", "Finding", "#Products", "Last run", "Dataset"],
        shops.toSorted((a, b) => urgency(b) - urgency(a)).map(row),
      ),
    ),
  ];
}

export async function shopsScreen(_, signal) {
  const { element } = await live(
    signal,
    (options) => api.get("/shops", {}, options),
    overview,
    ({ items }) => items.some(isCrawling),
  );
  const adding = addShopForm((id) => location.assign(`#/shop?id=${id}`));
  return h("div.page", null, pageHead("Shops", null, onlyFor("editor", adding)), element);
}
