// Show the screen that the address names.

import { annotatorScreen } from "./annotator/screen.js";
import { Refusal } from "./api.js";
import { changesScreen } from "./dashboard/changes.js";
import { productScreen } from "./dashboard/product.js";
import { productsScreen } from "./dashboard/products.js";
import { shopScreen } from "./dashboard/shop.js";
import { shopsScreen } from "./dashboard/shops.js";
import { fill } from "./dom.js";
import { captureScreen, startScreen } from "./start.js";
import { empty, toast } from "./widgets.js";

const SCREENS = {
  "": ["wrappers", startScreen],
  capture: ["wrappers", captureScreen],
  annotate: ["wrappers", annotatorScreen],
  shops: ["shops", shopsScreen],
  shop: ["shops", shopScreen],
  products: ["products", productsScreen],
  product: ["products", productScreen],
  changes: ["changes", changesScreen],
};

let shown = new AbortController();

/** A screen takes the address's parameters and a signal that says when it is left. */
async function show() {
  shown.abort();
  fill(document.getElementById("toasts"));
  const { signal } = (shown = new AbortController());
  const [, name, query] = location.hash.match(/^#?\/?(\w*)\??(.*)/);
  const [section, screen] = Object.hasOwn(SCREENS, name) ? SCREENS[name] : SCREENS[""];
  for (const link of document.querySelectorAll("[data-section]")) {
    link.ariaCurrent = link.dataset.section === section ? "page" : null;
  }
  const content = await screen(new URLSearchParams(query), signal).catch((error) => empty("This cannot be shown", error.message));
  if (signal.aborted) return;
  const main = fill(document.querySelector("main"), content);
  main.scrollTop = 0;
  (main.querySelector("[autofocus]") ?? main).focus();
}

addEventListener("hashchange", show);
addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message, "bad");
  if (event.reason instanceof Refusal) event.preventDefault();
});
show();
