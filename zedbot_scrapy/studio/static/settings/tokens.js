// A user's API tokens, as they and an admin see them.

import { api } from "../api.js";
import { when } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { confirmLoss, rowButton } from "../widgets.js";

/** `path` is where the API lists them. */
export function tokenList(tokens, path, revoked) {
  function entry({ id, label, used_at: usedAt, expires_at: expiresAt }) {
    const name = label || `Token ${id}`;
    const revoke = () => api.delete(`${path}/${id}`).then(() => revoked());
    const warning = h("p", null, "A program that uses it is no longer let in.");
    const use = usedAt ? ["Last used ", when(usedAt), "."] : "Never used.";
    return h(
      "li",
      null,
      h("div", null, h("strong", null, name), h("small", null, use, expiresAt && ` Ends on ${moment(expiresAt)}.`)),
      rowButton("Revoke…", name, () => confirmLoss(`Revoke ${name}?`, "Revoke token", revoke, warning)),
    );
  }
  return tokens.length ? h("ul.entries", null, tokens.map(entry)) : h("p.muted", null, "There is no token.");
}
