// Saving a draft, and the questions that may come up on the way.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { actionButton, dialog, labelled, toast } from "../widgets.js";
import { surveyFaults } from "./notices.js";
import { edit, reopen, save, session } from "./session.js";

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
  const offer =
    pages.some(({ url }) => !passed.includes(url)) &&
    actionButton("button.small", `Keep ${count(pages.length, "page")} for tests`, () => keepTests(name));
  toast([`Saved as ${path}`, command, ...faults].join("\n"), faults.length ? "bad" : "good", offer);
}

function askWhichToKeep(name, message) {
  const isOwn = name.trim().toLowerCase() === session.saved?.name;
  const openTheirs = () => reopen(session.saved.name).then(() => element.close());
  const element = dialog(
    isOwn ? "The file has changed" : "Replace the saved wrapper?",
    "Replace",
    async () => tellSaved(await save(name, true)),
    h("p", null, message),
    isOwn &&
      h(
        "p",
        null,
        "Replace it with your draft, cancel and save under another name, or ",
        h("button.link", { type: "button", onclick: openTheirs }, "open the newer file"),
        " and lose your changes.",
      ),
  );
}

async function saveOrAsk(name) {
  try {
    tellSaved(await save(name, false));
  } catch (error) {
    if (error.status !== CONFLICT) throw error;
    askWhichToKeep(name, error.message);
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
