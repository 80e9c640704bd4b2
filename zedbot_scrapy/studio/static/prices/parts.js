// Figures as the screens of "My prices" show them.

import { api, session } from "../api.js";
import { h } from "../dom.js";
import { money } from "../format.js";
import { actionButton, badge, dialog, isolated, notice, onlyFor, table, toast } from "../widgets.js";

const signed = (figure) => figure.replace("-", "−");

/** Above zero, I am undercut. */
export const gapBadge = (gap) => gap != null && badge(gap > 0 ? "bad" : gap < 0 ? "good" : "plain", change(gap));
export const margin = (share) => share != null && h(share < 0 ? "span.error" : "span", null, `${signed(share)}%`);
export const rank = (standing) => standing && `${standing.place} of ${standing.shops}`;
export const myProductLink = (id, name) => h("a.strong", { href: `#/my-product?id=${id}` }, isolated(name));

export const change = (percent) => percent != null && `${percent > 0 ? "+" : ""}${signed(percent)}%`;
export const marginHeading = (products) =>
  products.some((each) => each.is_margin_gross) ? "#Gross margin" : "#Margin";
export const sentence = (words) => words.charAt(0).toUpperCase() + words.slice(1);

/** A price that a sale has replaced. */
export const regularPrice = (price) => price != null && h("small", null, "was ", h("s", null, price));

/** The name above the id and the brand. A link would lose what is typed in a form beside it. */
export const myProductCell = ({ number, name, id, brand = null }, { isLinked = true } = {}) => [
  isLinked ? myProductLink(number, name) : h("strong", null, isolated(name)),
  h("small", null, isolated(id), brand && [" · ", isolated(brand)]),
];

/** A table with a last column of buttons, which a viewer does not get. */
export function decidingTable(headings, items, cells, buttons) {
  if (!session.may("editor")) return h("div.named", null, table(headings, items.map(cells)));
  const row = (item) => [...cells(item), h("div.buttons", null, buttons(item))];
  return h("div.named", null, table([...headings, ""], items.map(row)));
}

export const REVIEW_VIEWS = { review: "One by one", "review-groups": "By groups" };

/** Links between the screens that share a tab. `views` has their words by their routes. */
export function viewSwitch(name, views, current) {
  const link = ([route, text]) => h("a", { href: `#/${route}`, "aria-current": route === current && "page" }, text);
  return h("nav.switch", { "aria-label": name }, Object.entries(views).map(link));
}

/** For a toast, which goes once it is pressed. */
export function undoButton(undo) {
  const button = actionButton("button.small", "Undo", async () => {
    await undo();
    button.closest(".toast")?.remove();
  });
  return button;
}

/** It is null unless one of these offers lacks an exchange rate or a tax rate. */
export function missingRates(offers) {
  const isUnconverted = ({ obstacles }) => obstacles.includes("no_rate") || obstacles.includes("no_tax_rate");
  const shops = [...new Set(offers.filter(isUnconverted).map(({ shop }) => shop))];
  if (!shops.length) return null;
  const text = `Some offers of ${shops.join(", ")} are not ranked, because an exchange rate or a tax rate is missing.`;
  return notice("warn", text, onlyFor("editor", h("a.button", { href: "#/terms" }, "Add it")));
}

const SIDE_EFFECTS = {
  shared: (id) => `The offer stays confirmed for ${id} as well.`,
  moved: (id) => `The offer is taken from ${id}.`,
  back_in_review: (id) => `The offer was a sure match of ${id}. That pair now waits for review.`,
};

const TOLD_SIDE_EFFECTS = 3;

/** What a decision has done to other products, in sentences. */
export function sideEffects({ side_effects: effects }) {
  const told = [...new Set(effects.map(({ effect, my_id: other }) => SIDE_EFFECTS[effect](other)))];
  const untold = told.length - TOLD_SIDE_EFFECTS;
  return told.slice(0, TOLD_SIDE_EFFECTS).join(" ") + (untold > 0 ? ` The like goes for ${untold} more.` : "");
}

/** Resolves to the value of the option that the user picks, or to null. */
function pick(title, submitText, note, options) {
  return new Promise((resolve) => {
    const choices = options.map(([value, text]) =>
      h("label.check", null, h("input", { type: "radio", name: "picked", value, required: true }), text),
    );
    const take = (form) => resolve(new FormData(form).get("picked"));
    dialog(title, submitText, take, h("p", null, note), choices).addEventListener("close", () => resolve(null));
  });
}

const pickOffer = (choices) =>
  pick(
    "Which offer is it?",
    "Link",
    "The page has several offers.",
    choices.map((choice) => [choice.offer, h("span", null, isolated(choice.name), ": ", money(choice) || "no price")]),
  );

export const pickIfTaken = (refusal) =>
  pick("The offer is taken", "Confirm", refusal.message, [
    ["move", "Take it from the other product"],
    ["share", "Keep it for both"],
  ]);

/** `isMatch` is true, false, or null to take a decision back. Resolves to false if the user cancels a question. */
export async function decide(id, offers, isMatch, ifTaken = "ask") {
  let answer;
  try {
    answer = await api.post("/matches/decisions", { product: id, offers, is_match: isMatch, if_taken: ifTaken });
  } catch (refusal) {
    if (refusal.code !== "offer-taken") throw refusal;
    const picked = await pickIfTaken(refusal);
    return picked !== null && decide(id, offers, isMatch, picked);
  }
  if (answer.choices.length > 0) {
    const picked = await pickOffer(answer.choices);
    return picked !== null && decide(id, [picked], isMatch, ifTaken);
  }
  if (answer.decided.side_effects.length > 0) toast(sideEffects(answer.decided));
  return true;
}

/** The studio's own pages load nothing from other hosts, so a picture gets a frame under the policy of its shop. */
export function picture({ image, url }) {
  const box = h("div.picture", null, "No picture");
  if (!/^https?:\/\//i.test(image ?? "")) return box;
  function onload({ target: frame }) {
    const page = frame.contentDocument;
    const element = Object.assign(page.createElement("img"), { alt: "", src: image, onerror: () => frame.remove() });
    element.style.cssText =
      "position: fixed; inset: 0; width: 100%; height: 100%; background: #fff; object-fit: contain";
    page.body.append(element);
  }
  const src = `/picture?${new URLSearchParams({ page: url ?? image })}`;
  box.append(h("iframe", { src, sandbox: "allow-same-origin", title: "Picture", tabindex: "-1", onload }));
  return box;
}
