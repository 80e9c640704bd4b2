// What the screens that rest on matching share: they wait for a catalogue, and follow the matching behind them.

import { api } from "../api.js";
import { live } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { recount } from "../shell/waiting.js";
import { empty, onlyFor, pageHead } from "../widgets.js";

/**
 * What a screen waits for. `load(isFirst, options)` resolves to the catalogue's `source`, `is_updating` and a `fault`.
 * The first call starts the work, if anything is new.
 */
export const MATCHING = {
  words: "Matching what is new. The figures follow when it has finished.",
  load: (isFirst, options) => api.get("/matching", { refresh: isFirst }, options),
};

export const SUGGESTING = {
  words: "Working out the suggestions. They follow when it has finished.",
  async load(isFirst, options) {
    const { source } = await api.get("/matching", {}, options);
    if (!source) return { source };
    let state = await api.get("/suggestions/state", {}, options);
    // Old suggestions cannot be accepted together, so they are renewed also while the screen is open.
    const isDue = !state.is_current && !state.is_updating && (isFirst || !state.problem);
    if (isDue) state = await api.get("/suggestions/state", { refresh: true }, options);
    return { source, is_updating: state.is_updating, fault: state.problem?.cause };
  },
};

export const news = ({ is_updating: isUpdating, fault }, words) => [
  isUpdating && h("div.notice.info.updating", { "aria-live": "polite" }, words),
  fault && h("div.notice.bad", { role: "alert" }, fault),
];

const noCatalogue = () =>
  h(
    "div.card",
    null,
    empty(
      "See where your prices stand",
      "Once your own products are loaded, ZedBot finds them in your competitors' shops.",
      onlyFor("editor", h("br"), h("a.button.primary", { href: "#/catalogue" }, "Load your catalogue")),
    ),
  );

/**
 * `build(parameters, signal, section)` resolves to the screen's `elements`, to the `actions` beside its title, and to a
 * `refresh` for when matching has finished. One with no `title` brings its own heading.
 * `section.recount()` renews the tabs' counts, and starts no matching.
 */
export const pricesScreen =
  (title, build, { needsCatalogue = true, lead = null, work = MATCHING } = {}) =>
  async (parameters, signal) => {
    let status = null;
    let content = null;
    function draw(latest) {
      if (status?.is_updating && !latest.is_updating) {
        Promise.resolve(content).then((built) => built?.refresh?.());
        recount();
      }
      status = latest;
      return news(status, work.words);
    }
    const load = (options) => work.load(status === null, options);
    const matching = await live(signal, load, draw, ({ is_updating: isUpdating }) => isUpdating);
    const section = { source: status.source, recount };
    content = status.source || !needsCatalogue ? build(parameters, signal, section) : { elements: noCatalogue() };
    const { elements, actions } = await content;
    return h("div.page", null, title && pageHead(title, lead, actions), matching.element, elements);
  };
