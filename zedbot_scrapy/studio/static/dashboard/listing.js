// A list that the server filters and pages. Its filters and its page live in the address, for Back and reload.

import { api, download } from "../api.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { actionButton, iconButton } from "../widgets.js";
import { number } from "./parts.js";

const TYPING_MILLISECONDS = 200;
const PAGE_SIZE = 50;

/**
 * `controls` are inputs and selects, by the name that they have in the address and in the request.
 * `defaults` are further parameters, and values for the controls that are empty.
 * The answer from `path` has `total` and `page`, and `draw` turns it into the list.
 * `workbook` names the path and the file in which all the pages can be downloaded.
 */
export async function listing({ screen, path, controls, draw, defaults = {}, workbook = null }, parameters, signal) {
  const [results, pager] = [h("div.card.flush"), h("div.pager")];
  const filters = () =>
    Object.fromEntries(
      Object.entries(controls)
        .map(([name, { value }]) => [name, value])
        .filter(([, value]) => value),
    );
  let [asked, typing, current] = [0, null, 0];

  function remember(page, isNewEntry) {
    const address = `#/${screen}?${new URLSearchParams({ ...filters(), ...(page ? { page } : {}) })}`.replace(
      /\?$/,
      "",
    );
    if (isNewEntry) history.pushState(null, "", address);
    else history.replaceState(history.state, "", address);
  }

  function showPager({ page, total }) {
    const [first, last] = [page * PAGE_SIZE + 1, Math.min((page + 1) * PAGE_SIZE, total)];
    const turn = (name, text, to, isOpen) =>
      iconButton(name, text, () => isOpen && load(to, true), { "aria-disabled": String(!isOpen) });
    fill(
      pager,
      h("span.muted", { role: "status" }, total ? `${number(first)}–${number(last)} of ${number(total)}` : "None"),
      turn("back", "Previous page", page - 1, page > 0),
      turn("next", "Next page", page + 1, last < total),
    );
  }

  async function load(page, isNewEntry = false) {
    const mine = ++asked;
    const answer = await api.get(path, { ...defaults, ...filters(), page, limit: PAGE_SIZE });
    if (mine !== asked || signal.aborted) return;
    current = answer.page;
    remember(current, isNewEntry);
    showPager(answer);
    fill(results, draw(answer));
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
  await load(Number(parameters.get("page")?.match(/^\d{1,9}$/) ?? 0));
  const save =
    workbook &&
    actionButton("button", h("span.worded", null, icon("download"), "XLSX"), () =>
      download(workbook.path, filters(), workbook.fileName),
    );
  return {
    elements: [h("div.filters", null, Object.values(controls), save, pager), results],
    refresh: () => load(current),
  };
}
