// Accept a suggested price, change it, pin one, or take any of these back.

import { api } from "../../api.js";
import { h } from "../../dom.js";
import { money } from "../../format.js";
import { checkbox, dialog, isolated, labelled, rowButton, toast } from "../../widgets.js";
import { undoButton } from "../parts.js";

const pathOf = ({ number }) => `/suggestions/${number}/decision`;

async function withdraw(suggestion, refresh) {
  await api.delete(pathOf(suggestion));
  await refresh();
}

async function accept(suggestion, refresh) {
  const { id, suggested_price: price, currency } = suggestion;
  // A refusal means that the suggestion has changed, so the list is drawn anew either way.
  await api.put(pathOf(suggestion), { kind: "accepted", price }).finally(refresh);
  const undo = undoButton(() => withdraw(suggestion, refresh));
  toast(`Accepted ${money({ price, currency })} for ${id}.`, "good", undo);
}

function askForPrice(suggestion, refresh) {
  const { name, currency, decision, my_price: present, suggested_price: suggested } = suggestion;
  const value = decision?.price ?? suggested ?? present;
  const price = h("input", { value, inputmode: "decimal", required: true, autocomplete: "off" });
  const pin = checkbox("Pin it: no rule changes it until I take it back", { checked: suggestion.status === "pinned" });
  const override = checkbox("Set it although it breaks a guard", {});
  override.hidden = true;
  price.addEventListener("input", () => {
    override.control.checked = false;
  });

  async function save() {
    const kind = pin.control.checked ? "pinned" : "changed";
    try {
      await api.put(pathOf(suggestion), { kind, price: price.value, override_guards: override.control.checked });
    } catch (refusal) {
      if (refusal.code === "breaks-guard") override.hidden = false;
      throw refusal;
    }
    toast(`The price of ${suggestion.id} is ${kind}.`);
    await refresh();
  }

  const hint = [present && `It costs ${present} now.`, suggested && `The suggestion is ${suggested}.`];
  const field = labelled(currency ? `Price in ${currency}` : "Price", price, hint.filter(Boolean).join(" "));
  dialog("Set your own price", "Set price", save, h("p", null, isolated(name)), field, pin, override);
  price.select();
}

/** `refresh` is called after each decision. */
export function decisionButtons(suggestion, refresh) {
  const { id, status, decision } = suggestion;
  return [
    status === "open" && rowButton("Accept", id, () => accept(suggestion, refresh)),
    rowButton("Change…", id, () => askForPrice(suggestion, refresh)),
    decision && rowButton(status === "pinned" ? "Unpin" : "Withdraw", id, () => withdraw(suggestion, refresh)),
  ];
}
