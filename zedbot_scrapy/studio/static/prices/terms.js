// What each shop's prices leave out, and the exchange rates.

import { ask } from "../api.js";
import { choice } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { actionButton, card, checkbox, dialog, form, labelled, table } from "../widgets.js";
import { pricesScreen } from "./section.js";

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
    await ask("set_terms", { id: shop.id, ...Object.fromEntries(new FormData(element)) });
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
    shop.id > 0 && checkbox("It is no competitor", { name: "is_ignored", checked: shop.is_ignored }),
  );
}

export const termsScreen = pricesScreen("terms", async () => {
  const [shopTable, rateList] = [h("div"), h("ul.rows")];

  function rateRow({ pair, day, words }) {
    const remove = () => ask("remove_rate", { pair, day }).then(refresh);
    return h("li", null, h("span", null, words), actionButton("button.small", "Remove", remove));
  }

  async function refresh() {
    const { shops, rates } = await ask("terms");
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
      ask("add_rate", { rate: rate.value })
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
