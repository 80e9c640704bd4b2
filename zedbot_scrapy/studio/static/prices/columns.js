// See what is understood of a catalogue's file, correct its columns, and confirm. It is read again at each change.

import { choice, number } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { count, label } from "../format.js";
import { actionButton, checkbox, isolated, labelled, notice, table } from "../widgets.js";

/**
 * @typedef {object} Source A file that was sent, or one at an address.
 * @property {string} name
 * @property {(choices: object) => Promise<any>} trial Resolves to what loading it would do.
 * @property {(choices: object) => Promise<string>} load Resolves to a sentence that says what was loaded.
 */

const REQUIRED = ["id"];
const ENCODINGS = {
  "utf-8": "UTF-8",
  "windows-1252": "Western (Windows)",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  shift_jis: "Japanese",
  gb18030: "Chinese",
};
const DECIMAL_MARKS = { "": "As the file shows", ".": "Point: 1,299.90", ",": "Comma: 1.299,90" };
const ADVICE = {
  encoding: "Choose its encoding below, or save it as CSV UTF-8.",
  decimal: "Choose the decimal mark below.",
};
const AUTOMATIC = "automatic";
const UNREAD = "unread";
const EXAMPLE_LENGTH = 40;

function effectOf({ new: added, changed, unchanged, removed }) {
  const counts = `${number(added)} new, ${number(changed)} changed, ${number(unchanged)} unchanged.`;
  const loss = ` ${count(removed, "loaded product")} that this file lacks will be set aside.`;
  return [counts, removed > 0 && h("strong.error", null, loss)];
}

function faultNotice({ fault, option, fields, headings }) {
  const canChoose = fields.includes(option) && headings.length > 0;
  const advice = ADVICE[option] ?? (canChoose && `Choose the column of ${label(option)} below.`);
  return h("div.notice.bad", { role: "alert" }, fault, " ", advice);
}

function notices(trial) {
  const notes = trial.notes.map((note) => h("div", null, note));
  return [
    trial.fault && faultNotice(trial),
    trial.lacks_currency &&
      notice("warn", "Some prices name no currency. Give it below, unless all your competitors use the same as you."),
    trial.is_without_tax && notice("warn", "The prices are without tax. Give its rate under Terms."),
    trial.links > 0 &&
      notice("info", `${count(trial.links, "link")} to competitors will be confirmed once their pages are crawled.`),
    notes.length > 0 && h("div.notice.warn", null, h("div", null, notes)),
  ];
}

/** `columns` has the chosen headings by field, and the control keeps it up to date. */
function columnChoice(field, columns, { headings, read, option }) {
  const automatic = field in columns || !read ? "Find by its heading" : (read[field]?.heading ?? "Not found");
  const listed = headings.map(({ heading, example }, place) => [
    place,
    example ? `${heading}: ${example.slice(0, EXAMPLE_LENGTH)}` : heading,
  ]);
  const select = choice(`Column of ${label(field)}`, [[AUTOMATIC, automatic], [UNREAD, "Do not read"], ...listed]);
  const chosen = headings.findIndex(({ heading }) => heading === columns[field]);
  if (columns[field] === "") select.value = UNREAD;
  else if (chosen >= 0) select.value = chosen;
  select.ariaInvalid = option === field || null;
  select.dataset.key = field;
  select.addEventListener("input", () => {
    if (select.value === AUTOMATIC) delete columns[field];
    else columns[field] = headings[select.value]?.heading ?? "";
  });
  return select;
}

function columnsTable(columns, trial) {
  const { read, products, headings, fields } = trial;
  if (!read && !headings.length) return null;
  const row = (field) => [
    [h("strong", null, label(field)), REQUIRED.includes(field) && h("span.muted", null, " required")],
    headings.length > 0 && columnChoice(field, columns, trial),
    read?.[field] && `${number(read[field].filled)} of ${number(products)}`,
    read?.[field] && h("span.example", null, isolated(read[field].example)),
  ];
  return table(["Field", "Column", "#Filled", "First value"], fields.map(row));
}

/**
 * @param {Source} source
 * @param {boolean} hasCatalogue
 * @param {(message: string) => void} loaded
 */
export async function confirmation(source, hasCatalogue, loaded) {
  const options = {
    currency: h("input", { placeholder: "Such as EUR", maxlength: 10 }),
    decimal: choice("Decimal mark", Object.entries(DECIMAL_MARKS)),
    encoding: choice("Encoding", Object.entries(ENCODINGS)),
    sheet: h("input", { placeholder: "The first with products" }),
  };
  const keep = checkbox("This file is only a part of my catalogue", {});
  const confirmed = checkbox("This file is all that I sell now. Set the others aside.", {});
  const confirming = h("div", { hidden: true }, confirmed);
  const told = h("div.following");
  const fields = h("div.columns-read");
  const summary = h("p", { role: "status" });
  const loadButton = actionButton("button.primary", "Load", load);

  let columns = {};
  /** It names the file's headings, under which the browser keeps the choices for the next such file. */
  let layout = null;
  let asked = 0;

  const choices = () => ({
    columns,
    keep: keep.control.checked,
    confirmed: confirmed.control.checked,
    ...Object.fromEntries(Object.entries(options).map(([name, { value }]) => [name, value])),
  });

  async function load() {
    if (!(await reading)) return;
    const message = await source.load(choices());
    const kept = { columns, currency: options.currency.value, decimal: options.decimal.value };
    localStorage.setItem(layout, JSON.stringify(kept));
    loaded(message);
  }

  /** Whether earlier choices have been taken up. */
  function recall(headings) {
    const previous = layout;
    layout = `columns ${JSON.stringify(headings.map(({ heading }) => heading))}`;
    if (layout === previous || !headings.length || Object.keys(columns).length) return false;
    const earlier = JSON.parse(localStorage.getItem(layout));
    if (!earlier) return false;
    columns = earlier.columns;
    options.currency.value = earlier.currency;
    options.decimal.value = earlier.decimal;
    return true;
  }

  function draw(trial) {
    fill(told, notices(trial));
    fill(fields, columnsTable(columns, trial));
    fill(summary, trial.effect && effectOf(trial.effect));
    for (const [name, control] of Object.entries(options)) control.ariaInvalid = trial.option === name || null;
    confirming.hidden = !trial.effect?.needs_confirming;
    loadButton.disabled = Boolean(trial.fault) || (!confirming.hidden && !confirmed.control.checked);
  }

  /** Resolves to whether the file can be loaded. */
  async function read() {
    asked += 1;
    const mine = asked;
    const trial = await source.trial(choices());
    if (mine !== asked) return false;
    if (recall(trial.headings)) return read();
    draw(trial);
    return !trial.fault;
  }

  function forgetColumns() {
    columns = {};
    layout = null;
  }
  options.encoding.addEventListener("change", forgetColumns);
  options.sheet.addEventListener("change", forgetColumns);

  let reading = read();
  await reading;
  const title = h("h2", null, "Confirm the columns of ", isolated(source.name));
  return h(
    "section.card",
    { onchange: () => (reading = read()) },
    h("div.intro", null, h("div", null, title, summary), loadButton),
    hasCatalogue && keep,
    confirming,
    told,
    fields,
    h(
      "div.options",
      null,
      labelled("Currency of the file", options.currency, "Of prices that name none."),
      labelled("Decimal mark", options.decimal),
      /\.xlsx$/i.test(source.name) ? labelled("Worksheet", options.sheet) : labelled("Encoding", options.encoding),
    ),
  );
}
