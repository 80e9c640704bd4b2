// Today: what a manager needs first in the morning, or the first steps where nothing is set up yet.

import { api } from "../api.js";
import { live } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { MATCHING, news, SUGGESTING } from "../prices/section.js";
import { nightSentence } from "../settings/nights.js";
import { notice, pageHead } from "../widgets.js";
import { shopsCard, waitingCard } from "./attention.js";
import { firstSteps } from "./first-steps.js";
import { figureTiles, indexCard, movesCard } from "./market.js";

const isRunning = (night) => night?.state === "running";

function lead({ last_night: night, schedule, missing_steps: missing }) {
  if (missing.includes("catalogue")) return "Where your prices stand against your competitors', every morning.";
  const next = schedule && !isRunning(night) && ` The next is on ${moment(schedule.next_at)}.`;
  if (night) return [nightSentence(night), next];
  return schedule ? `The first night is on ${moment(schedule.next_at)}.` : "No night has run yet.";
}

function nightTrouble(night) {
  const failed = night?.steps.filter(({ state }) => state === "failed") ?? [];
  if (!failed.length) return null;
  const said = failed.map(({ message }) => message).join(" ");
  return notice("warn", said, h("a.button", { href: `#/night?id=${night.id}` }, "See the night"));
}

function overview(today) {
  const { figures, missing_steps: missing } = today;
  if (!figures || missing.includes("competitors")) return today.shops.length > 0 && shopsCard(today.shops);
  return [
    figureTiles(today),
    h(
      "div.today",
      null,
      h("div", null, waitingCard(today.waiting), shopsCard(today.shops), indexCard(today)),
      movesCard(today),
    ),
  ];
}

export async function todayScreen(_parameters, signal) {
  let hasFailed = false;

  async function load(options) {
    // Work that has failed is not begun again at every look.
    let work = await MATCHING.load(!hasFailed, options);
    if (!work.is_updating && !work.fault) work = await SUGGESTING.load(!hasFailed, options);
    hasFailed = Boolean(work.fault);
    return { work, today: await api.get("/today", {}, options) };
  }

  const draw = ({ work, today }) => [
    pageHead("Today", lead(today)),
    news(work, "Working through what is new. The figures follow when it has finished."),
    today.crawling.length > 0 && h("div.notice.info.updating", null, `Crawling ${today.crawling.join(", ")}.`),
    nightTrouble(today.last_night),
    firstSteps(today.missing_steps, () => view.refresh()),
    overview(today),
  ];
  const isBusy = ({ work, today }) => work.is_updating || today.crawling.length > 0 || isRunning(today.last_night);
  const view = await live(signal, load, draw, isBusy);
  return h("div.page", null, view.element);
}
