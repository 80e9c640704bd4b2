// The hosts on the server's own network that its users may reach.

import { api } from "../api.js";
import { live } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { card, form, pageHead, rowButton } from "../widgets.js";

const PATH = "/allowed-hosts";

export async function hostsScreen(_parameters, signal) {
  /** The list is read again first, since another admin may have changed it. */
  async function change(edit) {
    const { hosts } = await api.get(PATH);
    await api.put(PATH, { hosts: edit(hosts) });
    await view.refresh();
  }
  const entry = (host) =>
    h(
      "li",
      null,
      h("div", null, host),
      rowButton("Remove", host, () => change((hosts) => hosts.filter((other) => other !== host))),
    );
  const fixedEntry = (host) => h("li", null, h("div", null, host, h("small", null, "Set in ZEDBOT_ALLOWED_HOSTS")));
  const draw = ({ hosts, from_environment: fixed }) =>
    hosts.length + fixed.length > 0
      ? h("ul.entries", null, hosts.map(entry), fixed.map(fixedEntry))
      : h("p.muted", null, "None is allowed. Shops on the internet need no entry here.");
  const view = await live(signal, (options) => api.get(PATH, {}, options), draw);

  const input = h("input", {
    "aria-label": "Host",
    placeholder: "mail.lan:25",
    required: true,
    autocapitalize: "none",
  });
  const allow = (element) => change((hosts) => [...hosts, input.value]).then(() => element.reset());
  const lead =
    "A shop, feed or channel on the server's own network must be listed here. With no port, all its ports are open.";
  return h(
    "div.page",
    null,
    pageHead("Allowed hosts", lead),
    card(null, form("form.inline.short", allow, input, h("button.primary", null, "Allow")), view.element),
  );
}
