// One shop: a run's findings, curve and fill rates, and its earlier runs.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { label, moment, percent } from "../format.js";
import { card, outLink, table } from "../widgets.js";
import { curveChart } from "./chart.js";
import { number, stateBadge, tiles } from "./parts.js";

const finding = ({ verdict, message, urls }) =>
  h(verdict === "degraded" ? "div.notice.warn" : "div.notice.bad", null,
    h("p", null, h("strong", null, message), urls.map((url) => h("small", null, outLink(url)))));

const fillRate = ([name, share]) =>
  h("li", null, h("span", null, label(name)), h("span.bar", null, h("i", { style: { width: `${share * 100}%` } })), h("span", null, percent(share)));

export async function shopScreen(parameters) {
  const id = Number(parameters.get("id"));
  const [{ shops }, { runs }] = await Promise.all([ask("shops"), ask("runs", { id })]);
  const shop = shops.find((other) => other.id === id);
  if (!shop) throw new Error("There is no such shop.");
  const run = runs.find((other) => other.id === Number(parameters.get("run"))) ?? runs[0];
  const { curve, fill } = await ask("figures", { id: run.id });
  const stateOf = (other) => other.verdict ?? (other === runs[0] ? shop.activity : other.state);
  const row = (other) => [
    h("a", { href: `#/shop?id=${id}&run=${other.id}`, "aria-current": other === run && "true" }, moment(other.started_at)),
    stateBadge(stateOf(other)),
    number(other.records),
    number(other.fetches),
    h("span.muted", null, other.findings[0]?.message ?? other.message),
  ];
  return h("div.page", null,
    h("div.intro", null,
      h("div", null, h("h1", null, shop.name), h("p.muted", null, `${shop.host} · run of ${moment(run.started_at)}`)),
      h("a.button", { href: `#/changes?shop=${id}` }, "Its changes"),
      h("a.button", { href: `#/products?shop=${id}` }, "Its products")),
    run.findings.map(finding),
    tiles(
      ["Health", stateBadge(stateOf(run))],
      ["Products found", number(run.records)],
      ["Fetches", number(run.fetches)],
      ["Fetches a product", run.records ? (run.fetches / run.records).toFixed(1) : "–"]),
    run.records > 0 && curve.length > 0 && h("div.halves", null,
      card("Products against fetches", curveChart(curve)),
      card("Fields filled", h("ul.fill-rates", null, Object.entries(fill).map(fillRate)))),
    h("div.card.flush", null, table(["Run", "Health", "#Products", "#Fetches", "Note"], runs.map(row))));
}
