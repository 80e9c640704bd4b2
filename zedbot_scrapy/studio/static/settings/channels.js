// Where the morning's digest goes, each channel with a test message.

import { api } from "../api.js";
import { live } from "../dashboard/parts.js";
import { fill, h } from "../dom.js";
import { actionButton, badge, card, confirmLoss, empty, pageHead, rowButton } from "../widgets.js";
import { editMailChannel, editUrlChannel } from "./channel-forms.js";

const outcome = ({ channel, fault }) =>
  h(
    "li",
    null,
    h("div", null, channel, fault && h("small.error", null, fault)),
    fault ? badge("bad", "Not reached") : badge("good", "Sent"),
  );

function remove(channel, refresh) {
  const action = () => api.delete(`/channels/${channel.id}`).then(refresh);
  confirmLoss(`Remove ${channel.name}?`, "Remove channel", action, h("p", null, "Its credentials are deleted too."));
}

function entry(channel, refresh, showTest) {
  const { id, name, service, recipients, fault } = channel;
  const edit = recipients.length ? editMailChannel : editUrlChannel;
  const where = id === null ? "Set by whoever runs ZedBot, in ZEDBOT_ALERT_URLS" : recipients.join(", ") || service;
  return h(
    "li",
    null,
    h("div", null, h("strong", null, name), h("small", null, where), fault && h("small.error", null, fault)),
    id !== null &&
      h(
        "span.buttons",
        null,
        rowButton("Test", name, async () => showTest([await api.post(`/channels/${id}/test`)])),
        rowButton("Change…", name, () => edit(channel, refresh)),
        rowButton("Remove…", name, () => remove(channel, refresh)),
      ),
  );
}

export async function channelsScreen(_parameters, signal) {
  const tested = h("div.following", { "aria-live": "polite" });
  const showTest = (deliveries) =>
    fill(tested, card("The test message", h("ul.entries", null, deliveries.map(outcome))));
  const testAll = async () => showTest((await api.post("/channels/test")).items);
  function refresh() {
    fill(tested);
    return view.refresh();
  }

  function draw({ items: channels }) {
    if (!channels.length) return card(null, empty("No channel is set", "Nothing is sent until there is one."));
    const needsTestOfAll = channels.length > 1 || channels[0].id === null;
    const entries = channels.map((channel) => entry(channel, refresh, showTest));
    return card(
      null,
      h("ul.entries", null, entries),
      needsTestOfAll && h("div.buttons.left", null, actionButton("button", "Send a test message", testAll)),
    );
  }
  const view = await live(signal, (options) => api.get("/channels", {}, options), draw);
  const head = pageHead(
    "Channels",
    "Where the morning's digest is sent. Mail gets all of it, and a chat the short form.",
    actionButton("button", "Add chat or webhook…", () => editUrlChannel(null, refresh)),
    actionButton("button.primary", "Add mail…", () => editMailChannel(null, refresh)),
  );
  return h("div.page", null, head, view.element, tested);
}
