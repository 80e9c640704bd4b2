// Figures as the screens of "My prices" show them.

import { api } from "../api.js";
import { h } from "../dom.js";
import { money } from "../format.js";
import { badge, dialog, isolated, toast } from "../widgets.js";

const signed = (figure) => figure.replace("-", "−");

/** Above zero, I am undercut. */
export const gapBadge = (gap) =>
  gap != null && badge(gap > 0 ? "bad" : gap < 0 ? "good" : "plain", `${gap > 0 ? "+" : ""}${signed(gap)}%`);
export const margin = (share) => share != null && h(share < 0 ? "span.error" : "span", null, `${signed(share)}%`);
export const rank = (standing) => standing && `${standing.place} of ${standing.shops}`;
export const myProductLink = (id, name) => h("a.strong", { href: `#/my-product?id=${id}` }, isolated(name));

const SIDE_EFFECTS = {
  shared: (id) => `The offer stays confirmed for ${id} as well.`,
  moved: (id) => `The offer is taken from ${id}.`,
  back_in_review: (id) => `The offer was a sure match of ${id}. That pair now waits for review.`,
};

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

const pickIfTaken = (refusal) =>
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
  const told = answer.decided.side_effects.map(({ effect, my_id: other }) => SIDE_EFFECTS[effect](other));
  if (told.length > 0) toast([...new Set(told)].join(" "));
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
