// My catalogue: where it comes from, and loading it from a file, an address or a crawled shop.

import { api, outcome, Refusal } from "../api.js";
import { choice, shopTitle, when } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { field, valuesOf } from "../fields.js";
import { count } from "../format.js";
import {
  actionButton,
  card,
  cardHead,
  confirmLoss,
  dialog,
  goWith,
  isolated,
  notice,
  onlyFor,
  rowButton,
  toast,
} from "../widgets.js";
import { confirmation } from "./columns.js";
import { pricesScreen } from "./section.js";

const MOST_MEGABYTES = 64;

/** @returns {Promise<import("./columns.js").Source>} */
async function sentFile(file) {
  if (file.size > MOST_MEGABYTES * 1e6) {
    throw new Refusal(`A file may have ${MOST_MEGABYTES} MB. Load a larger one from its address, or in parts.`);
  }
  const { upload } = await api.post("/catalogue/uploads", file, { name: file.name });
  return {
    name: file.name,
    trial: (choices) => api.post(`/catalogue/uploads/${upload}/trial`, choices),
    load: async (choices) => (await outcome(await api.post(`/catalogue/uploads/${upload}/load`, choices))).message,
  };
}

/** @returns {import("./columns.js").Source} */
function fileAt(url) {
  async function load(choices) {
    const { products } = await api.post("/catalogue/addresses", { ...choices, url });
    return `Loaded ${count(products, "product")}. The address is read again each night.`;
  }
  return {
    name: URL.parse(url)?.pathname.split("/").at(-1) || "the address",
    trial: (choices) => api.post("/catalogue/addresses/trial", { ...choices, url }),
    load,
  };
}

function askForAddress(open) {
  const attributes = { name: "url", type: "url", placeholder: "https://shop.example/feed.xml", required: true };
  dialog(
    "Load from an address",
    "Read it",
    (element) => open(fileAt(valuesOf(element).url)),
    field("Address of your feed", attributes, "It is read again each night, so your prices stay up to date."),
  );
}

/** Do `action(false)`. If it would set aside much of the catalogue, ask, and then do `action(true)`. */
async function askingIfMuchIsLost(action) {
  try {
    await action(false);
  } catch (refusal) {
    if (refusal.code !== "sets-aside-much") throw refusal;
    confirmLoss("Set these products aside?", "Set them aside", () => action(true), h("p", null, refusal.message));
  }
}

function followShop(shops, loaded) {
  const shop = choice(
    "My shop",
    shops.map((each) => [each.id, shopTitle(each)]),
  );
  async function follow(confirmed) {
    const { message } = await api.put("/catalogue/shop", { shop_id: Number(shop.value), confirmed });
    loaded(message);
  }
  const effect = "Its products take the place of your catalogue, and follow its crawls. It is then no competitor.";
  const title = "Use a crawled shop as my catalogue";
  dialog(title, "Use this shop", () => askingIfMuchIsLost(follow), h("p", null, effect), shop);
}

function chooseMyShop(shops, refresh) {
  const hosts = [...new Set(shops.map(({ host }) => host))];
  const host = choice("My shop", [["", "None of them"], ...hosts.map((each) => [each, each])]);
  const store = () => api.put("/catalogue/my-shops", { hosts: host.value ? [host.value] : [] }).then(refresh);
  dialog("Which shop is mine?", "Save", store, h("p", null, "Your own shop is left out of your competitors."), host);
}

function addressesCard(urls, refresh) {
  const faults = h("div.following", { role: "alert" });
  async function reload(confirmed) {
    const { items: reloads } = await api.post("/catalogue/reload", {}, { confirmed });
    const unconfirmed = reloads.find(({ needs_confirming: needsConfirming }) => needsConfirming);
    if (unconfirmed) throw Object.assign(new Refusal(unconfirmed.error), { code: "sets-aside-much" });
    const failed = reloads.filter(({ error }) => error);
    fill(
      faults,
      failed.map(({ error }) => notice("bad", error)),
    );
    if (failed.length) return;
    await refresh();
    toast("The catalogue is reloaded.");
  }
  const forget = (url) => api.delete("/catalogue/addresses", { url }).then(refresh);
  const entry = (url) =>
    h(
      "li",
      null,
      h("div", null, url),
      onlyFor(
        "editor",
        rowButton("Stop reloading", url, () => forget(url)),
      ),
    );
  const reloadButton = actionButton("button", "Reload now", () => askingIfMuchIsLost(reload));
  return card(
    null,
    cardHead("Reloaded each night", null, onlyFor("editor", reloadButton)),
    h("ul.entries", null, urls.map(entry)),
    faults,
  );
}

function statusCard(status, shops, refresh) {
  const title = [count(status.products, "product"), " from ", isolated(status.source)];
  const newest = status.newest_price_at && ["Prices last loaded ", when(status.newest_price_at), ". "];
  const choose = actionButton("button", "Say which shop is mine…", () => chooseMyShop(shops, refresh));
  const waiting = status.waiting_links.length;
  return card(
    null,
    cardHead(title, [newest, status.own_shop], shops.length > 0 && onlyFor("editor", choose)),
    waiting > 0 && h("small", null, `No single offer is found yet behind ${count(waiting, "link")} to competitors.`),
  );
}

function loadingCard(hasCatalogue, stocked, open, loaded) {
  const send = async (file) => open(await sentFile(file));
  const onchange = () => send(input.files[0]).finally(() => (input.value = ""));
  const input = h("input", { type: "file", hidden: true, onchange });
  async function ondrop(event) {
    event.preventDefault();
    if (event.dataTransfer.files.length) await send(event.dataTransfer.files[0]);
  }
  return h(
    "section.card",
    { ondrop, ondragover: (event) => event.preventDefault() },
    cardHead(
      hasCatalogue ? "Load it again" : "Your own products",
      "Drop a CSV file, an XLSX workbook, a merchant feed or your platform's export here. Products are known by id.",
      stocked.length > 0 && h("button", { onclick: () => followShop(stocked, loaded) }, "Use a crawled shop…"),
      h("button", { onclick: () => askForAddress(open) }, "From an address…"),
      h("button.primary", { onclick: () => input.click() }, "Choose a file…"),
      input,
    ),
  );
}

async function build(parameters, _signal, { source }) {
  const { items: shops } = await api.get("/shops");
  const present = h("div.following");
  const chosen = h("div.following");
  const loaded = (message) => goWith(parameters.get("then") === "today" ? "#/today" : "#/position", message);

  async function refresh() {
    const status = await api.get("/catalogue");
    fill(
      present,
      status.source && statusCard(status, shops, refresh),
      status.remembered.length > 0 && addressesCard(status.remembered, refresh),
    );
  }
  async function open(file) {
    fill(chosen);
    fill(chosen, await confirmation(file, Boolean(source), loaded));
  }

  await refresh();
  const stocked = shops.filter((shop) => shop.products > 0);
  const loading = onlyFor("editor", loadingCard(Boolean(source), stocked, open, loaded), chosen);
  return {
    elements: [present, loading ?? (!source && notice("info", "No catalogue is loaded. An editor does that."))],
  };
}

export const catalogueScreen = pricesScreen("Catalogue", build, { needsCatalogue: false });
