// Load my catalogue: choose a file, see what is understood of it, correct its columns, and confirm.

import { api, outcome, Refusal } from "../api.js";
import { choice, number, shopName, when } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { count, label } from "../format.js";
import { actionButton, checkbox, dialog, isolated, labelled, table, toast } from "../widgets.js";
import { pricesScreen } from "./section.js";

const MOST_MEGABYTES = 64;
const REQUIRED = ["id"];
const ENCODINGS = {
  "utf-8": "UTF-8",
  "windows-1252": "Western (Windows)",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  shift_jis: "Japanese",
  gb18030: "Chinese",
};
const ADVICE = {
  encoding: "Choose its encoding below, or save it as CSV UTF-8.",
  decimal: "Choose the decimal mark below.",
};
const [AUTOMATIC, UNREAD] = ["automatic", "unread"];

/** A new screen clears the toasts, so this one waits for it. */
function loaded({ message }) {
  addEventListener("hashchange", () => toast(message), { once: true });
  location.assign("#/position");
}

function effectOf({ new: added, changed, unchanged, removed }) {
  const counts = `${number(added)} new, ${number(changed)} changed, ${number(unchanged)} unchanged.`;
  return [
    counts,
    removed > 0 &&
      h("strong.error", null, ` ${count(removed, "loaded product")} that this file lacks will be set aside.`),
  ];
}

/** The card in which a file that has been sent is read again at each change. */
async function confirmation(upload, fileName, hasCatalogue) {
  let columns = {};
  const options = {
    currency: h("input", { placeholder: "Such as EUR", maxlength: 10 }),
    decimal: choice("Decimal mark", [
      ["", "As the file shows"],
      [".", "Point: 1,299.90"],
      [",", "Comma: 1.299,90"],
    ]),
    encoding: choice("Encoding", Object.entries(ENCODINGS)),
    sheet: h("input", { placeholder: "The first with products" }),
  };
  const keep = checkbox("This file is only a part of my catalogue", {});
  const [verdict, fields, summary] = [h("div.following"), h("div.columns-read"), h("p", { role: "status" })];
  const confirmed = checkbox("This file is all that I sell now. Set the others aside.", {});
  const confirming = h("div", { hidden: true }, confirmed);
  const choices = () => ({
    columns,
    keep: keep.control.checked,
    confirmed: confirmed.control.checked,
    ...Object.fromEntries(Object.entries(options).map(([name, { value }]) => [name, value])),
  });
  const load = actionButton("button.primary", "Load", async () => (await reading) && store());
  /** `layout` names the file's headings, under which the browser keeps the choices for the next such file. */
  let [asked, reading, layout] = [0, null, null];

  async function store() {
    const answer = await outcome(await api.post(`/catalogue/uploads/${upload}/load`, choices()));
    localStorage.setItem(
      layout,
      JSON.stringify({ columns, currency: options.currency.value, decimal: options.decimal.value }),
    );
    loaded(answer);
  }

  /** Whether earlier choices have been taken up. */
  function recall(headings) {
    const [previous, names] = [layout, headings.map(({ heading }) => heading)];
    layout = `columns ${JSON.stringify(names)}`;
    const earlier =
      layout !== previous &&
      names.length > 0 &&
      !Object.keys(columns).length &&
      JSON.parse(localStorage.getItem(layout));
    if (earlier) ({ columns, currency: options.currency.value, decimal: options.decimal.value } = earlier);
    return Boolean(earlier);
  }

  function columnChoice(field, { headings, read, option }) {
    const automatic = field in columns || !read ? "Find by its heading" : (read[field]?.heading ?? "Not found");
    const listed = headings.map(({ heading, example }, n) => [
      n,
      example ? `${heading}: ${example.slice(0, 40)}` : heading,
    ]);
    const select = choice(`Column of ${label(field)}`, [[AUTOMATIC, automatic], [UNREAD, "Do not read"], ...listed]);
    const chosen = headings.findIndex(({ heading }) => heading === columns[field]);
    select.value = columns[field] === "" ? UNREAD : chosen < 0 ? AUTOMATIC : chosen;
    Object.assign(select, { ariaInvalid: option === field || null }).dataset.key = field;
    select.addEventListener("input", () => {
      if (select.value === AUTOMATIC) delete columns[field];
      else columns[field] = headings[select.value]?.heading ?? "";
    });
    return select;
  }

  function draw(answer) {
    const { fault, option, read, products, headings } = answer;
    const row = (field) => [
      [h("strong", null, label(field)), REQUIRED.includes(field) && h("span.muted", null, " required")],
      headings.length > 0 && columnChoice(field, answer),
      read?.[field] && `${number(read[field].filled)} of ${number(products)}`,
      read?.[field] && h("span.example", null, isolated(read[field].example)),
    ];
    fill(
      verdict,
      fault &&
        h(
          "div.notice.bad",
          { role: "alert" },
          fault,
          " ",
          ADVICE[option] ?? (answer.fields.includes(option) && `Choose the column of ${label(option)} below.`),
        ),
      answer.lacks_currency &&
        h(
          "div.notice.warn",
          null,
          "Some prices name no currency. Give it below, unless all your competitors use the same one as you.",
        ),
      answer.is_without_tax &&
        h("div.notice.warn", null, "The prices are without tax. Give its rate in your own terms."),
      answer.links > 0 &&
        h(
          "div.notice",
          null,
          `${count(answer.links, "link")} to competitors will be confirmed when their pages have been crawled.`,
        ),
      answer.notes?.length > 0 &&
        h(
          "div.notice.warn",
          null,
          h(
            "div",
            null,
            answer.notes.map((note) => h("div", null, note)),
          ),
        ),
    );
    fill(
      fields,
      (read || headings.length > 0) && table(["Field", "Column", "#Filled", "First value"], answer.fields.map(row)),
    );
    fill(summary, answer.effect && effectOf(answer.effect));
    for (const [name, control] of Object.entries(options)) control.ariaInvalid = option === name || null;
    confirming.hidden = !answer.effect?.needs_confirming;
    load.disabled = Boolean(fault) || (!confirming.hidden && !confirmed.control.checked);
  }

  /** Resolves to whether the file can be loaded. */
  async function read() {
    const mine = ++asked;
    const answer = await api.post(`/catalogue/uploads/${upload}/trial`, choices());
    if (mine !== asked) return false;
    if (recall(answer.headings)) return read();
    draw(answer);
    return !answer.fault;
  }

  // These two change the headings themselves.
  for (const control of [options.encoding, options.sheet])
    control.addEventListener("change", () => ([columns, layout] = [{}, null]));
  reading = read();
  await reading;
  return h(
    "section.card",
    { onchange: () => (reading = read()) },
    h("div.intro", null, h("div", null, h("h2", null, "Confirm the columns of ", isolated(fileName)), summary), load),
    hasCatalogue && keep,
    confirming,
    verdict,
    fields,
    h(
      "div.options",
      null,
      labelled("Currency of the file", options.currency, "Of prices that name none."),
      labelled("Decimal mark", options.decimal),
      /\.xlsx$/i.test(fileName) ? labelled("Worksheet", options.sheet) : labelled("Encoding", options.encoding),
    ),
  );
}

