// My own login: its password and its API tokens.

import { api, session } from "../api.js";
import { live } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { field, valuesOf } from "../fields.js";
import { logOut, newPasswordField } from "../login.js";
import { actionButton, card, cardHead, dialog, pageHead, showText, toast } from "../widgets.js";
import { tokenList } from "./tokens.js";
import { ROLES } from "./users.js";

const TOKENS = "/session/tokens";
const LONGEST_DAYS = 3650;

function changePassword() {
  async function save(element) {
    const { repeated, ...passwords } = valuesOf(element);
    if (repeated !== passwords.password) throw new Error("The two new passwords differ.");
    await api.put("/session/password", passwords);
    toast("Your password is changed, and your other sessions have ended.");
  }
  const secret = { type: "password", required: true };
  dialog(
    "Change your password",
    "Change password",
    save,
    field("Present password", { ...secret, name: "old_password", autocomplete: "current-password" }),
    newPasswordField("New password"),
    field("New password again", { ...secret, name: "repeated", autocomplete: "new-password" }),
  );
}

function addToken(refresh) {
  async function add(element) {
    const { label, days } = valuesOf(element);
    const { token } = await api.post(TOKENS, { label, days: days ? Number(days) : null });
    await refresh();
    showText("Your new token", token, "Copy it now. It is shown only this once.");
  }
  dialog(
    "A new token",
    "Make token",
    add,
    field("What it is for", { name: "label", required: true, maxlength: 100 }),
    field("Days until it ends", { name: "days", type: "number", min: 1, max: LONGEST_DAYS, placeholder: "Never" }),
  );
}

export async function accountScreen(_parameters, signal) {
  const { name, role } = session.user;
  const refresh = () => tokens.refresh();
  const load = (options) => api.get(TOKENS, {}, options);
  const tokens = await live(signal, load, ({ items }) => tokenList(items, TOKENS, refresh));
  const change = actionButton("button", "Change password…", changePassword);
  const add = actionButton("button", "New token…", () => addToken(refresh));
  return h(
    "div.page",
    null,
    pageHead("My login", null, actionButton("button", "Log out", logOut)),
    card(null, cardHead(name, `${ROLES[role].title}. ${ROLES[role].text}`, change)),
    card(null, cardHead("API tokens", "With one, a program can do what you can.", add), tokens.element),
  );
}
