// The top bar's entries and a section's tabs. Both hold only what the user may open.

import { api, session } from "../api.js";
import { fill, h } from "../dom.js";
import { badge } from "../widgets.js";
import { ROUTES } from "./routes.js";

let waiting = {};

/** @param {import("./routes.js").Route} route */
export function mayOpen({ role, needsAccount }) {
  if (needsAccount && !session.user?.has_account) return false;
  return session.may(role ?? "viewer");
}

/** The names of the routes that have a tab, by their section. */
function sections() {
  const names = Object.keys(ROUTES).filter((name) => ROUTES[name].tab && mayOpen(ROUTES[name]));
  return Map.groupBy(names, (name) => ROUTES[name].section);
}

export const sectionLink = (section) => h("a", { href: `/#/${sections().get(section)[0]}` }, `Go to ${section}`);

export function showEntries(current) {
  const entry = ([section, [first]]) =>
    h("a", { href: `/#/${first}`, "aria-current": section === ROUTES[current]?.section && "true" }, section);
  fill(document.getElementById("entries"), [...sections()].map(entry));
}

function drawCounts() {
  for (const holder of document.querySelectorAll(".section-tabs [data-counts]")) {
    const figures = ROUTES[holder.getAttribute("data-counts")].counts.map((name) => waiting[name] ?? 0);
    const sum = figures.reduce((total, figure) => total + figure);
    fill(holder, sum > 0 && badge("live", sum.toLocaleString("en")));
  }
}

/** A count that cannot be had is left as it was: the screen itself tells of a server that does not answer. */
export async function showCounts() {
  if (!document.querySelector(".section-tabs [data-counts]")) return;
  drawCounts();
  waiting = await api.get("/today/waiting", {}, { quietly: true }).catch(() => waiting);
  drawCounts();
}

/** The tabs above a screen, or null if it has none. */
export function tabsOf(current) {
  const route = ROUTES[current];
  const marked = route.tab ? current : route.under;
  const names = sections().get(route.section);
  if (!marked || names.length < 2) return null;
  const tab = (name) =>
    h(
      "a",
      { href: `#/${name}`, "aria-current": name === marked && "page" },
      ROUTES[name].tab,
      ROUTES[name].counts && h("span", { "data-counts": name }),
    );
  return h("nav.section-tabs", { "aria-label": route.section }, h("div", null, names.map(tab)));
}
