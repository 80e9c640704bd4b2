// Settle a layout whose price is in doubt: one of its pages shows, and a click on the right amount saves a rule.

import { api, ask, session } from "../api.js";
import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { actionButton, card, empty, isolated, outLink } from "../widgets.js";
import { Frame } from "./frame.js";
import { draw } from "./overlay.js";

const RIVAL_HUE = 30;

const shopLink = (layout, text) => h("a", { href: `#/shop?id=${layout.shop_id}` }, text);
const addressOf = ({ shop_id: shop, layout }, url) => `#/settle?${new URLSearchParams({ shop, layout, url })}`;

const heading = (layout) => [
  h("h1", null, "Which is the price?"),
  h(
    "p.muted",
    null,
    `${count(layout.count, "product")} of `,
    shopLink(layout, layout.shop),
    ` with this layout ${layout.count === 1 ? "has" : "have"} no price: ${layout.reason}.`,
  ),
];

/** A viewer sees what is in doubt, and nothing to press. */
function viewersScreen(layout) {
  const item = ({ name, page_url: url, doubt }) =>
    h("li", null, outLink(url, isolated(name)), `: ${doubt.amounts.join(" or ")}`);
  const samples = card("Some of its pages", h("ul.samples", null, layout.samples.map(item)));
  return h("div.page", null, h("div", null, heading(layout)), samples, h("p", null, "An editor can settle it."));
}

/** The shop's page with its rival amounts outlined. `onchoose` gets the one that is clicked. */
function rivalsView({ page, rivals }, onchoose, signal) {
  const overlay = h("div.overlay", { "aria-hidden": "true" });
  const element = h("div.viewport", null, overlay);
  let frame = null;
  let lit = null;

  function redraw() {
    const mark = ({ amount, node }) => ({ numbers: [node], path: amount, kind: "rival", hue: RIVAL_HUE });
    if (frame?.document) draw(overlay, frame, rivals.map(mark), lit?.amount);
  }

  function light(rival, scroll) {
    lit = rival;
    const node = frame.nodes.get(rival?.node);
    if (scroll && node) frame.reveal(node);
    redraw();
  }

  /** One amount's element may hold another's, so the innermost counts. */
  function rivalAt({ target }) {
    const around = rivals.filter(({ node }) => frame.nodes.get(node)?.contains(target));
    const innermost = Math.max(...around.map(({ node }) => node));
    const found = around.filter(({ node }) => node === innermost);
    return found.length === 1 ? found[0] : null;
  }

  async function show() {
    frame = new Frame(page, false);
    element.prepend(frame.element);
    await frame.ready;
    if (!frame.document) return;
    const on = (type, listener) => frame.document.addEventListener(type, listener, true);
    on("mousemove", (event) => light(rivalAt(event)));
    on("click", (event) => onchoose(rivalAt(event)));
    on("scroll", redraw);
    on("load", redraw);
    redraw();
    await frame.styled();
    const first = frame.nodes.get(rivals[0]?.node);
    if (first) frame.reveal(first);
    redraw();
  }

  const observer = new ResizeObserver(redraw);
  observer.observe(element);
  signal.addEventListener("abort", () => observer.disconnect());
  show();
  return { element, light };
}

function settledNotice(layout, settlement) {
  const nameOf = (url) => layout.samples.find((sample) => sample.page_url === url)?.name ?? url;
  const item = ([url, price]) => h("li", null, outLink(url, isolated(nameOf(url))), ": ", h("strong", null, price));
  return [
    h("h1", null, "Settled"),
    h("p", null, `The next crawl reads the price of ${count(settlement.count, "product")} in this place, as here:`),
    h("ul.samples", null, Object.entries(settlement.prices).map(item)),
    h("small", null, `The rule is in ${settlement.path}.`),
    settlement.old_copy && h("small", null, `The wrapper as it was is kept as ${settlement.old_copy}.`),
    h("p", null, shopLink(layout, `Go to ${layout.shop}`)),
  ];
}

export async function settleScreen(parameters, signal) {
  const { items } = await api.get("/doubts/layouts");
  const isWanted = (each) =>
    String(each.shop_id) === parameters.get("shop") && each.layout === parameters.get("layout");
  const layout = items.find(isWanted);
  if (!layout) return empty("This layout is not in doubt", h("a", { href: "#/shops" }, "Go to Shops"));
  if (!session.may("editor")) return viewersScreen(layout);

  const url = parameters.get("url") ?? layout.samples[0].page_url;
  const place = { shop_id: layout.shop_id, layout: layout.layout, url };
  const others = layout.samples.filter((sample) => sample.page_url !== url);
  const otherPages = others.length > 0 && [
    h("h2", null, "Or look at another page"),
    h(
      "ul.samples",
      null,
      others.map(({ name, page_url }) => h("li", null, h("a", { href: addressOf(layout, page_url) }, isolated(name)))),
    ),
  ];
  let opened;
  try {
    opened = await ask("open_doubt", place);
  } catch (error) {
    return h("div.page", null, h("div", null, heading(layout)), h("p.error", null, error.message), otherPages);
  }

  const status = h("p", { role: "status" });
  const panel = h("section.panel.advice", { "aria-label": "The amounts", tabindex: "0" });
  let isOpen = true;

  async function choose(rival) {
    if (!isOpen) return;
    if (!rival) return fill(status, "Click one of the outlined amounts, or its button here.");
    isOpen = false;
    fill(status, `Trying ${rival.amount} on the layout's other pages…`);
    try {
      fill(panel, settledNotice(layout, await api.post("/doubts/layouts/settle", { ...place, amount: rival.amount })));
      panel.focus();
    } catch (error) {
      isOpen = true;
      fill(status, h("span.error", null, error.message));
    }
  }

  const view = rivalsView(opened, choose, signal);
  function item(rival) {
    const light = () => view.light(rival, true);
    return h(
      "li",
      { onmouseenter: light, onfocusin: light },
      actionButton("button", `It is ${rival.amount}`, () => choose(rival)),
      h("small", null, isolated(rival.text)),
    );
  }
  fill(
    panel,
    heading(layout),
    h("p", null, "Click the amount that a shopper pays. That settles every page of this layout."),
    h("ul.rivals", null, opened.rivals.map(item)),
    status,
    otherPages,
  );
  return h("div.pointing.settling", null, view.element, panel);
}
