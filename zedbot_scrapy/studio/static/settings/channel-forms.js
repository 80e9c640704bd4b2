// The dialogs in which a channel is given. Its credentials go in, and are never shown again.

import { api } from "../api.js";
import { h } from "../dom.js";
import { field, select, valuesOf, wordsOf } from "../fields.js";
import { dialog, labelled } from "../widgets.js";

const USUAL_PORT = 587;
const SECURITIES = { "": "As usual for the port", starttls: "STARTTLS", tls: "TLS", none: "None" };

const store = (channel, body) => (channel ? api.put(`/channels/${channel.id}`, body) : api.post("/channels", body));
const secrecy = (channel) =>
  h(
    "small",
    null,
    channel
      ? "What is stored is never shown, so give all of it again."
      : "Its secrets are stored encrypted, and never shown again.",
  );

/** `channel` is null for a new one. */
export function editMailChannel(channel, saved) {
  async function save(element) {
    const { name, to, security, port, ...account } = valuesOf(element);
    await store(channel, {
      name,
      mail: { ...account, port: Number(port), to: wordsOf(to), security: security || null },
    });
    await saved();
  }
  const recipients = { name: "to", value: channel?.recipients.join(", "), required: true, inputmode: "email" };
  dialog(
    "Send by mail",
    "Save",
    save,
    field("To", recipients, "Put commas between several addresses."),
    h(
      "div.pair",
      null,
      field("From", { name: "from", type: "email", required: true, placeholder: "zedbot@your-shop.example" }),
      field("Name of this channel", { name: "name", value: channel?.name, placeholder: "Mail" }),
      field("Mail server", { name: "host", required: true, placeholder: "smtp.your-shop.example" }),
      field("Port", { name: "port", type: "number", min: 1, max: 65535, value: USUAL_PORT, required: true }),
      field("User", { name: "user", autocomplete: "off" }),
      field("Password", { name: "password", type: "password", autocomplete: "new-password" }),
      labelled("Encryption", select(SECURITIES, { name: "security" })),
    ),
    secrecy(channel),
  );
}

export function editUrlChannel(channel, saved) {
  const examples = "The webhook address that Slack or Teams gives you, or any URL that Apprise knows.";
  dialog(
    "Send to a chat or a webhook",
    "Save",
    (element) => store(channel, valuesOf(element)).then(() => saved()),
    field("URL", { name: "url", required: true, autocomplete: "off", inputmode: "url" }, examples),
    field("Name of this channel", { name: "name", value: channel?.name, placeholder: "That of the service" }),
    secrecy(channel),
  );
}
