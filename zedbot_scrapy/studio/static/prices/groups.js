// Review by groups: look at a few of the pairs that wait for one reason, and decide them all.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { count, money, percent } from "../format.js";
import { badge, card, cardHead, dialog, empty, onlyFor, outLink, table, toast } from "../widgets.js";
import { marked } from "./pair.js";
import { pickIfTaken, REVIEW_VIEWS, sentence, sideEffects, undoButton, viewSwitch } from "./parts.js";
import { pricesScreen } from "./section.js";

const LIKELIHOODS = {
  likely: ["good", "Likely the same"],
  open: ["warn", "Could be either"],
  unlikely: ["plain", "Likely not the same"],
};

const sampleRow = ({ mine, theirs, shop, differing, confidence }) => [
  [marked(mine.name, differing[0]), h("small", null, money(mine))],
  [marked(theirs.name, differing[1]), h("small", null, money(theirs), " at ", outLink(theirs.url, shop))],
  percent(confidence),
];

const pathOf = ({ id }) => `/matches/groups/${encodeURIComponent(id)}/decision`;

/** Resolves to what was decided, or to null if the user cancels a question. */
async function decideGroup(group, isMatch, ifTaken = "ask") {
  try {
    return await api.post(pathOf(group), { is_match: isMatch, pairs: group.pairs, if_taken: ifTaken });
  } catch (refusal) {
    if (refusal.code !== "offer-taken") throw refusal;
    const picked = await pickIfTaken(refusal);
    return picked && decideGroup(group, isMatch, picked);
  }
}

/** It asks first, since the next group then moves to where this one was. */
function ask(group, isMatch, refresh) {
  async function decide() {
    const decided = await decideGroup(group, isMatch).finally(refresh);
    if (!decided) return;
    const told = isMatch
      ? `Confirmed ${count(decided.confirmed, "pair")}.`
      : `Rejected ${count(decided.rejected, "pair")}.`;
    const undo = () => api.post(pathOf(group), { is_match: null }).then(refresh);
    toast(`${told} ${sideEffects(decided)}`, "good", undoButton(undo));
  }
  const verb = isMatch ? "Confirm" : "Reject";
  const effect = isMatch ? "Their offers are ranked from now on." : "Their offers are not proposed again.";
  dialog(
    `${verb} ${count(group.pairs, "pair")}?`,
    verb,
    decide,
    h("p", null, sentence(group.reason)),
    h("p.muted", null, effect),
  );
}

function groupCard(group, refresh) {
  const [tone, words] = LIKELIHOODS[group.likelihood];
  const answer = (text, isMatch) =>
    h("button", { "data-key": `${text} ${group.id}`, onclick: () => ask(group, isMatch, refresh) }, text);
  const sampled = group.samples.length < group.pairs ? `, of which ${group.samples.length} are shown` : "";
  const buttons = h(
    "div.buttons",
    null,
    h("a.button", { href: `#/review?${new URLSearchParams({ group: group.id })}` }, "Go through them"),
    onlyFor("editor", answer("None is the same…", false), answer("All the same…", true)),
  );
  return h(
    "section.card.pair-group",
    null,
    cardHead(sentence(group.reason), `${count(group.pairs, "pair")}${sampled}`, badge(tone, words)),
    table(["Mine", "Theirs", "#Likely"], group.samples.map(sampleRow)),
    buttons,
  );
}

async function build(_, __, section) {
  const element = h("div.following");
  async function refresh() {
    const { items: groups } = await api.get("/matches/groups");
    const cards = groups.map((group) => groupCard(group, refresh));
    const none = empty("No group waits", "Pairs that wait for one reason are gathered here, the largest group first.");
    fill(element, groups.length > 0 ? cards : card(null, none));
    section.recount();
  }
  await refresh();
  return { elements: element, actions: viewSwitch("Review", REVIEW_VIEWS, "review-groups"), refresh };
}

export const groupsScreen = pricesScreen("Review", build);
