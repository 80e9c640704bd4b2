// Who may log in, in which role, and what they have done lately.

import { api, session } from "../api.js";
import { live, when } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { field, group, option, valuesOf } from "../fields.js";
import { label } from "../format.js";
import { newPasswordField } from "../login.js";
import {
  actionButton,
  badge,
  card,
  confirmLoss,
  dialog,
  pageHead,
  panel,
  rowButton,
  table,
  toast,
} from "../widgets.js";
import { tokenList } from "./tokens.js";

const SHOWN_ACTIONS = 20;
export const ROLES = {
  viewer: { title: "Viewer", text: "Reads and downloads, and changes nothing." },
  editor: { title: "Editor", text: "Also decides matches, sets prices, adds shops and loads the catalogue." },
  admin: { title: "Admin", text: "Also manages users, shops' settings, the schedule, channels and backups." },
};

const pathOf = (user) => `/users/${encodeURIComponent(user.name)}`;
const isMe = (user) => user.name === session.user.name;

function roleChoice(current) {
  const entry = ([value, { title, text }]) => option(title, text, { name: "role", value, checked: value === current });
  return group("Role", Object.entries(ROLES).map(entry));
}

function add(refresh) {
  dialog(
    "A new user",
    "Add user",
    (element) => api.post("/users", valuesOf(element)).then(refresh),
    field("Name", { name: "name", required: true, maxlength: 100, autocomplete: "off", autocapitalize: "none" }),
    newPasswordField("Password"),
    roleChoice("viewer"),
  );
}

function changeRole(user, refresh) {
  async function save(element) {
    await api.put(`${pathOf(user)}/role`, valuesOf(element));
    if (isMe(user)) location.reload();
    else await refresh();
  }
  dialog(`Role of ${user.name}`, "Save", save, roleChoice(user.role));
}

function setPassword(user) {
  async function save(element) {
    await api.put(`${pathOf(user)}/password`, valuesOf(element));
    toast(`${user.name} has a new password, and is logged out everywhere.`);
  }
  dialog(`Password of ${user.name}`, "Save", save, newPasswordField("New password"));
}

async function showTokens(user) {
  const path = `${pathOf(user)}/tokens`;
  const { items: tokens } = await api.get(path);
  function revoked() {
    element.close();
    toast("The token is revoked.");
  }
  const element = panel(`Tokens of ${user.name}`, tokenList(tokens, path, revoked));
}

function remove(user, refresh) {
  const warning = h("p", null, "Their sessions and tokens end at once. What they decided stays, under their name.");
  confirmLoss(`Remove ${user.name}?`, "Remove user", () => api.delete(pathOf(user)).then(refresh), warning);
}

const userEntry = (user, refresh) =>
  h(
    "li",
    null,
    h(
      "div",
      null,
      h("strong", null, user.name, " ", isMe(user) && badge("live", "You")),
      h("small", null, label(user.role)),
    ),
    h(
      "span.buttons",
      null,
      rowButton("Role…", `of ${user.name}`, () => changeRole(user, refresh)),
      !isMe(user) && [
        rowButton("Password…", `of ${user.name}`, () => setPassword(user)),
        rowButton("Tokens…", `of ${user.name}`, () => showTokens(user)),
        rowButton("Remove…", user.name, () => remove(user, refresh)),
      ],
    ),
  );

const actionRow = ({ name, subject, by, at }) => [[label(name), h("small", null, subject)], by, when(at)];

export async function usersScreen(_parameters, signal) {
  async function load(options) {
    const { items: users } = await api.get("/users", {}, options);
    const { items: actions } = await api.get("/activity", { limit: SHOWN_ACTIONS }, options);
    return { users, actions };
  }
  const refresh = () => view.refresh();
  function draw({ users, actions }) {
    const entries = users.map((user) => userEntry(user, refresh));
    return [
      card(null, h("ul.entries", null, entries)),
      actions.length > 0 &&
        card("Latest changes", h("div.edge-to-edge", null, table(["What", "Who", "When"], actions.map(actionRow)))),
    ];
  }
  const view = await live(signal, load, draw);
  const addButton = actionButton("button.primary", "Add a user…", () => add(refresh));
  return h("div.page", null, pageHead("Users", "Who may log in, and what each may do.", addButton), view.element);
}
