// The panel of fields: each one's value and rule on the page that shows, and what a crawl would do with the page.

import { fill, h } from "../dom.js";
import { count, fieldsOf, label, oneLine, percent } from "../format.js";
import { actionButton, badge, checkbox, iconButton, toast } from "../widgets.js";
import { lostPages, surveyNotice } from "./notices.js";
import { editRules } from "./options.js";
import { hueOf } from "./overlay.js";
import { currentPage, edit, session } from "./session.js";

const accept = (names) =>
  edit(
    "preview",
    {},
    { alter: (draft) => (draft.suggested = draft.suggested.filter((name) => !names.includes(name))) },
  );
const remove = (addresses) => edit("set_rules", { layout: currentPage().layout, addresses, rules: [] });

/** A page's score, toned by whether the crawl would treat the page as the user means it to. */
export function scoreBadge(sample) {
  const { kept, records } = session.preview.pages[sample.id];
  if (!sample.has_record) return kept ? badge("bad", "Not skipped") : badge("plain", "Skipped");
  const score = records[0]?.score ?? 0;
  return badge(!kept ? "bad" : score < 1 ? "warn" : "good", percent(score));
}

function verdict(page, sample) {
  const { schema, threshold } = session.preview;
  const mark = ({ target }) =>
    edit(
      "sort_pages",
      {},
      {
        alter: (draft) => (draft.pages.find(({ id }) => id === sample.id).has_record = !target.checked),
      },
    );
  const skipped = sample.has_record
    ? `A crawl skips this page: it needs ${percent(threshold)}`
    : "A crawl skips this page";
  return h(
    "div.verdict",
    null,
    h(
      "div",
      null,
      h(
        "strong",
        null,
        page.kept ? `A crawl keeps ${page.kept > 1 ? count(page.kept, "record") : "this record"}` : skipped,
      ),
      scoreBadge(sample),
    ),
    checkbox(`This is not a ${schema.name} page`, {
      checked: !sample.has_record,
      onchange: mark,
      "data-key": "no record",
    }),
  );
}

/** Suggestions cannot be accepted until they have been tried on the shop's other pages. */
function suggestionsNotice() {
  const { suggested, tried_on: triedOn } = session.draft;
  if (!suggested.length) return null;
  const others = triedOn.length - 1;
  const tried = others > 0 ? `Tried on ${count(others, "other product page")}.` : "Tried on no other page.";
  return h(
    "div.notice.info.suggestions",
    null,
    h(
      "p",
      null,
      h("strong", null, count(suggested.length, "field")),
      " filled in for you",
      h("small", null, session.surveying ? "Trying them on other pages…" : tried),
    ),
    h("button.small", { "data-key": "discard", onclick: () => remove(suggested.map((name) => [name])) }, "Discard"),
    !session.surveying &&
      h("button.small.primary", { "data-key": "accept", onclick: () => accept(suggested) }, "Accept all"),
  );
}

/** A page that is marked to give no record, and gives one. */
function notSkippedNotice(page, sample) {
  if (sample.has_record || !page.kept) return null;
  async function shutOut() {
    await edit("sort_pages");
    if (currentPage().kept) toast("No selector tells this page from the others. Edit the rules under JSON.", "bad");
  }
  return h(
    "div.notice.bad",
    null,
    h("p", null, "A crawl would still take records from this page."),
    actionButton("button.small", "Shut it out", shutOut),
  );
}

function notices(page) {
  const { wrapper } = session.draft;
  const scripted = page.scripted.map(label).join(", ");
  const turnOn = () => edit("refetch", { everything: true }, { alter: (draft) => (draft.wrapper.render = true) });
  const remedy = !wrapper.render && h("button.small", { "data-key": "render", onclick: turnOn }, "Run JavaScript");
  return [
    page.fault && h("div.notice.bad", null, h("p", null, `A crawl cannot fetch this page: ${page.fault}.`)),
    page.is_shell &&
      remedy &&
      h("div.notice.warn", null, h("p", null, "This page looks empty until its scripts have run."), remedy),
    scripted &&
      h(
        "div.notice.warn",
        null,
        h(
          "p",
          null,
          h("strong", null, "Shown only after JavaScript has run: "),
          `${scripted}. `,
          !remedy && "The crawl will run it too.",
        ),
        remedy,
      ),
  ];
}

function shownValue(field) {
  if (field.reason)
    return h(field.optional || field.path.includes(".") ? "div.value.muted" : "div.value.error", null, field.reason);
  if (field.children.length) return null;
  const text = field.is_group ? oneLine(currentPage().records[0]?.[field.name]) : oneLine(field.values);
  return h("div.value", { title: text.slice(0, 1000) }, text);
}

