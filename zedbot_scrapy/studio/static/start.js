// The start page: begin a wrapper, reopen one, or take a page from the bookmarklet.

import { addPage, begin, reopen, storedDraft } from "./annotator/session.js";
import { api, ask, fileContent } from "./api.js";
import { BOOKMARKLET, receive } from "./bookmarklet.js";
import { h } from "./dom.js";
import { oneLine } from "./format.js";
import { icon } from "./icons.js";
import { actionButton, badge, card, datasetInput, dialog, form, labelled, toast } from "./widgets.js";

const goAnnotate = () => location.assign("#/annotate");

/** Only one draft is kept, so ask before another takes the place of unsaved work. */
export function replacingDraft(action) {
  const stored = storedDraft();
  if (!stored?.isUnsaved) return action().then(goAnnotate);
  const warning = h("p", null, `The wrapper “${stored.draft.name}” has changes that are not saved.`);
  dialog("Discard your draft?", "Discard and go on", () => action().then(goAnnotate), warning);
}

function choices({ schemas, wrappers }) {
  const datasets = new Set(wrappers.map((wrapper) => wrapper.dataset).filter(Boolean));
  const schema = h(
    "select",
    { name: "schema", value: "product" },
    schemas.map((name) => h("option", null, name)),
  );
  const dataset = datasetInput({ name: "dataset", list: "datasets", placeholder: "Optional", autocomplete: "off" });
  return h(
    "div.pair",
    null,
    labelled("Schema", schema, "The fields that a record has."),
    labelled("Dataset", dataset, "Shops in one dataset are exported together."),
    h(
      "datalist",
      { id: "datasets" },
      [...datasets].map((name) => h("option", null, name)),
    ),
  );
}

function beginWith(source, { schema, dataset }) {
  const wrapper = { format: 1, schema: schema.value, dataset: dataset.value.trim() || undefined };
  return replacingDraft(() => begin(wrapper, source));
}

function newWrapper(facts) {
  const url = h("input.large", {
    name: "url",
    placeholder: "https://shop.example/a-product",
    autofocus: true,
    required: true,
    inputmode: "url",
  });
  const file = h("input", { type: "file", accept: ".html,.htm,.xhtml", hidden: true, onchange: openFile });
  async function openFile() {
    const source = await fileContent(file.files[0]);
    file.value = "";
    await beginWith(source, element.elements);
  }
  const element = form(
    "form.card",
    ({ elements }) => beginWith({ url: url.value }, elements),
    labelled("Address of a product page", url),
    choices(facts),
    h(
      "div.buttons.left",
      null,
      h("button.primary", null, "Open page"),
      h("button", { type: "button", onclick: () => file.click() }, "Open a saved page…"),
      file,
    ),
  );
  return element;
}

function bookmarklet() {
  const onclick = (event) => {
    event.preventDefault();
    toast("Drag this button to your bookmarks bar, then click it there while you look at a shop.");
  };
  return card(
    "Start from your browser",
    h(
      "p.muted",
      null,
      "Drag this button to your bookmarks bar. On any shop, one click sends the page here just as you see it.",
    ),
    h("a.bookmarklet", { href: BOOKMARKLET, onclick }, icon("bookmark"), "Send to ZedBot"),
  );
}

const crawl = async (name) => location.assign(`#/shop?id=${(await api.post("/shops", { wrapper: name })).shop_id}`);

function savedWrappers({ wrappers, folder }) {
  const row = ({ name, start_urls, dataset, fault }) =>
    h(
      "li",
      null,
      h("div", null, h("strong", null, name), h(fault ? "small.error" : "small", null, fault ?? oneLine(start_urls))),
      dataset && badge("plain", oneLine(dataset)),
      start_urls &&
        Object.assign(
          actionButton("button", "Crawl", () => crawl(name)),
          { ariaLabel: `Crawl ${name}` },
        ),
      !fault &&
        h("button", { "aria-label": `Edit ${name}`, onclick: () => replacingDraft(() => reopen(name)) }, "Edit"),
    );
  return card(
    "Your wrappers",
    wrappers.length
      ? h("ul.rows", null, wrappers.map(row))
      : h("p.muted", null, "None yet. Those you save appear here."),
    h("small.folder", null, "Kept in ", h("code", null, folder)),
  );
}

export async function startScreen() {
  const facts = await ask("start");
  const stored = storedDraft();
  return h(
    "div.page.start",
    null,
    h("h1", null, "Teach ZedBot a shop"),
    h(
      "p.lead",
      null,
      "Open one product page and click what you want. ZedBot writes the rules, and then reads the whole shop the same way.",
    ),
    stored?.isUnsaved &&
      h(
        "div.notice.info",
        null,
        h("p", null, "Your draft ", h("strong", null, stored.draft.name), " is not saved yet."),
        h("a.button", { href: "#/annotate" }, "Continue"),
      ),
    h("div.columns", null, h("div", null, newWrapper(facts), bookmarklet()), savedWrappers(facts)),
  );
}

/** Nothing is fetched until the user agrees, because any site can open this screen. */
export async function captureScreen(parameters) {
  const [facts, source] = await Promise.all([ask("start"), receive(parameters)]);
  history.replaceState(null, "", "#/capture");
  if (!source.url) return startScreen();
  const draft = storedDraft()?.draft;
  const hostOf = (url) => URL.parse(url)?.host;
  const isSameShop = draft?.pages.some(({ url }) => hostOf(url) === hostOf(source.url));
  const action = ({ elements }, choice) =>
    choice === "add" ? addPage(source).then(goAnnotate) : beginWith(source, elements);
  return h(
    "div.page.start.narrow",
    null,
    h("h1", null, "A page has arrived"),
    h("p.lead.address", null, source.url),
    form(
      "form.card",
      action,
      !source.html && h("p.muted", null, "It was too large to send, so ZedBot will fetch it by its address."),
      choices(facts),
      h(
        "div.buttons.left",
        null,
        isSameShop && h("button.primary", { value: "add" }, `Add to ${draft.name}`),
        h(isSameShop ? "button" : "button.primary", null, "Start a new wrapper"),
      ),
    ),
  );
}
