// The wrapper as JSON.

import { h } from "../dom.js";
import { form } from "../widgets.js";
import { edit, session } from "./session.js";

export function sourceView() {
  const text = h("textarea.code", {
    "aria-label": "The wrapper as JSON",
    spellcheck: "false",
    wrap: "off",
    oninput: () => setEdited(true),
  });
  const buttons = [h("button", { type: "button", onclick: revert }, "Revert"), h("button.primary", null, "Apply")];
  let isEdited = false;

  function setEdited(state) {
    isEdited = state;
    for (const button of buttons) button.disabled = !state;
  }

  function revert() {
    text.value = session.preview.text;
    element.querySelector(".error").replaceChildren();
    setEdited(false);
  }

  function selectLine(number) {
    const lines = text.value.split("\n");
    const start = lines.slice(0, number - 1).reduce((sum, line) => sum + line.length + 1, 0);
    text.setSelectionRange(start, start + (lines[number - 1]?.length ?? 0));
    text.focus();
  }

  async function apply() {
    try {
      await edit("set_text", { text: text.value });
      revert();
      text.focus();
    } catch (error) {
      const line = error.message.match(/line (\d+), column/);
      if (line) selectLine(Number(line[1]));
      throw error;
    }
  }

  const element = form(
    "form.source",
    apply,
    h("h1", null, "The wrapper as JSON"),
    text,
    h("div.buttons", null, buttons),
  );
  return { element, update: () => isEdited || revert(), isEdited: () => isEdited };
}