/** Every rule of a field that has several, since one that finds nothing here may well on another page. */
function alternativesOf(field, name) {
  const { alternatives, address } = field;
  if (alternatives.length < 2) return null;
  function drop(dropped) {
    const rules = alternatives.filter((_, n) => n !== dropped).map(({ rule }) => rule);
    return edit("set_rules", { layout: currentPage().layout, addresses: [address], rules });
  }
  const item = ({ brief, is_used: isUsed }, n) =>
    h(
      "li",
      null,
      h("small", null, n ? "else" : "first"),
      h("code", null, brief),
      isUsed && badge("plain", "used here"),
      iconButton("close", `Remove rule ${n + 1} of ${name}`, () => drop(n)),
    );
  return h("ol.alternatives", { "aria-label": `Rules of ${name}` }, alternatives.map(item));
}

/** How the field fares on the shop's other products, and the way to say that this one lacks it. */
function elsewhere(field, name) {
  const { draft, preview, pageId } = session;
  const { products, filled } = preview.survey;
  const found = filled[field.path] ?? 0;
  const isPatchy = !field.path.includes(".") && found < products;
  const { url } = draft.pages.find(({ id }) => id === pageId);
  const isSaidBlank = draft.blanks[field.path]?.includes(url);
  const canDeny = !field.reason && preview.may_be_blank.includes(field.path) && draft.pages.length > 1;
  const deny = () => edit("mark_blank", { name: field.path, page: pageId });
  return h(
    "div.remarks",
    null,
    isPatchy && h("small", null, `On ${found} of ${count(products, "other product page")}`),
    isSaidBlank && h(field.reason ? "small" : "small.error", null, "You said that this page has none."),
    canDeny &&
      h(
        "button.link",
        { "aria-label": `This page has none: ${name}`, "data-key": `none ${name}`, onclick: deny },
        "This page has none",
      ),
  );
}

function row(field, pageView) {
  const name = field.path.split(".").map(label).join(" › ");
  const isSuggested = session.draft.suggested.includes(field.path);
  const size = field.children.length ? field.marks.length : field.values.length;
  const soleRule = field.alternatives.length === 1 ? field.alternatives[0].brief : null;
  const light = (isLit) => () => pageView.light(isLit ? field : null);
  return h(
    "li.field",
    { "data-field": field.path, style: { "--hue": hueOf(session.preview.schema, field.path) } },
    h(
      "div.own",
      { onmouseenter: light(true), onmouseleave: light(false), onfocusin: light(true), onfocusout: light(false) },
      h(
        "div.head",
        null,
        h(
          "button.name",
          { title: "Show on the page", "data-key": name, onclick: () => pageView.light(field, true) },
          h(isSuggested ? "i.dot.hollow" : "i.dot"),
          label(field.name),
        ),
        field.multiple && size > 0 && h("small", null, `× ${size}`),
        h("code", { title: soleRule }, soleRule),
        isSuggested && !session.surveying && iconButton("check", `Accept ${name}`, () => accept([field.path])),
        iconButton("options", `Options of ${name}`, () => editRules(field, name)),
        iconButton("close", `Remove ${name}`, () => remove([field.address])),
      ),
      shownValue(field),
      alternativesOf(field, name),
      elsewhere(field, name),
    ),
    field.children.length > 0 &&
      h(
        "ul",
        null,
        field.children.map((child) => row(child, pageView)),
      ),
  );
}

/** What the record has beyond the named fields, such as the currency that the price shows. */
function derived({ records, fields }) {
  const names = fieldsOf(records.slice(0, 1)).filter((name) => !fields.some((field) => field.name === name));
  const entry = (name) => h("div.cut", null, `${label(name)}: ${oneLine(records[0][name])}`);
  return names.length > 0 && h("div.derived", null, h("strong", null, "Also in the record"), names.map(entry));
}

const advice = () =>
  h(
    "div.advice",
    null,
    h("h2", null, "Click what you want"),
    h(
      "ul",
      null,
      h("li", null, "Click a value on the page, and say which field it is."),
      h("li", null, "Select a part of a text to take only that part."),
      h("li", null, "For a list, click one entry and then another."),
    ),
  );

export function showFields(panel, pageView) {
  const page = currentPage();
  const sample = session.draft.pages.find(({ id }) => id === session.pageId);
  const hasRules = page.fields.length > 0 || page.records.length > 0;
  const rows =
    sample.has_record || page.kept
      ? [
          h(
            "ul.fields",
            null,
            page.fields.map((field) => row(field, pageView)),
          ),
          derived(page),
        ]
      : h("p.advice.muted", null, "Pages like this one give no record. If it should give one, untick the box above.");
  const hadFocus = panel.contains(document.activeElement);
  fill(
    panel,
    hasRules && verdict(page, sample),
    lostPages(),
    notices(page),
    notSkippedNotice(page, sample),
    suggestionsNotice(),
    hasRules && surveyNotice(),
    hasRules ? rows : advice(),
  );
  // A button that has removed itself must not send the keyboard back to the top of the page.
  if (hadFocus && !panel.contains(document.activeElement)) panel.focus({ preventScroll: true });
}
