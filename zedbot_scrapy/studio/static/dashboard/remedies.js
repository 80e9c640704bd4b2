// What can be done about a shop: crawl it, repair its wrapper, or accept its last run.

import { begin, reopen } from "../annotator/session.js";
import { api, outcome, Refusal, refusalOf } from "../api.js";
import { h } from "../dom.js";
import { count, label } from "../format.js";
import { replacingDraft } from "../start.js";
import { actionButton, dialog, table, toast } from "../widgets.js";

/** Open a page in the annotator, with the shop's wrapper or, if it is read automatically, a new one. */
export function annotate(shop, url) {
  const source = { url, has_record: true };
  return replacingDraft(() =>
    shop.last_run.has_wrapper_file ? reopen(shop.name, source) : begin({ format: 1 }, source),
  );
}

const differenceLine = (line) => h({ "+": "ins", "-": "del" }[line[0]] ?? "span", null, line);

async function repair(shop, refresh) {
  const job = await api.post(`/shops/${shop.id}/repair`);
  const { difference, fields, unmended, outdated_pages: outdated, mending, refusal } = await outcome(job);
  if (refusal) throw refusalOf(refusal);
  if (!mending)
    throw new Refusal("Every rule works on the known pages today, so there is nothing to repair. Crawl again.");
  async function apply() {
    await api.post(`/repairs/${job.id}/apply`);
    await api.post(`/shops/${shop.id}/crawl`);
    await refresh();
  }
  dialog(
    "The repair",
    "Save and crawl",
    apply,
    h("pre.difference", null, difference.map(differenceLine)),
    table(
      ["Field", "#Right before", "#Right after"],
      fields.map(({ name, before, after }) => [label(name), before, after]),
    ),
    unmended.length > 0 &&
      h("div.notice.warn", null, `Still broken, since no new rule could be proven: ${unmended.map(label).join(", ")}.`),
    outdated.length > 0 &&
      h(
        "div.notice.warn",
        null,
        `${count(outdated.length, "kept page")} of the old design will no longer pass, until kept again.`,
      ),
    h(
      "small",
      null,
      `Proven on known pages that it did not learn from. It is saved as ${mending.path}, and a copy of the old file is kept.`,
    ),
  ).classList.add("wide");
}

function accept(shop, refresh) {
  async function action() {
    const { message } = await api.post(`/shops/${shop.id}/accept`, { run: shop.last_run.id });
    await refresh();
    toast(message);
  }
  dialog(
    "Accept this run?",
    "Accept",
    action,
    h(
      "p",
      null,
      "Its prices enter the catalogue, and later runs are compared with it. Accept only if the shop really has changed like this:",
    ),
    shop.last_run.findings.map(({ message }) => h("div.notice.warn", null, message)),
  );
}

export function crawlButton(shop, canPause, refresh) {
  const act = (request) => () => api.post(`/shops/${shop.id}/${request}`).finally(refresh);
  if (shop.activity === "running") return canPause && actionButton("button", "Pause crawl", act("pause"));
  const text = ["paused", "interrupted"].includes(shop.activity) ? "Resume crawl" : "Crawl now";
  return actionButton(
    !shop.remedy || ["crawl", "retry"].includes(shop.remedy) ? "button.primary" : "button",
    text,
    act("crawl"),
  );
}

export const nextStep = (shop, example, refresh) =>
  shop.remedy &&
  shop.remedy !== "crawl" &&
  h(
    "div.card",
    null,
    h(
      "div.intro",
      null,
      h("div", null, h("h2", null, "What to do"), h("p.muted", null, shop.advice)),
      shop.remedy === "repair" && actionButton("button.primary", "Repair…", () => repair(shop, refresh)),
      example && actionButton("button.primary", "Annotate a product", () => annotate(shop, example)),
      shop.is_acceptable && h("button", { "data-key": "accept", onclick: () => accept(shop, refresh) }, "Accept run…"),
    ),
  );
