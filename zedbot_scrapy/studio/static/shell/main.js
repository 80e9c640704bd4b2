// Show the screen that the address names.

import { api, needsLogin, Refusal, session } from "../api.js";
import { fill, h } from "../dom.js";
import { firstAdminScreen, loginScreen, showUser } from "../login.js";
import { toast } from "../widgets.js";
import { mayOpen, sectionLink, showCounts, showEntries, tabsOf } from "./navigation.js";
import { ROUTES } from "./routes.js";

const SCROLL_REST_MILLISECONDS = 100;

const main = document.querySelector("main");
let shown = new AbortController();
let scrolling;

const failure = (title, message, ...waysOn) =>
  h("div.empty", null, h("h1", null, title), h("p", null, message), h("div.buttons.centred", null, waysOn));
const tryAgain = () => h("button", { onclick: show }, "Try again");
const loading = () => h("div.page.loading", { role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i"));

/** One person's studio with no catalogue is there to make wrappers. */
async function home() {
  if (session.user.has_account) return "today";
  const { source } = await api.get("/matching");
  return source ? "today" : "wrappers";
}

async function routed(name, parameters, signal) {
  const isKnown = location.pathname === "/" && Object.hasOwn(ROUTES, name);
  showEntries(isKnown ? name : null);
  if (!isKnown) return failure("There is no such page", "Its address may have been mistyped.", sectionLink("Shops"));
  const route = ROUTES[name];
  if (!mayOpen(route)) {
    const reason = session.user.has_account ? `It takes the role of an ${route.role}.` : "Only a team's server has it.";
    return failure("This page is not open to you", reason, sectionLink(route.section));
  }
  const tabs = tabsOf(name);
  fill(main, tabs, loading());
  showCounts();
  try {
    return [tabs, await route.screen(parameters, signal)];
  } catch (error) {
    if (signal.aborted) return null; // It was left meanwhile, as when the session has ended.
    return [tabs, failure("This cannot be shown", error.message, tryAgain(), sectionLink(route.section))];
  }
}

async function content(signal) {
  const [, given, query] = location.hash.match(/^#?\/?([^?]*?)\/?(?:\?(.*))?$/);
  const parameters = new URLSearchParams(query);
  if (given === "first-admin") return firstAdminScreen(parameters);
  let name;
  try {
    session.user ??= await api.get("/session");
    name = given || (await home());
  } catch (error) {
    showEntries(null);
    return needsLogin(error) ? loginScreen(show) : failure("This cannot be shown", error.message, tryAgain());
  }
  if (signal.aborted) return null;
  showUser();
  return routed(name, parameters, signal);
}

/** A screen reader hears the new screen's heading, and Tab goes on from there. */
function takeFocus() {
  const heading = main.querySelector("h1");
  heading?.setAttribute("tabindex", "-1");
  const first = /** @type {HTMLElement} */ (main.querySelector("[autofocus]") ?? heading ?? main);
  first.focus({ preventScroll: true });
}

async function show() {
  shown.abort();
  clearTimeout(scrolling);
  fill(document.getElementById("toasts"));
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  shown = new AbortController();
  const { signal } = shown;
  const scroll = history.state?.scroll ?? 0;
  const elements = await content(signal);
  if (signal.aborted) return;
  showUser();
  fill(main, elements);
  const heading = main.querySelector("h1, .empty h2")?.firstChild?.textContent;
  document.title = [!main.querySelector(".annotator") && heading, "ZedBot Studio"].filter(Boolean).join(" · ");
  takeFocus();
  main.scrollTop = scroll;
}

// It is `main` that scrolls, not the window, so the browser cannot bring the place back by itself.
const rememberScroll = () => history.replaceState({ scroll: main.scrollTop }, "");
main.addEventListener("click", rememberScroll, { capture: true });
main.addEventListener("scroll", () => {
  clearTimeout(scrolling);
  scrolling = setTimeout(rememberScroll, SCROLL_REST_MILLISECONDS);
});
document.getElementById("skip").addEventListener("click", takeFocus);
addEventListener("hashchange", show);
addEventListener("logged-out", show);
addEventListener("recount", showCounts);
addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message, "bad");
  if (event.reason instanceof Refusal) event.preventDefault();
});
show();
