// A list that the server filters and pages. Its filters and its page live in the address, for Back and reload.

import { api, download } from "../api.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { actionButton, iconButton } from "../widgets.js";
import { number } from "./parts.js";

const TYPING_MILLISECONDS = 200;
const PAGE_SIZE = 50;

/** The controls that stay out of sight until they are wanted, or one of them is set. */
function foldedRow(controls) {
  const row = h("div.filters.folded", { hidden: !controls.some(({ value }) => value) }, controls);
  function onclick() {
    row.hidden = !row.hidden;
    toggle.ariaExpanded = String(!row.hidden);
  }
  const toggle = h("button", { "aria-expanded": String(!row.hidden), onclick }, icon("options"), "Filters");
  return { toggle, row };
}

/**
 * `controls` are inputs and selects, by the name that they have in the address and in the request. So are the `folded`
 * ones, which a button shows. `defaults` are further parameters, and values for the controls that are empty.
 * The answer from `path` has `total` and `page`, and `draw(answer, filters)` turns it into the list. With `byCursor` it
 * has `next` instead of `page`, and a reload starts at the first page.
 * `workbook` names the path and the file in which all the pages can be downloaded, and may have `defaults` of its own.
 */
export async function listing(options, parameters, signal) {
  const { screen, path, draw, folded = {}, defaults = {}, workbook = null, byCursor = false } = options;
  const controls = { ...options.controls, ...folded };
  const results = h("div.card.flush");
  const pager = h("div.pager");
  const cursors = [null];
  let asked = 0;
  let typing = null;
  let current = 0;

  function filters() {
    const values = Object.entries(controls).map(([name, { value }]) => [name, value]);
    return Object.fromEntries(values.filter(([, value]) => value));
  }

  function remember(page, isNewEntry) {
    const query = new URLSearchParams(filters());
    if (page && !byCursor) query.set("page", page);
    const address = query.size ? `#/${screen}?${query}` : `#/${screen}`;
    if (isNewEntry && address !== location.hash) history.pushState(null, "", address);
    else history.replaceState(history.state, "", address);
  }

  function showPager(page, { items, total, next }) {
    const first = page * PAGE_SIZE + 1;
    const last = byCursor ? first + items.length - 1 : Math.min((page + 1) * PAGE_SIZE, total);
    const range = `${number(first)}–${number(last)}${total ? ` of ${number(total)}` : ""}`;
    const turn = (name, text, to, isOpen) =>
      iconButton(name, text, () => isOpen && load(to, true), { "aria-disabled": String(!isOpen) });
    fill(
      pager,
      h("span.muted", { role: "status" }, last < first ? "None" : range),
      turn("back", "Previous page", page - 1, page > 0),
      turn("next", "Next page", page + 1, byCursor ? next != null : last < total),
    );
  }

  async function load(page, isNewEntry = false) {
    const mine = ++asked;
    const chosen = filters();
    const place = byCursor ? { cursor: cursors[page] } : { page };
    const answer = await api.get(path, { ...defaults, ...chosen, ...place, limit: PAGE_SIZE });
    if (mine !== asked || signal.aborted) return;
    if (byCursor && page > 0 && !answer.items.length) return load(page - 1);
    current = byCursor ? page : answer.page;
    cursors[current + 1] = answer.next;
    remember(current, isNewEntry);
    showPager(current, answer);
    fill(results, draw(answer, chosen));
  }

  for (const [name, control] of Object.entries(controls)) {
    const given = parameters.get(name);
    if (given) control.value = given;
    if (control.selectedIndex < 0)
      throw new Error(`This address asks for “${given}” as ${control.ariaLabel.toLowerCase()}, and there is none.`);
    control.addEventListener("input", () => {
      clearTimeout(typing);
      if (control.matches("select")) return load(0, true);
      typing = setTimeout(load, TYPING_MILLISECONDS, 0);
    });
  }
  await load(byCursor ? 0 : Number(parameters.get("page")?.match(/^\d{1,9}$/) ?? 0));
  const save =
    workbook &&
    actionButton("button", h("span.worded", null, icon("download"), "XLSX"), () =>
      download(workbook.path, { ...workbook.defaults, ...filters() }, workbook.fileName),
    );
  const more = Object.keys(folded).length > 0 ? foldedRow(Object.values(folded)) : null;
  return {
    elements: [h("div.filters", null, Object.values(options.controls), more?.toggle, save, pager), more?.row, results],
    refresh: () => load(current),
  };
}
