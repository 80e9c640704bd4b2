// The annotator: its toolbar and its four views of one draft.

import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { actionButton, empty, iconButton, toast } from "../widgets.js";
import { showFields } from "./fields.js";
import { lostPages } from "./notices.js";
import { PageView } from "./page-view.js";
import { addButton, showComparison, showTabs } from "./pages.js";
import { saveWrapper } from "./saving.js";
import { isUnsaved, redo, rename, resume, session, showPage, undo } from "./session.js";
import { editSettings } from "./settings.js";
import { sourceView } from "./source.js";
import { trialView } from "./trial.js";

const keys = (text, meaning) => h("span", null, h("kbd", null, text), meaning);

function pointingView(signal) {
  const pageView = new PageView(signal);
  const tabs = h("div.tabs", { role: "group", "aria-label": "Sample pages" });
  const panel = h("aside.panel", { "aria-label": "Fields", tabindex: "0" });
  const foot = h(
    "div.foot",
    null,
    pageView.tools,
    h("div.keys", null, keys("↑↓", "move"), keys("←", "wider"), keys("Enter", "choose")),
  );
  const ontaught = ({ detail: path }) => {
    const row = panel.querySelector(`[data-field="${CSS.escape(path)}"]`);
    row?.scrollIntoView({ block: "nearest" });
    row?.classList.add("fresh");
  };
  const work = h("div.pointing", { ontaught }, h("div.page-view", null, tabs, pageView.element, foot), panel);
  const blank = h("div.sheet");

  function update(isBackground) {
    fill(
      blank,
      lostPages(),
      empty("No page is open", "Add a page of the shop to see what the wrapper reads.", h("br"), addButton()),
    );
    [work.hidden, blank.hidden] = [!session.pageId, Boolean(session.pageId)];
    if (!session.pageId) return;
    showTabs(tabs);
    pageView.update(isBackground);
    showFields(panel, pageView);
  }
  return { element: h("div", null, work, blank), update };
}

export async function annotatorScreen(_, signal) {
  await resume();
  if (!session.draft) return empty("No wrapper is open", h("a", { href: "#/wrappers" }, "Start one"));

  const [pointing, source, comparison] = [pointingView(signal), sourceView(), h("div.sheet")];
  const views = {
    Annotate: pointing.element,
    Compare: comparison,
    JSON: source.element,
    "Trial crawl": trialView(() => switchTo("Annotate"), signal),
  };
  const name = h("input.wrapper-name", {
    value: session.draft.name,
    "aria-label": "Wrapper name",
    spellcheck: "false",
    oninput: () => rename(name.value),
  });
  const back = h("a.back", { href: "#/wrappers", title: "Wrappers", "aria-label": "Wrappers" }, icon("back"));
  const switcher = h("div.switcher", { role: "group", "aria-label": "View" });
  const commands = h("div.buttons");
  const saveButton = actionButton("button", "Save", save);

  function switchTo(chosen) {
    for (const [text, view] of Object.entries(views)) view.hidden = text !== chosen;
    fill(
      switcher,
      Object.keys(views).map((text) =>
        h("button", { "aria-pressed": String(text === chosen), "data-key": text, onclick: () => switchTo(text) }, text),
      ),
    );
  }

  function openPage(id) {
    showPage(id);
    switchTo("Annotate");
  }

  async function save() {
    if (!source.isEdited()) return saveWrapper(name.value);
    switchTo("JSON");
    toast("Apply or revert your edits to the JSON first.", "bad");
  }

  function update(event) {
    pointing.update(event?.detail.isBackground);
    source.update();
    showComparison(comparison, openPage);
    fill(
      commands,
      iconButton("undo", "Undo", undo, { "aria-disabled": String(!session.past.length) }),
      iconButton("redo", "Redo", redo, { "aria-disabled": String(!session.future.length) }),
      h("button", { onclick: editSettings, "data-key": "settings" }, "Settings"),
      saveButton,
    );
    saveButton.classList.toggle("primary", isUnsaved());
  }

  function onShortcut(event) {
    if (!(event.ctrlKey || event.metaKey) || document.querySelector("dialog")) return;
    const key = event.key.toLowerCase();
    if (key === "s") saveButton.click();
    else if (key === "z" && !event.target.matches("input, textarea")) (event.shiftKey ? redo : undo)();
    else return;
    event.preventDefault();
  }

  session.events.addEventListener("change", update, { signal });
  addEventListener("keydown", onShortcut, { signal });
  switchTo("Annotate");
  update();
  return h(
    "div.annotator",
    null,
    h("div.toolbar", null, h("div.naming", null, back, name), switcher, commands),
    h("div.views", null, Object.values(views)),
  );
}
