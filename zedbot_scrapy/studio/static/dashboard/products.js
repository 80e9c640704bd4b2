// The catalogue, searched and paged by the server.

import { api } from "../api.js";
import { h } from "../dom.js";
import { money, oneLine } from "../format.js";
import { badge, empty, isolated, table } from "../widgets.js";
import { listing } from "./listing.js";
import { choice, productLink, searchInput, shopChoice, shopName, stock } from "./parts.js";

const row = ({ id, shop, host, gone_at: goneAt, record: product }) => [
  productLink(id, oneLine(product.name)),
  shopName(shop, host),
  product.brand && isolated(oneLine(product.brand)),
  product.sku && isolated(oneLine(product.sku)),
  [product.regular_price && [h("del.muted", null, oneLine(product.regular_price)), " "], money(product)],
  goneAt ? badge("bad", "Gone") : stock(oneLine(product.availability)),
];

export async function productsScreen(parameters, signal) {
  const { items: shops } = await api.get("/shops");
  const controls = {
    text: searchInput("Search products", { autofocus: true }),
    shop: shopChoice(shops),
    gone: choice("Listed or gone", [
      ["", "Listed and gone"],
      [false, "Listed"],
      [true, "Gone"],
    ]),
  };
  const draw = ({ items: products }) =>
    products.length
      ? table(["Product", "Shop", "Brand", "SKU", "#Price", "Availability"], products.map(row))
      : empty(
          "No products",
          controls.text.value
            ? "None has all these words in its name, brand or codes."
            : "They appear when a crawl has finished.",
        );
  const { elements } = await listing({ screen: "products", path: "/products", controls, draw }, parameters, signal);
  return h("div.page", null, h("h1", null, "Products"), elements);
}
