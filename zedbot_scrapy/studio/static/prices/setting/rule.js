// Add or edit a pricing rule, beside a preview that follows the typing.

import { api, Refusal } from "../../api.js";
import { idOf } from "../../dashboard/parts.js";
import { fill, h } from "../../dom.js";
import { card, form, notice, pageHead } from "../../widgets.js";
import { pricesScreen } from "../section.js";
import { drawPreview } from "./preview.js";
import { ruleFields } from "./rule-fields.js";

const TYPING_MILLISECONDS = 250;

/** Only the answer to the latest question is drawn. */
function livePreview(read) {
  const element = h("div.preview");
  let asked = 0;
  let typing = null;

  async function refresh() {
    const mine = ++asked;
    const content = await api.get("/pricing-rules/preview", read()).then(drawPreview, (error) => {
      if (!(error instanceof Refusal)) throw error;
      return h("div", { role: "status" }, notice("warn", error.message));
    });
    if (mine !== asked) return;
    fill(element, content).ariaBusy = null;
  }

  function refreshSoon() {
    asked += 1;
    element.ariaBusy = "true";
    clearTimeout(typing);
    typing = setTimeout(refresh, TYPING_MILLISECONDS);
  }
  return { element, refresh, refreshSoon };
}

async function build(parameters) {
  const id = parameters.has("id") ? idOf(parameters.get("id"), "pricing rule") : null;
  const [choices, saved] = await Promise.all([api.get("/positions/filters"), id && api.get(`/pricing-rules/${id}`)]);
  const fields = ruleFields(saved?.rule ?? {}, choices);
  const preview = livePreview(() => ({ ...fields.read(), replacing: id }));

  async function save() {
    await (saved ? api.put(`/pricing-rules/${id}`, fields.read()) : api.post("/pricing-rules", fields.read()));
    location.assign("#/rules");
  }

  const buttons = h(
    "div.buttons",
    null,
    h("a.button", { href: "#/rules" }, "Cancel"),
    h("button.primary", null, "Save rule"),
  );
  const editor = form("form.card", save, fields.elements, buttons);
  editor.addEventListener("input", preview.refreshSoon);
  await preview.refresh();
  const elements = [
    pageHead(saved ? `Rule ${saved.place}` : "New rule", "Saving a rule changes no price. It only makes suggestions."),
    h("div.rule-editor", null, editor, card("What it would do", preview.element)),
  ];
  return { elements, refresh: preview.refresh };
}

export const ruleScreen = pricesScreen(null, build);
