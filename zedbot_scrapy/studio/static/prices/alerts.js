// The alert rules, where their digest goes, and what the next one would say.

import { api } from "../api.js";
import { choice, shopChoice } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { count } from "../format.js";
import { actionButton, badge, card, form, iconButton, labelled } from "../widgets.js";
import { pricesScreen } from "./section.js";

const KINDS = {
  undercut: "A competitor undercuts me",
  drop: "A competitor lowers its price",
  rise: "A competitor raises its price",
  floor: "A competitor goes under a floor",
  breach: "A competitor goes under the lowest advertised price",
  "out-of-stock": "A competitor runs out of stock",
  "back-in-stock": "A competitor is back in stock",
  broken: "A shop breaks, or has not run",
};

const SOLD_OUT = [
  ["", "Leave them out"],
  ["true", "Tell me of them too"],
];
// A rule's `only` has a list for each of these.
const FILTERS = ["brands", "categories", "tags"];

function nameChoice(label, all, names) {
  return [label, choice(label, [["", all], ...names.map((name) => [name, name])])];
}

function ruleForm({ options, usual_hours: usualHours }, shops, choices, refresh) {
  const kind = choice("Tell me when", Object.entries(KINDS));
  const amount = h("input", { inputmode: "decimal" });
  const controls = {
    percent: ["By more than, in percent", h("input", { inputmode: "decimal", placeholder: "Any" })],
    amount: ["Amount, in my currency", amount],
    hours: ["Hours without a run", h("input", { type: "number", min: 1, placeholder: usualHours })],
    shop_id: ["Shop", shopChoice(shops)],
    brands: nameChoice("Brand", "All brands", choices.brands),
    categories: nameChoice("Category", "All categories", choices.categories),
    tags: nameChoice("Tag", "Any tag", choices.tags),
    with_sold_out: ["Products that I have sold out of", choice("Products that I have sold out of", SOLD_OUT)],
    recipients: ["Mail only to", h("input", { inputmode: "email", placeholder: "All channels" })],
    product: ["Id of my product", h("input", { placeholder: "All products" })],
  };
  const fields = h("div.pair");
  const fieldNames = () => options[kind.value].flatMap((name) => (name === "only" ? FILTERS : [name]));

  function showFields() {
    amount.placeholder = kind.value === "floor" ? "My cost" : "Any difference";
    fill(
      fields,
      fieldNames().map((name) => labelled(...controls[name])),
    );
  }
  async function add() {
    const rule = { kind: kind.value, only: {} };
    for (const name of fieldNames()) {
      const { value } = controls[name][1];
      if (!value) continue;
      if (FILTERS.includes(name)) rule.only[name] = [value];
      else rule[name] = name === "recipients" ? [value] : value;
    }
    await api.post("/alerts/rules", rule);
    for (const [, control] of Object.values(controls)) control.value = "";
    await refresh();
  }
  kind.addEventListener("input", showFields);
  showFields();
  return form(
    "form.card",
    add,
    h("h2", null, "A new rule"),
    labelled("Tell me when", kind),
    fields,
    h("div.buttons", null, h("button.primary", null, "Add rule")),
  );
}

function channelsCard({ channels, fault }) {
  const list = h(
    "ul.rows",
    { "aria-live": "polite" },
    channels.map((name) => h("li", null, name)),
  );
  const outcome = ({ channel: name, fault: why }) =>
    h(
      "li",
      null,
      h("div", null, name, why && h("small.error", null, why)),
      why ? badge("bad", "Not reached") : badge("good", "Sent"),
    );
  const test = async () => fill(list, (await api.post("/alerts/test")).items.map(outcome));
  const setting = [
    "Whoever runs ZedBot puts their addresses, for mail, Slack, Teams or a webhook, in ",
    h("code", null, "ZEDBOT_ALERT_URLS"),
    ", and has ",
    h("code", null, "zedbot alert"),
    " run each night.",
  ];
  return card(
    null,
    h(
      "div.intro",
      null,
      h("h2", null, "Channels"),
      channels.length > 0 && actionButton("button", "Send a test message", test),
    ),
    channels.length
      ? list
      : h(fault ? "div.notice.bad" : "div.notice.warn", null, fault ?? "No channel is set, so nothing is sent yet."),
    h("small", null, setting),
  );
}

function digestCard(text) {
  async function preview() {
    const { title, lines, more } = await api.get("/alerts/digest");
    fill(
      text,
      h("strong", null, title),
      lines.length > 0 &&
        h(
          "pre.digest",
          null,
          lines.map((line) => h("div", null, line)),
        ),
      more > 0 && h("small", null, `And ${count(more, "more line")}.`),
    );
  }
  return card(
    null,
    h("div.intro", null, h("h2", null, "The next digest"), actionButton("button", "Preview", preview)),
    text,
  );
}

export const alertsScreen = pricesScreen(
  "alerts",
  async () => {
    const [facts, channels, { items: shops }, choices] = await Promise.all([
      api.get("/alerts/rules"),
      api.get("/alerts/channels"),
      api.get("/shops"),
      api.get("/positions/filters"),
    ]);
    const [list, digest] = [h("div"), h("div.following")];
    const preview = digestCard(digest);
    const refresh = async () => showRules(await api.get("/alerts/rules"));

    function showRules({ items: rules }) {
      const entry = ({ number, words: text }) =>
        h(
          "li",
          null,
          h("div", null, text),
          iconButton("close", `Remove: ${text}`, () => api.delete(`/alerts/rules/${number}`).finally(refresh)),
        );
      fill(
        list,
        rules.length
          ? h("ul.rows", null, rules.map(entry))
          : h("p.muted", null, "None yet. Each event is told once, in one digest."),
      );
      fill(digest);
      preview.hidden = !rules.length;
    }

    showRules(facts);
    return {
      elements: h(
        "div.halves",
        null,
        h("div", null, card("Rules", list), ruleForm(facts, shops, choices, refresh)),
        h("div", null, channelsCard(channels), preview),
      ),
    };
  },
  { needsCatalogue: false },
);
