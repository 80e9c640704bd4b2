// The nights that have run: their list, and one with its steps, shops and logs.

import { api } from "../api.js";
import { idOf, live, when } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { day, label, moment } from "../format.js";
import { actionButton, badge, card, empty, onlyFor, pageHead, rowButton, showText, table } from "../widgets.js";

const STEPS = {
  reload: "Reload the catalogue",
  crawl: "Crawl the shops",
  match: "Match",
  suggest: "Suggest prices",
  digest: "Send the mail",
  backup: "Back up",
};
const TONES = { running: "live", done: "good", failed: "bad", interrupted: "bad", stopped: "warn", abandoned: "warn" };

const stateBadge = (state) => badge(TONES[state] ?? "plain", label(state));
const failures = (night) => night.steps.filter(({ state }) => state === "failed");
const nightBadge = (night) =>
  night.state === "done" && failures(night).length ? badge("warn", "Done, with failures") : stateBadge(night.state);

export function nightSentence(night) {
  if (night.state === "running") return "The night is running.";
  if (night.state === "done") return ["The last night ended ", when(night.ended_at), "."];
  return `The last night was ${night.state}.`;
}

export function stepList({ steps }) {
  const entry = ({ step, state, message }) =>
    h("li", null, h("div", null, h("strong", null, STEPS[step]), h("small", null, message)), stateBadge(state));
  return h("ol.entries", null, steps.map(entry));
}

function nightRow(night) {
  const told = failures(night).length ? failures(night) : night.steps.filter(({ step }) => step === "crawl");
  return [
    h(
      "a.strong.unbroken",
      { href: `#/night?id=${night.id}`, "data-key": `night ${night.id}` },
      moment(night.started_at),
    ),
    nightBadge(night),
    night.started_by,
    h("span.muted", null, told.map(({ message }) => message).join(" ")),
  ];
}

export const nightsTable = (nights) =>
  h(
    "div.card.flush",
    null,
    nights.length
      ? table(["Night", "Outcome", "Started by", "Note"], nights.map(nightRow))
      : empty("No night has run yet", "Each is listed here for 30 days, with its steps and logs."),
  );

async function showLog(title, path) {
  const log = await api.get(path, {}, { read: (response) => response.text() });
  showText(title, log || "Nothing was logged.");
}

function draw(night) {
  const shopEntry = ({ id, label: name, is_sound: isSound, message }) =>
    h(
      "li",
      null,
      h("div", null, h("strong", null, name), h("small", null, message)),
      isSound ? badge("good", "Sound") : badge("bad", "In trouble"),
      onlyFor(
        "editor",
        rowButton("Log", `of ${name}`, () => showLog(`Log of ${name}`, `/nights/${night.id}/shops/${id}/log`)),
      ),
    );
  const ending = night.ended_at ? `, and ended on ${moment(night.ended_at)}` : "";
  const log = actionButton("button", "Show the log", () => showLog("Log of the night", `/nights/${night.id}/log`));
  return [
    pageHead(
      [`Night of ${day(night.day)}`, nightBadge(night)],
      `Started by ${night.started_by} on ${moment(night.started_at)}${ending}.`,
      onlyFor("editor", log),
    ),
    h(
      "div.halves",
      null,
      h("div", null, card("Steps", stepList(night))),
      night.shops.length > 0 && h("div", null, card("Shops", h("ul.entries", null, night.shops.map(shopEntry)))),
    ),
  ];
}

export async function nightScreen(parameters, signal) {
  const path = `/nights/${idOf(parameters.get("id"), "night")}`;
  const load = (options) => api.get(path, {}, options);
  const { element } = await live(signal, load, draw, ({ state }) => state === "running");
  return h("div.page", null, element);
}
