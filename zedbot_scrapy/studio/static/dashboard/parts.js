// What the dashboard's screens share.

import { fill, h } from "../dom.js";
import { ago, label, moment } from "../format.js";
import { badge, isolated } from "../widgets.js";

const TONES = {
  healthy: "good",
  degraded: "warn",
  late: "warn",
  broken: "bad",
  unreachable: "bad",
  blocked: "bad",
  failed: "bad",
  interrupted: "bad",
  running: "live",
};
const STATE_WORDS = { running: "Crawling", paused: "Unfinished", abandoned: "Unfinished" };
const BUSY_MILLISECONDS = 1000;
const IDLE_MILLISECONDS = 10000;

/** A verdict, or the state of a run that has none. */
export const stateBadge = (state) => badge(TONES[state] ?? "plain", STATE_WORDS[state] ?? label(state));
export const when = (time) => h("time", { title: moment(time) }, ago(time));
export const number = (value) => value.toLocaleString("en");
export const stock = (availability) =>
  availability && badge(availability === "InStock" ? "good" : "plain", label(availability));
export const tiles = (...entries) =>
  h(
    "dl.tiles",
    null,
    entries.map(([name, value]) => h("div.card", null, h("dt", null, name), h("dd", null, value))),
  );
export const productLink = (id, name) => h("a.strong", { href: `#/product?id=${id}` }, isolated(name || "Unnamed"));

/** Several shops may share a wrapper's name, so the host leads. */
export const shopName = (name, host) => (name === host ? host : `${host} (${name})`);

export const shopTitle = (shop) => shop.settings.title ?? shopName(shop.name, shop.host || shop.name);

/** The number of a shop, a product or a run in an address. */
export function idOf(text, noun) {
  if (!/^\d{1,9}$/.test(text ?? "")) throw new Error(`There is no such ${noun}.`);
  return Number(text);
}

/** `options` are pairs of a value and its words. */
export const choice = (name, options) =>
  h(
    "select",
    { "aria-label": name },
    options.map(([value, text]) => h("option", { value: String(value) }, text)),
  );

export const searchInput = (name, attributes) =>
  h("input", {
    type: "search",
    placeholder: "Name, brand or code",
    "aria-label": name,
    dir: "auto",
    maxlength: 500,
    ...attributes,
  });

export const shopChoice = (shops) =>
  choice("Shop", [["", "All shops"], ...shops.map((shop) => [shop.id, shopTitle(shop)])]);

/**
 * An element that follows the server until `signal` aborts: closely while `isBusy(answer)`, and otherwise now and then.
 * `load` takes the options of `api.get`. The element is drawn again only when the answer differs.
 */
export async function live(signal, load, draw, isBusy = (_answer) => false) {
  const element = h("div.following");
  let answer = null;
  let timer = null;

  async function refresh(options) {
    clearTimeout(timer);
    try {
      const latest = await load(options);
      if (JSON.stringify(latest) !== JSON.stringify(answer)) fill(element, draw(latest));
      answer = latest;
    } finally {
      clearTimeout(timer);
      if (answer && !signal.aborted) timer = setTimeout(poll, isBusy(answer) ? BUSY_MILLISECONDS : IDLE_MILLISECONDS);
    }
  }

  const stale = h("div.notice.bad", { role: "alert" });
  const poll = () =>
    refresh({ quietly: true }).then(
      () => stale.remove(),
      (error) => element.prepend(fill(stale, `This is out of date. ${error.message}`)),
    );
  signal.addEventListener("abort", () => clearTimeout(timer));
  await refresh();
  return { element, refresh };
}
