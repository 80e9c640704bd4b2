// Who is using the pages: logging in and out, and making the first admin.

import { api, session } from "./api.js";
import { fill, h } from "./dom.js";
import { actionButton, form, labelled } from "./widgets.js";

const SHORTEST_PASSWORD = 12;

const nameInput = () =>
  h("input", { autocomplete: "username", autocapitalize: "none", maxlength: 100, required: true, autofocus: true });
const passwordInput = (autocomplete, minlength) =>
  h("input", { type: "password", autocomplete, minlength, required: true });

export function newPasswordField(text) {
  const input = passwordInput("new-password", SHORTEST_PASSWORD);
  input.name = "password";
  return labelled(text, input, `At least ${SHORTEST_PASSWORD} characters. A few words make a good one.`);
}

const page = (title, action, ...content) =>
  h("div.page.login", null, form("form.card", action, h("h1", null, title), ...content));

/** `enter` is called once the user is in. The address stays as it is, so they land where they were going. */
export function loginScreen(enter) {
  const name = nameInput();
  const password = passwordInput("current-password");
  async function logIn() {
    session.user = await api.post("/session", { name: name.value, password: password.value });
    enter();
  }
  return page(
    "Log in",
    logIn,
    labelled("Name", name),
    labelled("Password", password, "If you have lost it, an admin can give you a new one."),
    h("button.primary", null, "Log in"),
  );
}

export function firstAdminScreen(parameters) {
  const name = nameInput();
  const passwordField = newPasswordField("Password");
  const password = passwordField.control;
  const repeated = passwordInput("new-password");
  async function create() {
    if (password.value !== repeated.value) throw new Error("The two passwords differ.");
    const admin = { key: parameters.get("key") ?? "", name: name.value, password: password.value };
    session.user = await api.post("/session/first-admin", admin);
    location.replace("#/");
  }
  return page(
    "Welcome to ZedBot",
    create,
    h("p.muted", null, "Make the first admin, who can then add the others."),
    labelled("Name", name),
    passwordField,
    labelled("Password again", repeated),
    h("button.primary", null, "Create admin"),
  );
}

export async function logOut() {
  await api.delete("/session");
  history.replaceState(null, "", "/");
  location.reload();
}

/** Show in the top bar who is logged in. */
export function showUser() {
  const { user } = session;
  fill(
    document.getElementById("user"),
    user?.has_account && [h("a", { href: "/#/account" }, user.name), actionButton("button.small", "Log out", logOut)],
  );
}
