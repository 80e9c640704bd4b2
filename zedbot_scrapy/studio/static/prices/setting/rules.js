// The pricing rules, in the order in which they are tried.

import { api } from "../../api.js";
import { when } from "../../dashboard/parts.js";
import { fill, h } from "../../dom.js";
import { confirmLoss, empty, iconButton, isolated, onlyFor, rowButton } from "../../widgets.js";
import { sentence } from "../parts.js";
import { pricesScreen } from "../section.js";

function moveButton(rule, direction, place, isOpen, refresh) {
  async function move() {
    if (!isOpen) return;
    await api.patch(`/pricing-rules/${rule.id}`, { place });
    await refresh();
  }
  const attributes = { "aria-disabled": String(!isOpen), "data-key": `${direction} ${rule.id}` };
  return iconButton(direction, `Move rule ${rule.place} ${direction}`, move, attributes);
}

function askToRemove(rule, refresh) {
  const remove = () => api.delete(`/pricing-rules/${rule.id}`).then(refresh);
  const note = `It aims at ${rule.aim}. Its products pass to the next rule that covers them, without its guards.`;
  confirmLoss(`Remove rule ${rule.place}?`, "Remove", remove, h("p", null, note));
}

const buttons = (rule, total, refresh) =>
  h(
    "div.buttons",
    null,
    total > 1 && [
      moveButton(rule, "up", rule.place - 1, rule.place > 1, refresh),
      moveButton(rule, "down", rule.place + 1, rule.place < total, refresh),
    ],
    h("a.button.small", { href: `#/rule?id=${rule.id}`, "aria-label": `Edit rule ${rule.place}` }, "Edit"),
    rowButton("Remove…", `rule ${rule.place}`, () => askToRemove(rule, refresh)),
  );

function entry(rule, total, refresh) {
  const [verb, name] = rule.changed_at ? ["Changed", rule.changed_by] : ["Made", rule.made_by];
  return h(
    "li",
    null,
    h("span.place", null, rule.place),
    h(
      "div",
      null,
      h("strong", null, `Aim at ${rule.aim}`),
      h("p", null, `For ${rule.products === "all" ? "all products" : rule.products}`),
      h("p.muted", null, sentence(rule.guards)),
      h("small", null, `${verb} by `, isolated(name), ", ", when(rule.changed_at ?? rule.made_at)),
    ),
    onlyFor("editor", buttons(rule, total, refresh)),
  );
}

async function build() {
  const element = h("div.card.flush");
  async function refresh() {
    const { items: rules } = await api.get("/pricing-rules");
    const entries = rules.map((rule) => entry(rule, rules.length, refresh));
    const none = empty(
      "No rules yet",
      "A rule says which price to aim at, for which products, and within which limits.",
    );
    fill(element, rules.length > 0 ? h("ol.pricing-rules", null, entries) : none);
  }
  await refresh();
  const actions = [
    h("a.button", { href: "#/suggestions" }, "See the suggestions"),
    onlyFor("editor", h("a.button.primary", { href: "#/rule" }, "Add a rule")),
  ];
  return { elements: element, actions };
}

export const rulesScreen = pricesScreen("Pricing rules", build, {
  lead: "A product is priced by the first rule that covers it and has an offer to aim at. The guards of earlier rules that cover it still hold.",
});
