// Review matches by keyboard: my product beside the candidate, the likeliest first.

import { api, session } from "../api.js";
import { choice, number } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { count, percent } from "../format.js";
import { empty, isolated, notice, table } from "../widgets.js";
import { marked, pair } from "./pair.js";
import { decide, REVIEW_VIEWS, viewSwitch } from "./parts.js";
import { pricesScreen } from "./section.js";

const QUEUES = { review: "To review", sure: "Sure", confirmed: "Confirmed", rejected: "Rejected" };
/** The pair under review, and a look at those that follow. */
const AT_ONCE = 5;
const DECISIONS = { confirmed: true, rejected: false };
const VERBS = { true: "Confirmed", false: "Rejected", null: "Skipped" };

const upcomingRow = ({ mine, theirs, shop, differing, confidence }) => [
  marked(mine.name, differing[0]),
  marked(theirs.name, differing[1]),
  shop,
  percent(confidence),
];

const stepLine = ({ verb, offers, match }) => [
  verb,
  offers.length > 1 && ` ${offers.length} variants`,
  ": ",
  isolated(match.theirs.name),
];

export const reviewScreen = pricesScreen("Review", async (parameters, signal, section) => {
  const queue = choice("Matches", Object.entries(QUEUES));
  queue.value = Object.hasOwn(QUEUES, parameters.get("status")) ? parameters.get("status") : "review";
  queue.addEventListener("input", () => location.assign(`#/review?status=${queue.value}`));
  const mayDecide = session.may("editor");
  const group = parameters.get("group");
  const view = h("div.pairing");
  const upcoming = h("div.card.flush");
  const commands = h("div.buttons.commands");
  const progress = h("span.muted", { role: "status" });
  const last = h("span.muted.last", { "aria-live": "polite" });
  /** What Undo can take back, the latest last. */
  const done = [];
  /** The number of pairs that were skipped. */
  let place = 0;
  let shown = null;
  let isBusy = false;

  /** `restored` is a pair that comes back through Undo, wherever it now stands in the queue. */
  async function load(restored) {
    const query = { status: queue.value, group, skip: place, limit: AT_ONCE };
    const { items: matches, total, alike } = await api.get("/matches", query);
    if (matches.length > 0) matches[0].alike = alike;
    const isRestored = ({ my_product_id: id, offer }) => id === restored?.my_product_id && offer === restored?.offer;
    const others = matches.filter((match) => !isRestored(match));
    shown = restored ?? others.shift();
    fill(view, shown ? pair(shown, mayDecide && button(confirmAlike)) : finished(total));
    fill(progress, shown && `${number(Math.min(place + 1, total))} of ${number(total)}`);
    fill(upcoming, table(["Next: mine", "Theirs", "Shop", "#Likely"], others.map(upcomingRow)));
    upcoming.hidden = !others.length;
    fill(last, done.length > 0 && stepLine(done.at(-1)));
    fill(commands, answers.map(button));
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
    if (group) return empty("This group is done", h("a", { href: "#/review-groups" }, "See the other groups"));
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
      verb: VERBS[isMatch],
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

  const isShown = () => Boolean(shown);
  const back = { text: "Undo", key: "z", selector: "button.quiet", isOpen: () => done.length > 0, run: undo };
  const skip = { text: "Skip", key: "s", selector: "button", isOpen: isShown, run: () => answer(null) };
  const reject = { text: "Not the same", key: "n", selector: "button", isOpen: isShown, run: () => answer(false) };
  const confirm = { text: "Same", key: "y", selector: "button.primary", isOpen: isShown, run: () => answer(true) };
  const confirmAlike = {
    text: "All the same",
    key: "a",
    selector: "button",
    isOpen: () => shown?.alike?.length > 0,
    run: () => answer(true, shown.alike),
  };
  /** They are the same for every pair, so that no button ever takes the place of another under a thumb. */
  const answers = mayDecide
    ? [back, skip, reject, confirm]
    : [
        { ...back, text: "Back" },
        { ...skip, text: "Next" },
      ];
  const keyed = mayDecide ? [...answers, confirmAlike] : answers;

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
    const action = keyed.find(({ key }) => key === event.key.toLowerCase());
    const isModified = event.altKey || ((event.ctrlKey || event.metaKey) && action?.run !== undo);
    if (!action || isModified || event.repeat || event.target.closest("select, dialog")) return;
    event.preventDefault();
    act(action);
  }

  await load();
  addEventListener("keydown", onKey, { signal });
  const elements = [
    group && notice("info", "These are the pairs of one group."),
    h("div.filters", null, !group && queue, h("div.pager", null, progress)),
    h("div.card.review", null, view, h("div.answers", null, last, commands)),
    upcoming,
  ];
  const actions = viewSwitch("Review", REVIEW_VIEWS, "review");
  return { elements, actions, refresh: () => act({ isOpen: () => true, run: () => load(shown) }) };
});
