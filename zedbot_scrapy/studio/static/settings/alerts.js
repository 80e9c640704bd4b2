// The alert rules, and what the next digest would say.

import { api } from "../api.js";
import { live } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { count, moment } from "../format.js";
import { actionButton, card, empty, notice, onlyFor, pageHead, rowButton, showText } from "../widgets.js";
import { addAlertRule } from "./alert-form.js";

async function preview() {
  const { title, lines, more } = await api.get("/alerts/digest");
  const rest = more > 0 ? [`And ${count(more, "more line")}.`] : [];
  showText("The next digest", [title, "", ...lines, ...rest].join("\n").trim());
}

function channelsNote({ channels, fault }) {
  const link = onlyFor("admin", h("a.button", { href: "#/channels" }, "Go to Channels"));
  if (fault) return notice("bad", fault, link);
  if (!channels.length) return notice("warn", "No channel is set, so nothing is sent yet.", link);
  return h("small", null, `The digest goes to: ${channels.join(", ")}.`);
}

function entry({ number, words, made_by: maker, made_at: madeAt }, refresh) {
  const remove = () => api.delete(`/alerts/rules/${number}`).finally(refresh);
  return h(
    "li",
    null,
    h("div", null, words, maker && h("small", null, `Made by ${maker} on ${moment(madeAt)}`)),
    onlyFor("editor", rowButton("Remove", words, remove)),
  );
}

export async function alertsScreen(_parameters, signal) {
  const refresh = () => view.refresh();
  function draw(rules) {
    const entries = rules.items.map((rule) => entry(rule, refresh));
    const add = actionButton("button.primary", "Add a rule…", () => addAlertRule(rules, refresh));
    return [
      pageHead(
        "Alerts",
        "What the morning's digest tells of. Each event is told once.",
        entries.length > 0 && actionButton("button", "Preview", preview),
        onlyFor("editor", add),
      ),
      card(
        null,
        entries.length
          ? h("ul.entries", null, entries)
          : empty("No rule yet", "A rule says what is worth a mail, such as a competitor that undercuts you."),
      ),
    ];
  }
  const view = await live(signal, (options) => api.get("/alerts/rules", {}, options), draw);
  return h("div.page", null, view.element, channelsNote(await api.get("/alerts/channels")));
}
