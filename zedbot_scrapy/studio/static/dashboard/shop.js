// One shop: how it stands and what to do about it, a run's account and figures, and its earlier runs.

import { api } from "../api.js";
import { h } from "../dom.js";
import { count, label, moment, percent } from "../format.js";
import { actionButton, badge, card, notice, onlyFor, outLink, table } from "../widgets.js";
import { curveChart } from "./chart.js";
import { idOf, live, number, stateBadge, tiles } from "./parts.js";
import { annotate, crawlButton, nextStep } from "./remedies.js";
import { settingsCard } from "./shop-settings.js";

const MOST_EXAMPLES = 3;

const noteOf = (run) => run.findings[0]?.message ?? run.message;

const examples = (shop, urls) =>
  h(
    "ul.examples",
    null,
    urls.slice(0, MOST_EXAMPLES).map((url) =>
      h(
        "li",
        null,
        h("span", null, outLink(url)),
        onlyFor(
          "editor",
          actionButton("button.link", "Annotate", () => annotate(shop, url)),
        ),
      ),
    ),
  );

const finding = (shop, { verdict, message, urls }) =>
  h(
    verdict === "degraded" ? "div.notice.warn" : "div.notice.bad",
    null,
    h("div", null, h("strong", null, message), examples(shop, urls)),
  );

const fillRate = ([name, share]) =>
  h(
    share ? "li" : "li.never",
    null,
    h("span", null, label(name)),
    h("span.bar", null, h("i", { style: { width: `${share * 100}%` } })),
    h("span", null, percent(share)),
  );

const crawling = ({ records, fetches, waiting }) =>
  h(
    "div.notice.info.crawling",
    null,
    h(
      "div",
      null,
      h(
        "p",
        { role: "status" },
        h("strong", null, "Crawling. "),
        `${count(records, "product")} from ${count(fetches, "page")}, and ${count(waiting, "link")} waiting.`,
      ),
      h("progress", { max: fetches + waiting || 1, value: fetches, "aria-label": "Pages fetched" }),
    ),
  );

function accountCard(shop, account) {
  const entry = ({ text, urls }) => h("div", null, text, examples(shop, urls));
  return account && card("Found and missing", h("p", null, account.summary), account.notes.map(entry));
}

function draw({ detail, scope, can_pause: canPause }, refresh) {
  const { shop, runs, run, account, figures, example } = detail;
  const isLast = (other) => other.id === shop.last_run.id;
  const stateOf = (other) => other.verdict ?? other.state;
  const showsShop = isLast(run) && !["running", "paused"].includes(shop.activity);
  const isCrawling = isLast(run) && shop.activity === "running";
  const findings = isCrawling ? [] : isLast(run) ? shop.findings : run.findings;
  const row = (other) => [
    h(
      "a",
      {
        href: `#/shop?id=${shop.id}&run=${other.id}`,
        "aria-current": other.id === run.id && "true",
        "data-key": `run ${other.id}`,
      },
      moment(other.started_at),
    ),
    stateBadge(stateOf(other)),
    number(other.records),
    number(other.fetches),
    noteOf(other) && h("span.muted", null, noteOf(other)),
  ];
  return [
    h(
      "div.intro",
      null,
      h(
        "div",
        null,
        h(
          "h1",
          null,
          shop.settings.title ?? (shop.host || shop.name),
          shop.settings.is_paused && badge("plain", "Paused"),
        ),
        h(
          "p.muted",
          null,
          shop.last_run.has_wrapper_file ? `Wrapper ${shop.name}` : "Read automatically",
          ` · run of ${moment(run.started_at)}`,
        ),
      ),
      h("a.button", { href: `#/changes?shop=${shop.id}` }, "Its changes"),
      h("a.button", { href: `#/products?shop=${shop.id}` }, "Its products"),
      onlyFor("editor", crawlButton(shop, canPause, refresh)),
    ),
    isCrawling && crawling(run),
    shop.is_late && !shop.findings.length && notice("warn", "It has missed a night, so its prices may be out of date."),
    findings.map((each) => finding(shop, each)),
    isLast(run) && !isCrawling && onlyFor("editor", nextStep(shop, example, refresh)),
    tiles(
      ["Health", stateBadge(showsShop ? (shop.health ?? shop.activity) : stateOf(run))],
      ["Products found", number(run.records)],
      ["Fetches", number(run.fetches)],
      ["Fetches a product", run.records ? (run.fetches / run.records).toFixed(1) : "–"],
    ),
    accountCard(shop, account),
    settingsCard(shop, scope, refresh),
    run.records > 0 &&
      figures.curve.length > 0 &&
      h(
        "div.halves",
        null,
        card("Products against fetches", curveChart(figures.curve)),
        card("Fields filled", h("ul.fill-rates", null, Object.entries(figures.fill).map(fillRate))),
      ),
    h("div.card.flush", null, table(["Run", "Health", "#Products", "#Fetches", "Note"], runs.map(row))),
  ];
}

export async function shopScreen(parameters, signal) {
  const asked = {
    id: idOf(parameters.get("id"), "shop"),
    run: parameters.has("run") ? idOf(parameters.get("run"), "run") : null,
  };
  // What the user sets going shows on the shop's last run.
  const refresh = () => (asked.run === null ? view.refresh() : location.assign(`#/shop?id=${asked.id}`));
  const view = await live(
    signal,
    (options) => api.get(`/shops/${asked.id}`, { run: asked.run }, options),
    (answer) => draw(answer, refresh),
    ({ detail }) => detail.shop.activity === "running",
  );
  return h("div.page", null, view.element);
}
