// Review matches by keyboard: my product beside the candidate, the likeliest first.

import { api } from "../api.js";
import { choice, number } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { count, money, percent } from "../format.js";
import { badge, empty, isolated, outLink, table } from "../widgets.js";
import { decide, picture } from "./parts.js";
import { pricesScreen } from "./section.js";

const QUEUES = { review: "To review", sure: "Sure", confirmed: "Confirmed", rejected: "Rejected" };
/** The pair under review, and a look at those that follow. */
const AT_ONCE = 5;
const DECISIONS = { confirmed: true, rejected: false };
const FACTS = { brand: "Brand", sku: "SKU", gtin: "GTIN", mpn: "MPN" };

const marked = (name, words) =>
  isolated(name.split(/(\s+)/).map((word) => (words.includes(word) ? h("mark", null, word) : word)));

const side = (owner, article, words, facts) =>
  h(
    "section.side",
    { "aria-label": owner },
    picture(article),
    h(
      "div",
      null,
      h("small", null, owner, article.url && [" · ", outLink(article.url, "Open")]),
      h("h2", null, marked(article.name, words)),
      h("p.asking", null, money(article) || "No price"),
      h(
        "dl.record",
        null,
        facts.map(([name, text]) => [h("dt", null, text), h("dd", null, isolated(article[name] ?? "–"))]),
      ),
      article.description && h("small.description", null, isolated(article.description)),
    ),
  );

/** A variant's name, from the word on at which it parts from another's. */
function ending(name, other) {
  const [words, others] = [name.split(" "), other.split(" ")];
  return words
    .slice(
      Math.max(
        words.findIndex((word, n) => word !== others[n]),
        0,
      ),
    )
    .join(" ");
}

function pair({ mine, theirs, shop, differing, confidence, reason, alike }) {
  const facts = Object.entries(FACTS).filter(([name]) => mine[name] || theirs[name]);
  return [
    h(
      "div.sides",
      null,
      side(`Mine, ${mine.id}`, { ...mine, sku: mine.id }, differing[0], facts),
      side(shop, theirs, differing[1], facts),
    ),
    h("p.reason", null, confidence > 0 && badge("live", `${percent(confidence)} likely`), " ", reason),
    alike?.length > 0 &&
      h(
        "p.alike",
        null,
        "Also waiting, on that page at that price: ",
        alike.map(({ theirs: { name } }, n) => [n > 0 && ", ", isolated(ending(name, theirs.name))]),
      ),
  ];
}

const upcomingRow = ({ mine, theirs, shop, differing, confidence }) => [
  marked(mine.name, differing[0]),
  marked(theirs.name, differing[1]),
  shop,
  percent(confidence),
];

export const reviewScreen = pricesScreen("Review", async (parameters, signal, section) => {
  const queue = choice("Matches", Object.entries(QUEUES));
  queue.value = Object.hasOwn(QUEUES, parameters.get("status")) ? parameters.get("status") : "review";
  queue.addEventListener("input", () => location.assign(`#/review?status=${queue.value}`));
  const [view, upcoming, commands, progress] = [
    h("div.pairing"),
    h("div.card.flush"),
    h("div.buttons.commands"),
    h("span.muted", { role: "status" }),
  ];
  const last = h("span.muted.last", { "aria-live": "polite" });
  /** `place` counts the pairs that were skipped. `done` holds what Undo can take back, the latest last. */
  let [shown, place, isBusy] = [null, 0, false];
  const done = [];

  /** `restored` is a pair that comes back through Undo, wherever it now stands in the queue. */
  async function load(restored) {
    const {
      items: matches,
      total,
      alike,
    } = await api.get("/matches", { status: queue.value, skip: place, limit: AT_ONCE });
    if (matches.length > 0) matches[0].alike = alike;
    const others = matches.filter(
      ({ my_product_id: id, offer }) => id !== restored?.my_product_id || offer !== restored?.offer,
    );
    shown = restored ?? others.shift();
    fill(view, shown ? pair(shown) : finished(total));
    fill(progress, shown && `${number(Math.min(place + 1, total))} of ${number(total)}`);
    fill(upcoming, table(["Next: mine", "Theirs", "Shop", "#Likely"], others.map(upcomingRow))).hidden = !others.length;
    fill(
      last,
      done.length > 0 && [
        done.at(-1).verb,
        done.at(-1).offers.length > 1 && ` ${done.at(-1).offers.length} variants`,
        ": ",
        isolated(done.at(-1).match.theirs.name),
      ],
    );
    fill(commands, ACTIONS.filter(({ isRare, isOpen }) => !isRare || isOpen()).map(button));
  }

  function startOver() {
    place = 0;
    return load();
  }

  function finished(total) {
    if (total)
      return empty(
        `You skipped ${count(total, "pair")}`,
        h("button.link", { onclick: startOver }, "Go through them again"),
      );
    return empty(
      queue.value === "review" ? "Nothing waits for review" : "There are none",
      h("a", { href: "#/position" }, "See your position"),
    );
  }

  async function answer(isMatch, others = []) {
    const step = {
      match: shown,
      offers: [shown, ...others].map(({ offer }) => offer),
      place,
      verb: { true: "Confirmed", false: "Rejected" }[isMatch] ?? "Skipped",
    };
    step.isDecision = isMatch !== null && isMatch !== DECISIONS[shown.status];
    if (!step.isDecision) place += 1;
    else if (!(await decide(shown.my_product_id, step.offers, isMatch))) return;
    done.push(step);
    await load();
  }

  async function undo() {
    const step = done.at(-1);
    if (step.isDecision) await decide(step.match.my_product_id, step.offers, DECISIONS[step.match.status] ?? null);
    place = done.pop().place;
    await load(step.match);
  }

  const ACTIONS = [
    {
      text: "All the same",
      key: "a",
      selector: "button",
      isOpen: () => shown?.alike?.length,
      isRare: true,
      run: () => answer(true, shown.alike),
    },
    { text: "Undo", key: "z", selector: "button.quiet", isOpen: () => done.length, run: undo },
    { text: "Skip", key: "s", selector: "button", isOpen: () => shown, run: () => answer(null) },
    { text: "Not the same", key: "n", selector: "button", isOpen: () => shown, run: () => answer(false) },
    { text: "Same", key: "y", selector: "button.primary", isOpen: () => shown, run: () => answer(true) },
  ];

  /** A key that is pressed before the next pair shows must not decide that one unseen. */
  async function act({ isOpen, run }) {
    if (isBusy || !isOpen()) return;
    isBusy = true;
    await run().finally(() => (isBusy = false));
    await section.recount();
  }

  const button = (action) =>
    h(
      action.selector,
      {
        "aria-label": action.text,
        "aria-keyshortcuts": action.key,
        "aria-disabled": String(!action.isOpen()),
        "data-key": action.key,
        onclick: () => act(action),
      },
      h("kbd", null, action.key.toUpperCase()),
      action.text,
    );

  function onKey(event) {
    const action = ACTIONS.find(({ key }) => key === event.key.toLowerCase());
    const isModified = event.altKey || ((event.ctrlKey || event.metaKey) && action?.run !== undo);
    if (!action || isModified || event.repeat || event.target.closest("select, dialog")) return;
    event.preventDefault();
    act(action);
  }

  await load();
  addEventListener("keydown", onKey, { signal });
  const elements = [
    h("div.filters", null, queue, h("div.pager", null, progress)),
    h("div.card.review", null, view, h("div.answers", null, last, commands)),
    upcoming,
  ];
  return { elements, refresh: () => act({ isOpen: () => true, run: () => load(shown) }) };
});
