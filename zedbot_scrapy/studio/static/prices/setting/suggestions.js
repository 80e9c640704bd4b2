// Prices to set: the suggestions with their reasons, and the decisions on them.

import { api } from "../../api.js";
import { listing } from "../../dashboard/listing.js";
import { choice, number, searchInput } from "../../dashboard/parts.js";
import { fill, h } from "../../dom.js";
import { count } from "../../format.js";
import { dialog, empty, onlyFor, toast } from "../../widgets.js";
import { countTiles } from "../count-tiles.js";
import { catalogueControls } from "../filters.js";
import { decidingTable } from "../parts.js";
import { pricesScreen, SUGGESTING } from "../section.js";
import { decisionButtons } from "./decisions.js";
import { suggestionCells, suggestionHeadings } from "./suggestion-row.js";

const STATUSES = { open: "To decide", accepted: "Accepted", written: "In a file", pinned: "Pinned", none: "No change" };
const DIRECTIONS = { "": "Cuts and rises", cut: "Cuts", rise: "Rises" };
const ORDERS = { "": "Largest change first", name: "By name" };
const NOTHING = {
  open: ["Nothing to decide", "New suggestions come when a competitor moves, or you change a rule."],
  accepted: ["No accepted price waits", "Those that you accept or change stay here until you make the file."],
  written: ["No price is on its way", "A price stays here from the file until your catalogue shows it."],
  pinned: ["No price is pinned", "Pin a price to keep every rule away from it."],
  none: ["There are none", "These are the products for which no rule suggests another price."],
};

const noRules = () =>
  h(
    "div.card",
    null,
    empty(
      "Say how you want to be priced",
      "A rule such as “1% under the cheapest, with a margin of at least 15%” suggests a price for each product. ",
      "Nothing changes in your shop until you import a file.",
      onlyFor("editor", h("br"), h("a.button.primary", { href: "#/rule" }, "Add the first rule")),
    ),
  );

/** The filters and the version are those of the list on the screen, so that nothing is accepted unseen. */
function askToAcceptAll({ total, version }, filters, refresh) {
  const { brand, category, tag, ...others } = filters;
  const lists = { brand: brand ? [brand] : [], category: category ? [category] : [], tag: tag ? [tag] : [] };
  async function accept() {
    const { prices, left_out_races: races } = await api.post("/suggestions/accept", { ...others, ...lists, version });
    const leftOut = races > 0 ? ` Left to you: ${count(races, "cut")} towards a rival that seems to follow you.` : "";
    toast(`Accepted ${count(prices, "price")}.${leftOut}`);
    await refresh();
  }
  const note = "These are all that pass your filters, on every page. Your shop gets them when you import the file.";
  dialog(`Accept ${count(total, "suggestion")}?`, "Accept", accept, h("p", null, note));
}

async function build(parameters, signal, section) {
  const [choices, { items: rules }] = await Promise.all([api.get("/positions/filters"), api.get("/pricing-rules")]);
  const statuses = countTiles("Status", STATUSES, "open");
  const controls = {
    text: searchInput("Search my products"),
    direction: choice("Direction", Object.entries(DIRECTIONS)),
    status: statuses.control,
  };
  const folded = {
    rule: choice("Rule", [["", "All rules"], ...rules.map(({ id, place, aim }) => [id, `Rule ${place}: ${aim}`])]),
    ...catalogueControls(choices),
    order: choice("Order", Object.entries(ORDERS)),
  };
  const actions = h("div.buttons");
  const refresh = () => Promise.all([list.refresh(), section.recount()]);
  let hasAnything = rules.length > 0;

  function showActions(answer, filters) {
    const canAcceptAll = (filters.status ?? "open") === "open" && answer.total > 0;
    const acceptAll = () => askToAcceptAll(answer, filters, refresh);
    const isFileNext = answer.statuses.accepted > 0 && !canAcceptAll;
    fill(
      actions,
      h("a.button", { href: "#/rules" }, "Rules"),
      h(isFileNext ? "a.button.primary" : "a.button", { href: "#/import-file" }, "File for my shop"),
      canAcceptAll &&
        onlyFor(
          "editor",
          h("button.primary", { "data-key": "all", onclick: acceptAll }, `Accept all ${number(answer.total)}…`),
        ),
    );
  }

  function draw(answer, filters) {
    const { accepted, written, pinned } = answer.statuses;
    hasAnything ||= accepted + written + pinned > 0;
    statuses.show(answer.statuses);
    showActions(answer, filters);
    if (!answer.items.length) return nothing(answer, filters);
    const buttons = (suggestion) => decisionButtons(suggestion, refresh);
    return h(
      "div.suggestions",
      null,
      decidingTable(suggestionHeadings(answer.items), answer.items, suggestionCells, buttons),
    );
  }

  const defaults = { status: "open" };
  const workbook = { path: "/suggestions/workbook", fileName: "prices.xlsx", defaults };
  const options = { screen: "suggestions", path: "/suggestions", controls, folded, draw, defaults, workbook };
  const list = await listing(options, parameters, signal);
  if (!hasAnything) return { elements: noRules() };
  return { elements: [statuses.element, list.elements], actions, refresh: list.refresh };
}

function nothing({ version }, { status = "open", order, ...limits }) {
  if (version === null) return empty("No suggestions yet", "They appear here as soon as they are worked out.");
  if (Object.keys(limits).length > 0) return empty("No products", "None of yours passes these filters.");
  const [title, advice] = NOTHING[status];
  return empty(title, advice);
}

export const suggestionsScreen = pricesScreen("Prices to set", build, {
  lead: "What your rules suggest. Decide, then take the file to your shop.",
  work: SUGGESTING,
});
