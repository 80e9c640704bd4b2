// The catalogue, searched and paged by the server.

import { ask } from "../api.js";
import { fill, h } from "../dom.js";
import { money, oneLine } from "../format.js";
import { empty, iconButton, table } from "../widgets.js";
import { latestOnly, number, remember, shopChoice, stock } from "./parts.js";

const TYPING_MILLISECONDS = 200;

const row = (product) => [
  h("a.strong", { href: `#/product?id=${product.id}` }, oneLine(product.name) || "Unnamed"),
  product.shop,
  oneLine(product.brand),
  oneLine(product.sku),
  [product.regular_price && h("del.muted", null, oneLine(product.regular_price)), " ", money(product)],
  stock(oneLine(product.availability)),
];

export async function productsScreen(parameters, signal) {
  const { shops } = await ask("shops");
  const [results, pager] = [h("div.card.flush"), h("div.pager")];
  let typing;

  const load = latestOnly(async (page) => {
    const filters = { text: search.value, shop: shop.value || null, page };
    if (!signal.aborted) remember("products", filters);
    return { page, ...(await ask("products", filters)) };
  }, ({ page, total, products, page_size: size }) => {
    const [first, last] = [page * size + 1, page * size + products.length];
    const turn = (name, text, to, isOpen) => iconButton(name, text, () => isOpen && load(to), { "aria-disabled": String(!isOpen) });
    fill(pager,
      h("span.muted", { role: "status" }, products.length ? `${number(first)}–${number(last)} of ${number(total)}` : "No products"),
      turn("back", "Previous page", page - 1, page > 0),
      turn("next", "Next page", page + 1, last < total));
    fill(results, products.length
      ? table(["Product", "Shop", "Brand", "SKU", "#Price", "Availability"], products.map(row))
      : empty("No products", search.value ? "None has all these words in its name, brand or codes." : "They appear when a crawl has finished."));
  });

  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(load, TYPING_MILLISECONDS, 0);
  };
  const search = h("input", { type: "search", value: parameters.get("text"), placeholder: "Search by name, brand or code", "aria-label": "Search products", maxlength: 500, autofocus: true, oninput });
  const shop = shopChoice(shops, parameters.get("shop"), () => load(0));
  await load(Number(parameters.get("page")) || 0);
  return h("div.page", null, h("h1", null, "Products"), h("div.filters", null, search, shop, pager), results);
}
