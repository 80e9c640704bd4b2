// Show the screen that the address names.

import { annotatorScreen } from "./annotator/screen.js";
import { api, needsLogin, Refusal, session } from "./api.js";
import { changesScreen } from "./dashboard/changes.js";
import { productScreen } from "./dashboard/product.js";
import { productsScreen } from "./dashboard/products.js";
import { shopScreen } from "./dashboard/shop.js";
import { shopsScreen } from "./dashboard/shops.js";
import { fill, h } from "./dom.js";
import { firstAdminScreen, loginScreen, showUser } from "./login.js";
import { alertsScreen } from "./prices/alerts.js";
import { catalogueScreen } from "./prices/catalogue.js";
import { positionScreen } from "./prices/position.js";
import { myProductScreen } from "./prices/product.js";
import { reviewScreen } from "./prices/review.js";
import { termsScreen } from "./prices/terms.js";
import { referenceScreen } from "./reference.js";
import { captureScreen, startScreen } from "./start.js";
import { empty, toast } from "./widgets.js";

/**
 * By the name in `#/NAME?PARAMETERS`: the section of the top bar, and the screen.
 * A screen takes the parameters and a signal that says when it is left, and resolves to an element.
 */
const SCREENS = {
  "": ["wrappers", startScreen],
  capture: ["wrappers", captureScreen],
  annotate: ["wrappers", annotatorScreen],
  shops: ["shops", shopsScreen],
  shop: ["shops", shopScreen],
  products: ["products", productsScreen],
  product: ["products", productScreen],
  changes: ["changes", changesScreen],
  position: ["prices", positionScreen],
  "my-product": ["prices", myProductScreen],
  review: ["prices", reviewScreen],
  catalogue: ["prices", catalogueScreen],
  terms: ["prices", termsScreen],
  alerts: ["prices", alertsScreen],
  api: ["shops", referenceScreen],
};

const SCROLL_REST_MILLISECONDS = 100;

const main = document.querySelector("main");
let shown = new AbortController();
let scrolling;

function failure(title, message, section) {
  const link = document.querySelector(`[data-section="${section}"]`);
  return empty(title, message, h("br"), h("a", { href: link.getAttribute("href") }, `Go to ${link.textContent}`));
}

async function content(signal) {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*?)\/?(?:\?(.*))?$/);
  if (name === "first-admin") return firstAdminScreen(new URLSearchParams(query));
  try {
    session.user ??= await api.get("/session");
  } catch (error) {
    return needsLogin(error) ? loginScreen(show) : empty("This cannot be shown", error.message);
  }
  const [section, screen] = location.pathname === "/" && Object.hasOwn(SCREENS, name) ? SCREENS[name] : [];
  for (const link of document.querySelectorAll("[data-section]")) {
    link.ariaCurrent = link.getAttribute("data-section") === section ? "page" : null;
  }
  if (!screen) return empty("There is no such page", h("a", { href: "/#/shops" }, "Go to Shops"));
  if (section === "wrappers" && !session.may("editor")) {
    location.replace("#/shops");
    return null;
  }
  return screen(new URLSearchParams(query), signal).catch((error) =>
    failure("This cannot be shown", error.message, section),
  );
}

async function show() {
  shown.abort();
  clearTimeout(scrolling);
  fill(document.getElementById("toasts"));
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  shown = new AbortController();
  const { signal } = shown;
  const element = await content(signal);
  if (signal.aborted) return;
  showUser();
  fill(main, element);
  const heading = main.querySelector("h1, .empty h2")?.firstChild?.textContent;
  document.title = [!main.querySelector(".annotator") && heading, "ZedBot Studio"].filter(Boolean).join(" · ");
  const first = /** @type {HTMLElement} */ (main.querySelector("[autofocus]") ?? main);
  first.focus({ preventScroll: true });
  main.scrollTop = history.state?.scroll ?? 0;
}

// It is `main` that scrolls, not the window, so the browser cannot bring the place back by itself.
const rememberScroll = () => history.replaceState({ scroll: main.scrollTop }, "");
main.addEventListener("click", rememberScroll, { capture: true });
main.addEventListener("scroll", () => {
  clearTimeout(scrolling);
  scrolling = setTimeout(rememberScroll, SCROLL_REST_MILLISECONDS);
});
addEventListener("hashchange", show);
addEventListener("logged-out", show);
addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message, "bad");
  if (event.reason instanceof Refusal) event.preventDefault();
});
show();
