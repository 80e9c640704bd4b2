// Saving a draft, and the questions that may come up on the way.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { actionButton, dialog, labelled, toast } from "../widgets.js";
import { surveyFaults } from "./notices.js";
import { edit, save, session, takeSavedFile } from "./session.js";

const CONFLICT = 409;

async function keepTests(name) {
  const { kept, folder } = await ask("keep_tests", { draft: { ...session.draft, name } });
  toast(`Kept ${count(kept, "page")} in ${folder}\nCheck the wrapper against them with: zedbot test ${name}`);
}

function tellSaved({ name, path, passed, failed }) {
  const { has_start: hasStart } = session.preview;
  const command = hasStart
    ? `Crawl it with: zedbot crawl ${name}`
    : `It has no start address. Read a saved page with: zedbot extract --site ${name} FILE`;
  const faults = surveyFaults().map(({ text }) => text);
  if (failed) faults.push(`It fails on ${count(failed, "kept page")}. See why with: zedbot test ${name}`);
  const { pages } = session.draft;
  const files = pages.filter(({ url }) => url.startsWith("file:") && !passed.includes(url));
  const reminder = files.length > 0 && `The wrapper cannot list ${count(files.length, "page")} with no web address.`;
  const offer =
    pages.some(({ url }) => !passed.includes(url)) &&
    actionButton("button.small", `Keep ${count(pages.length, "page")} for tests`, () => keepTests(name));
  const lines = [`Saved as ${path}`, command, ...faults, reminder].filter(Boolean);
  toast(lines.join("\n"), faults.length ? "bad" : "good", offer);
}

const LINE_TAGS = { "-": "del", "+": "ins" };

function differenceView({ lines }) {
  if (!lines.length) return h("p.muted", null, "The file and your draft have the same content.");
  const line = (text) => (text.startsWith("@") ? h("span", null, "⋯") : h(LINE_TAGS[text[0]] ?? "span", null, text));
  return [
    h("p.muted", null, "Replacing takes the lines marked − out of the file, and puts those marked + in."),
    h("pre.draft-difference", { tabindex: "0", role: "group", "aria-label": "The difference" }, lines.map(line)),
  ];
}

async function askWhichToKeep(name, message) {
  const isOwn = name.trim().toLowerCase() === session.saved?.name;
  const difference = await ask("difference", { draft: { ...session.draft, name } }).then(differenceView, (error) =>
    h("p.error", null, `The difference cannot be shown. ${error.message}`),
  );
  async function openTheirs() {
    await takeSavedFile();
    element.close();
    toast("This is the newer file. Undo brings your draft back.");
  }
  const element = dialog(
    isOwn ? "The file has changed" : "Replace the saved wrapper?",
    "Replace",
    async () => tellSaved(await save(name, true)),
    h("p", null, message),
    difference,
    h("p.muted", null, "To keep both, press Cancel and save under another name."),
  );
  element.classList.add("wide");
  // Enter must lose nobody's work, so Cancel is the default.
  const [cancel, replace] = element.querySelectorAll(".buttons button");
  cancel.classList.add("primary");
  replace.classList.remove("primary");
  if (isOwn) replace.before(actionButton("button", "Open the newer file", openTheirs));
  cancel.focus();
}

async function saveOrAsk(name) {
  try {
    tellSaved(await save(name, false));
  } catch (error) {
    if (error.status !== CONFLICT) throw error;
    await askWhichToKeep(name, error.message);
  }
}

/** A saved page may not say which shop it came from, and a crawl needs to know. */
function askForStart(name) {
  const url = h("input", { type: "url", placeholder: "https://shop.example/" });
  async function action() {
    if (url.value) await edit("preview", {}, { alter: (draft) => (draft.wrapper.start_urls = [url.value]) });
    await saveOrAsk(name);
  }
  dialog(
    "Where does the crawl start?",
    "Save",
    action,
    labelled("Address of the shop", url, "Leave it empty if the wrapper is only for saved pages."),
  );
}

export const saveWrapper = (name) => (session.preview.has_start || session.saved ? saveOrAsk(name) : askForStart(name));
