// Figures as the screens of "My prices" show them.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { badge, isolated } from "../widgets.js";

const signed = (figure) => figure.replace("-", "−");

/** Above zero, I am undercut. */
export const gapBadge = (gap) =>
  gap != null && badge(gap > 0 ? "bad" : gap < 0 ? "good" : "plain", `${gap > 0 ? "+" : ""}${signed(gap)}%`);
export const margin = (share) => share != null && h(share < 0 ? "span.error" : "span", null, `${signed(share)}%`);
export const rank = (standing) => standing && `${standing.place} of ${standing.shops}`;
export const myProductLink = (id, name) => h("a.strong", { href: `#/my-product?id=${id}` }, isolated(name));

/** `isMatch` is true, false, or null to take a decision back. */
export const decide = (id, offers, isMatch) => ask("decide_match", { id, offers, is_match: isMatch });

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
