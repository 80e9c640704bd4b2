// What the screens of "My prices" share: their tabs, and news of the matching that runs behind them.

import { api } from "../api.js";
import { live, number } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { badge, empty } from "../widgets.js";

const TABS = { position: "Position", review: "Review", catalogue: "Catalogue", terms: "Terms", alerts: "Alerts" };

function heading(current, { to_review: waiting, is_updating: isUpdating, fault }, title) {
  const tab = ([name, text]) =>
    h(
      "a",
      { href: `#/${name}`, "aria-current": name === current && "page", "data-key": name },
      text,
      name === "review" && waiting > 0 && badge("live", number(waiting)),
    );
  return [
    h("div.section-head", null, title, h("nav", { "aria-label": "My prices" }, Object.entries(TABS).map(tab))),
    isUpdating &&
      h(
        "div.notice.info.updating",
        { "aria-live": "polite" },
        "Matching what is new. The figures follow when it has finished.",
      ),
    fault && h("div.notice.bad", { role: "alert" }, fault),
  ];
}

const noCatalogue = () =>
  h(
    "div.card",
    null,
    empty(
      "See where your prices stand",
      "Load your own products, and ZedBot finds them in your competitors' shops.",
      h("br"),
      h("a.button.primary", { href: "#/catalogue" }, "Load your catalogue"),
    ),
  );

/**
 * A screen under one of the tabs. `build(parameters, signal, section)` resolves to its `elements`, and to a `refresh`
 * for when matching has finished. `section.recount()` renews the tabs, and starts no matching.
 */
export const pricesScreen =
  (tab, build, { needsCatalogue = true, hasOwnTitle = false } = {}) =>
  async (parameters, signal) => {
    let [status, content] = [null, null];
    function draw(latest) {
      if (status?.is_updating && !latest.is_updating) Promise.resolve(content).then((built) => built?.refresh?.());
      status = latest;
      return heading(tab, status, h(hasOwnTitle ? "p.title" : "h1", null, "My prices"));
    }
    const load = ({ update, ...options } = { update: true }) => api.get("/matching", { refresh: update }, options);
    const head = await live(signal, load, draw, ({ is_updating: isUpdating }) => isUpdating);
    const section = { source: status.source, recount: () => head.refresh({ quietly: true }) };
    content = status.source || !needsCatalogue ? build(parameters, signal, section) : { elements: noCatalogue() };
    return h("div.page", null, head.element, (await content).elements);
  };
