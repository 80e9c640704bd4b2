// How a shop is crawled: its name, scope, days, delay and pause. And removing it.

import { api } from "../api.js";
import { h } from "../dom.js";
import { field, group, option, valuesOf } from "../fields.js";
import { count, label } from "../format.js";
import { actionButton, card, cardHead, checkbox, confirmLoss, dialog, facts, goWith, onlyFor } from "../widgets.js";
import { SCOPES } from "./adding.js";
import { shopTitle } from "./parts.js";

const WEEK = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const LONGEST_DELAY = 3600;

function edit(shop, scope, refresh) {
  const { title, days, delay, is_paused: isPaused } = shop.settings;
  async function save(element) {
    const given = valuesOf(element);
    await api.patch(`/shops/${shop.id}`, {
      name: given.name,
      scope: given.scope === scope ? null : given.scope,
      days: new FormData(element).getAll("day"),
      delay: given.delay || null,
      is_paused: "paused" in given,
    });
    await refresh();
  }
  const scopeOption = ([value, words]) =>
    option(words.title, words.text, { name: "scope", value, checked: value === scope });
  const dayBox = (value) => checkbox(label(value), { name: "day", value, checked: days.includes(value) });
  const seconds = { type: "number", min: 0, max: LONGEST_DELAY, step: "any", placeholder: "The usual" };
  dialog(
    `Settings of ${shopTitle(shop)}`,
    "Save",
    save,
    h(
      "div.pair",
      null,
      field("Name", { name: "name", value: title, placeholder: shop.host }, "As reports and mails show it."),
      field("Delay, in seconds", { ...seconds, name: "delay", value: delay }, "Between two requests."),
    ),
    group("What is read", Object.entries(SCOPES).map(scopeOption)),
    group("On which nights", h("div.days", null, WEEK.map(dayBox))),
    checkbox("Paused: leave it out of every night", { name: "paused", checked: isPaused }),
  );
}

function remove(shop) {
  async function action() {
    const removal = await api.delete(`/shops/${shop.id}`);
    goWith("#/shops", `${removal.label} is removed.${removal.has_wrapper_file ? " Its wrapper is kept." : ""}`);
  }
  confirmLoss(
    `Remove ${shopTitle(shop)}?`,
    "Remove shop",
    action,
    h("p", null, `This deletes its ${count(shop.products, "product")}, with their history, matches and alert rules.`),
    h("p.muted", null, "It cannot be undone. To keep them and stop crawling, pause the shop in its settings."),
  );
}

export function settingsCard(shop, scope, refresh) {
  const { days, delay, is_paused: isPaused } = shop.settings;
  const nights = days.length === WEEK.length ? "Every night" : days.map(label).join(", ");
  const buttons = onlyFor(
    "admin",
    actionButton("button", "Remove…", () => remove(shop)),
    actionButton("button", "Settings…", () => edit(shop, scope, refresh)),
  );
  return card(
    null,
    cardHead("How it is crawled", null, buttons),
    facts(
      ["What is read", SCOPES[scope].title],
      ["Nights", isPaused ? "None: it is paused" : nights],
      ["Delay", delay == null ? "The usual" : `${delay} s between requests`],
    ),
  );
}
