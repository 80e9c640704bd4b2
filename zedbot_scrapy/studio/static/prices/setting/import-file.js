// The file that my shop imports: what it has, what it holds back and why, and the record of decisions.

import { api, Refusal, saveFile } from "../../api.js";
import { choice, number, when } from "../../dashboard/parts.js";
import { fill, h } from "../../dom.js";
import { count, money } from "../../format.js";
import { actionButton, badge, card, checkbox, isolated, labelled, notice, onlyFor, table } from "../../widgets.js";
import { myProductCell } from "../parts.js";
import { pricesScreen, SUGGESTING } from "../section.js";

const PLATFORMS = { shopify: "Shopify", woocommerce: "WooCommerce", google: "Google Merchant Center" };
const NEXT_STEPS = {
  shopify: "In Shopify, import it under Products, and let it overwrite the products with matching handles.",
  woocommerce: "In WooCommerce, import it under Products, and let it update existing products.",
  google: "In Merchant Center, add it as a supplemental source.",
};
const STATES = {
  standing: ["live", "Stands"],
  live: ["good", "In my shop"],
  overtaken: ["plain", "Shop has another price"],
  outdated: ["warn", "Outdated"],
  replaced: ["plain", "Replaced"],
  withdrawn: ["plain", "Withdrawn"],
};
const KINDS = { accepted: "Accepted", exported: "Accepted", changed: "Own price", pinned: "Pinned" };
const SHOWN_IDS = 20;
const SHOWN_DECISIONS = 20;

function heldBack({ reason, ids }) {
  const more = ids.length > SHOWN_IDS && ` and ${number(ids.length - SHOWN_IDS)} more`;
  const named = ids.slice(0, SHOWN_IDS).map((id, n) => [n > 0 && ", ", isolated(id)]);
  return notice("warn", [
    h("strong", null, `${count(ids.length, "price")} held back: `),
    `${reason}.`,
    h("small", null, named, more),
  ]);
}

function drawSummary({ prices, rows, held, notes }) {
  const variants = rows > prices && ` Its ${number(rows)} rows include the other variants of these products.`;
  const has = [h("strong", null, `The file has ${count(prices, "new price")}.`), variants];
  const lacks = ["No new price is ready for the file. ", h("a", { href: "#/suggestions" }, "See the suggestions")];
  return [h("p", null, prices > 0 ? has : lacks), held.map(heldBack), notes.map((note) => notice("info", note))];
}

function drawRefusal(error) {
  const lacksExport = error.code === "no-export";
  if (!(error instanceof Refusal)) throw error;
  const load = lacksExport && onlyFor("editor", h("a.button", { href: "#/catalogue" }, "Load it"));
  return notice("warn", error.message, load);
}

function decisionRow({ id, name, decision }) {
  const { number: product, price, old_price: oldPrice, currency, state, written_at: writtenAt } = decision;
  const [tone, words] = STATES[state];
  return [
    myProductCell({ number: product, id, name }),
    money({ price: oldPrice, currency }),
    h("strong", null, money({ price, currency })),
    [KINDS[decision.kind], h("small", null, isolated(decision.decided_by), ", ", when(decision.decided_at))],
    [badge(tone, words), writtenAt && h("small", null, "in a file ", when(writtenAt))],
  ];
}

async function drawRecord() {
  const { items } = await api.get("/price-decisions", { limit: SHOWN_DECISIONS });
  const headings = ["Latest decisions", "#Old price", "#New price", "Decision", "State"];
  return items.length > 0 && h("div.card.flush.named", null, table(headings, items.map(decisionRow)));
}

async function build() {
  const { items: platforms } = await api.get("/import-files");
  const platform = choice("My shop", Object.entries(PLATFORMS));
  platform.value = platforms.find((each) => each.has_export)?.platform ?? "google";
  const overwrite = checkbox("Change the products that are on sale, too", {});
  const summary = h("div.file-summary", { "aria-live": "polite" });
  const record = h("div.following");
  const options = () => ({ overwrite_sales: overwrite.control.checked });
  let asked = 0;

  async function download() {
    const chosen = platform.value;
    const file = await api.post(`/import-files/${chosen}`, options());
    const hasPrices = file.summary.prices > 0;
    if (hasPrices) saveFile(new Blob([file.content]), file.name);
    const next = `${file.name} is saved. ${NEXT_STEPS[chosen]} Then load your catalogue again.`;
    fill(summary, drawSummary(file.summary), hasPrices && notice("good", next));
    fill(record, await drawRecord());
  }
  const button = actionButton("button.primary", "Download the file", download);

  async function refresh() {
    const mine = ++asked;
    button.disabled = true;
    const answer = await api.get(`/import-files/${platform.value}`, options()).catch((error) => error);
    if (mine !== asked) return;
    fill(summary, answer instanceof Error ? drawRefusal(answer) : drawSummary(answer));
    button.disabled = !answer.prices;
  }
  platform.addEventListener("input", refresh);
  overwrite.addEventListener("input", refresh);

  fill(record, await drawRecord());
  await refresh();
  const caution = h("small", null, "No live shop has imported such a file yet. Try it with one product first.");
  const chooser = h("div.options", null, labelled("My shop", platform));
  const file = card(null, chooser, overwrite, summary, onlyFor("editor", h("div.buttons.left", null, button), caution));
  return {
    elements: [file, record],
    actions: h("a.button", { href: "#/suggestions" }, "Back to the suggestions"),
    refresh,
  };
}

export const importFileScreen = pricesScreen("File for my shop", build, {
  lead: "Every accepted, changed or pinned price that your shop does not have yet. Open suggestions are left out.",
  work: SUGGESTING,
});
