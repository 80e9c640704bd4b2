// What each shop's prices leave out, and the exchange rates.

import { api } from "../api.js";
import { fill, h } from "../dom.js";
import { select, valuesOf } from "../fields.js";
import { card, cardHead, checkbox, dialog, form, labelled, onlyFor, rowButton } from "../widgets.js";
import { pricesScreen } from "./section.js";

const MINE = 0;

const isShown = ({ shop_id: id, is_competitor: isCompetitor, terms }) =>
  id === MINE || isCompetitor || terms.is_ignored;
const shopOf = ({ shop_id: id, shop, terms, words }) => ({ ...terms, id, name: id === MINE ? "My shop" : shop, words });

function edit(shop, refresh) {
  const input = (name) =>
    h("input", { name, value: shop[name] ?? "", inputmode: name === "currency" ? null : "decimal" });
  const basis = select({ false: "Include tax", true: "Leave out tax" }, { name: "is_net", value: String(shop.is_net) });
  async function save(element) {
    await api.put(`/terms/${shop.id}`, valuesOf(element));
    await refresh();
  }
  dialog(
    shop.name,
    "Save",
    save,
    h(
      "div.pair",
      null,
      labelled("Its prices", basis),
      labelled("Tax, in percent", input("tax")),
      labelled("Delivery", input("delivery"), "As the shop shows it, in its currency."),
      labelled("Free from", input("free_from")),
      labelled("Currency", input("currency"), "Of prices that name none."),
    ),
    shop.id !== MINE && checkbox("It is no competitor", { name: "is_ignored", checked: shop.is_ignored }),
  );
}

function rateEntry({ base, currency, day, words }, refresh) {
  const remove = () => api.delete(`/rates/${base}/${currency}`, { day }).then(refresh);
  return h("li", null, h("div", null, words), onlyFor("editor", rowButton("Remove", words, remove)));
}

function rateForm(refresh) {
  const attributes = { placeholder: "1 EUR = 1.08 USD", "aria-label": "Exchange rate", maxlength: 100, required: true };
  const rate = h("input", attributes);
  async function add(element) {
    await api.post("/rates", { rates: [rate.value] });
    element.reset();
    await refresh();
  }
  return form("form.inline", add, rate, h("button", null, "Add rate"));
}

function shopEntry(shop, refresh) {
  const button = rowButton("Edit", shop.name, () => edit(shop, refresh));
  const words = h("div", null, h("strong", null, shop.name), h("small", null, shop.words));
  return h("li", null, words, onlyFor("editor", button));
}

async function build() {
  const shopList = h("ul.entries");
  const rateList = h("div");

  async function refresh() {
    const [terms, { items: rates }] = await Promise.all([api.get("/terms"), api.get("/rates")]);
    const shops = terms.items.filter(isShown).map(shopOf);
    const rateEntries = rates.map((rate) => rateEntry(rate, refresh));
    fill(
      shopList,
      shops.map((shop) => shopEntry(shop, refresh)),
    );
    fill(rateList, rates.length ? h("ul.entries", null, rateEntries) : h("p.muted", null, "There is none yet."));
  }

  await refresh();
  const ratesHead = cardHead("Exchange rates", "A price in another currency is ranked only once it has a rate.");
  const rates = card(null, ratesHead, onlyFor("editor", rateForm(refresh)), rateList);
  return { elements: h("div.halves", null, h("div", null, card("Tax and delivery", shopList)), h("div", null, rates)) };
}

export const termsScreen = pricesScreen("Terms", build, { lead: "So that like is ranked against like." });