function followShop(shops) {
  const shop = choice(
    "My shop",
    shops.map(({ id, name, host }) => [id, shopName(name, host)]),
  );
  dialog(
    "Use a crawled shop as my catalogue",
    "Use this shop",
    async () => loaded(await api.put("/catalogue/shop", { shop_id: Number(shop.value), confirmed: true })),
    h(
      "p",
      null,
      "Its products take the place of your catalogue, and follow its crawls from night to night. It is then no competitor.",
    ),
    shop,
  );
}

function chooseMyShop(shops, sentence) {
  const hosts = [...new Set(shops.map(({ host }) => host))];
  const host = choice("My shop", [["", "None of them"], ...hosts.map((each) => [each, each])]);
  async function store() {
    const status = await api.put("/catalogue/my-shops", { hosts: host.value ? [host.value] : [] });
    fill(sentence, status.own_shop);
  }
  dialog("Which shop is mine?", "Save", store, h("p", null, "Your own shop is left out of your competitors."), host);
}

export const catalogueScreen = pricesScreen(
  "Catalogue",
  async (_parameters, _signal, { source }) => {
    const [status, { items: shops }] = await Promise.all([api.get("/catalogue"), api.get("/shops")]);
    const [stocked, chosen] = [shops.filter((shop) => shop.products), h("div.following")];

    const ownShop = h("p.muted", null, status.own_shop);

    async function send(file) {
      fill(chosen);
      if (file.size > MOST_MEGABYTES * 1e6)
        throw new Refusal(`The limit here is ${MOST_MEGABYTES} MB. Load the file in parts, or with \`zedbot load\`.`);
      const { upload } = await api.post("/catalogue/uploads", file, { name: file.name });
      fill(chosen, await confirmation(upload, file.name, Boolean(source)));
    }
    const input = h("input", {
      type: "file",
      hidden: true,
      onchange: () => send(input.files[0]).finally(() => (input.value = "")),
    });
    async function ondrop(event) {
      event.preventDefault();
      if (event.dataTransfer.files.length) await send(event.dataTransfer.files[0]);
    }

    const start = h(
      "section.card",
      { ondrop, ondragover: (event) => event.preventDefault() },
      h(
        "div.intro",
        null,
        h(
          "div",
          null,
          h(
            "h2",
            null,
            source
              ? [
                  count(status.products, "product"),
                  " from ",
                  isolated(source.name),
                  ", loaded ",
                  when(source.loaded_at),
                ]
              : "Your own products",
          ),
          h("p.muted", null, "Drop a CSV, an XLSX workbook or a merchant feed here. Loading again updates by id."),
          source && ownShop,
        ),
        source &&
          shops.length > 0 &&
          h("button", { onclick: () => chooseMyShop(shops, ownShop) }, "Say which shop is mine…"),
        stocked.length > 0 && h("button", { onclick: () => followShop(stocked) }, "Use a crawled shop…"),
        h("button.primary", { onclick: () => input.click() }, "Choose a file…"),
        input,
      ),
    );
    return { elements: [start, chosen] };
  },
  { needsCatalogue: false },
);
