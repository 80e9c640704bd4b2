// The sample pages: their strip of tabs, adding more, and all of them side by side.

import { fileContent } from "../api.js";
import { fill, h } from "../dom.js";
import { fieldsOf, label, oneLine } from "../format.js";
import { icon } from "../icons.js";
import { actionButton, dialog, iconButton, labelled } from "../widgets.js";
import { scoreBadge } from "./fields.js";
import { addPage, edit, session, showPage } from "./session.js";

/** A cell with more than this scrolls, and so is a stop for the keyboard. */
const FEW_ENTRIES = 6;
const SHORT_TEXT = 160;

const close = (id) =>
  edit("preview", {}, { alter: (draft) => (draft.pages = draft.pages.filter((page) => page.id !== id)) });

export function askForPage() {
  const url = h("input", { placeholder: "https://", inputmode: "url" });
  const file = h("input", { type: "file", accept: ".html,.htm,.xhtml" });
  const add = async () => addPage(file.files.length ? await fileContent(file.files[0]) : { url: url.value });
  dialog(
    "Add a page",
    "Add page",
    add,
    labelled("Address", url, "A page that differs teaches the most: a sale, a sold-out product, a category."),
    labelled("Or a saved page", file),
  );
}

export const addButton = () =>
  h("button.quiet", { onclick: askForPage, "data-key": "add page" }, icon("plus"), "Add page");

export function showTabs(strip) {
  fill(
    strip,
    session.draft.pages.map((sample) => {
      const { title } = session.preview.pages[sample.id];
      const isCurrent = sample.id === session.pageId;
      return h(
        isCurrent ? "div.tab.current" : "div.tab",
        null,
        h(
          "button.title",
          {
            title: sample.url,
            "aria-current": isCurrent && "true",
            "data-key": sample.id,
            onclick: () => showPage(sample.id),
          },
          h("span", null, title),
          scoreBadge(sample),
        ),
        isCurrent && session.draft.pages.length > 1 && iconButton("close", `Close ${title}`, () => close(sample.id)),
      );
    }),
    addButton(),
  );
}

function cell(sample, name) {
  const page = session.preview.pages[sample.id];
  const [field, value] = [page.fields.find((other) => other.name === name), page.records[0]?.[name]];
  if (!sample.has_record && !page.kept) return h("td.skipped");
  if (value == null) return field && !field.optional ? h("td.missing", null, field.reason) : h("td.muted", null, "–");
  const entries = [value].flat().map(oneLine);
  const mayScroll = entries.length > FEW_ENTRIES || entries.join("").length > SHORT_TEXT;
  const lines = entries.map((entry) => h("div", null, entry));
  return h("td", null, mayScroll ? h("div.lines.clamped", { tabindex: "0" }, lines) : h("div.lines", null, lines));
}

export function showComparison(view, onopen) {
  const { draft, preview } = session;
  const pages = Object.values(preview.pages);
  const names = new Set([
    ...pages.flatMap((page) => page.fields.map(({ name }) => name)),
    ...fieldsOf(pages.flatMap((page) => page.records)),
  ]);
  const heading = (sample) =>
    h(
      "th",
      { scope: "col" },
      h("button.link", { title: sample.url, onclick: () => onopen(sample.id) }, preview.pages[sample.id].title),
      scoreBadge(sample),
    );
  fill(
    view,
    h(
      "div.intro",
      null,
      h(
        "div",
        null,
        h("h1", null, "Side by side"),
        h(
          "p.muted",
          null,
          "Where a value is wrong or missing, open that page and click the right one. The rule then fits both.",
        ),
      ),
      addButton(),
      preview.schema.name === "product" && actionButton("button.primary", "Find more pages", () => edit("find_pages")),
    ),
    h(
      "div.table.card.comparison",
      { tabindex: "0", role: "group", "aria-label": "The pages side by side" },
      h(
        "table",
        null,
        h("thead", null, h("tr", null, h("td"), draft.pages.map(heading))),
        h(
          "tbody",
          null,
          [...names].map((name) =>
            h(
              "tr",
              null,
              h("th", { scope: "row" }, label(name)),
              draft.pages.map((sample) => cell(sample, name)),
            ),
          ),
        ),
      ),
    ),
  );
}
