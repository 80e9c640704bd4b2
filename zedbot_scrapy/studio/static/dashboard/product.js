// One product: its price history and its record.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { fieldsOf, label, moment, money, oneLine, parseTime } from "../format.js";
import { badge, card, outLink, table } from "../widgets.js";
import { describe } from "./changes.js";
import { priceChart } from "./chart.js";
import { stock, tiles, when } from "./parts.js";

export async function productScreen(parameters) {
  const { record, history, shop, shop_id: shopId, last_seen: lastSeen, gone_at: goneAt } = await ask("product", { id: Number(parameters.get("id")) });
  const steps = history.map(({ at, after }) => ({
    time: Number(parseTime(at)),
    price: after.price == null ? null : Number(after.price),
    text: `${money(after)} from ${moment(at)}`,
  }));
  const offers = history.map(({ after }) => after).filter(({ price }) => price != null).sort((a, b) => a.price - b.price);
  const entry = (name) => [h("dt", null, label(name)), h("dd", null, [record[name]].flat().map((value) => h("div", null, oneLine(value))))];
  return h("div.page", null,
    h("div.intro", null, h("div", null,
      h("h1", null, oneLine(record.name) || "Unnamed", goneAt ? badge("bad", "Gone") : stock(oneLine(record.availability))),
      h("p.muted", null, h("a", { href: `#/shop?id=${shopId}` }, shop), " · ", outLink(record.url, "Open in the shop")))),
    tiles(["Price", money(record) || "–"], ["Lowest", money(offers[0] ?? {}) || "–"], ["Highest", money(offers.at(-1) ?? {}) || "–"], ["Last seen", when(lastSeen)]),
    h("div.halves", null,
      h("div", null,
        offers.length > 0 && card("Price history", priceChart(steps, Number(parseTime(goneAt ?? lastSeen)), record.currency)),
        h("div.card.flush", null, table(["When", "Change"], history.toReversed().map((change) => [moment(change.at), describe(change)])))),
      card("Record", h("dl.record", null, fieldsOf([record]).map(entry)))));
}
