// What each shop's prices leave out, and the exchange rates.

import { api } from "../api.js";
import { choice } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { actionButton, card, checkbox, dialog, form, labelled, table } from "../widgets.js";
import { pricesScreen } from "./section.js";

const MINE = 0;

const isShown = ({ shop_id: id, is_competitor: isCompetitor, terms }) =>
  id === MINE || isCompetitor || terms.is_ignored;
const shopOf = ({ shop_id: id, shop, terms, words }) => ({ ...terms, id, name: id === MINE ? "My shop" : shop, words });

function edit(shop, refresh) {
  const input = (name) =>
    h("input", { name, value: shop[name] ?? "", inputmode: name === "currency" ? null : "decimal" });
  const basis = Object.assign(
    choice("Its prices", [
      [false, "Include tax"],
      [true, "Leave out tax"],
    ]),
    { name: "is_net", value: shop.is_net },
  );
  async function save(element) {
    await api.put(`/terms/${shop.id}`, Object.fromEntries(new FormData(element)));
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

export const termsScreen = pricesScreen("Terms", async () => {
  const [shopTable, rateList] = [h("div"), h("ul.rows")];

  function rateRow({ base, currency, day, words }) {
    const remove = () => api.delete(`/rates/${base}/${currency}`, { day }).then(refresh);
    return h("li", null, h("span", null, words), actionButton("button.small", "Remove", remove));
  }

  async function refresh() {
    const [terms, { items: rates }] = await Promise.all([api.get("/terms"), api.get("/rates")]);
    const shops = terms.items.filter(isShown).map(shopOf);
    const row = (shop) => [
      h("strong", null, shop.name),
      shop.words,
      h(
        "div.buttons",
        null,
        h(
          "button.small",
          { "aria-label": `Edit ${shop.name}`, "data-key": shop.id, onclick: () => edit(shop, refresh) },
          "Edit",
        ),
      ),
    ];
    fill(shopTable, table(["Shop", "Tax and delivery", ""], shops.map(row)));
    fill(rateList, rates.map(rateRow));
  }

  const rate = h("input", {
    placeholder: "1 EUR = 1.08 USD",
    "aria-label": "Exchange rate",
    maxlength: 100,
    required: true,
  });
  const add = form(
    "form.inline",
    () =>
      api
        .post("/rates", { rates: [rate.value] })
        .then(() => add.reset())
        .then(refresh),
    rate,
    h("button", null, "Add rate"),
  );
  await refresh();
  const rates = card(
    "Exchange rates",
    h("p.muted", null, "A price in another currency is ranked only once it has a rate."),
    add,
    rateList,
  );
  return {
    elements: h("div.halves", null, h("div", null, h("div.card.flush", null, shopTable)), h("div", null, rates)),
  };
});
