// The backups that the server keeps, and taking one now.

import { api } from "../api.js";
import { live } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { actionButton, card, empty, pageHead, table, toast } from "../widgets.js";

const megabytes = (bytes) => `${Math.max(bytes / 1e6, 0.1).toFixed(1)} MB`;
const row = ({ name, taken_at: takenAt, size }) => [h("strong", null, moment(takenAt)), name, megabytes(size)];

function draw({ items: backups }) {
  if (!backups.length) return card(null, empty("No backup yet", "Each night ends with one."));
  return [
    h("div.card.flush", null, table(["Taken", "File", "#Size"], backups.map(row))),
    h(
      "small.folder",
      null,
      ["They are in ", h("code", null, backups[0].folder), " on the server. Copy them to another machine too. "],
      ["To bring one back, stop the server and run ", h("code", null, "zedbot restore FILE"), "."],
    ),
  ];
}

export async function backupsScreen(_parameters, signal) {
  const view = await live(signal, (options) => api.get("/backups", {}, options), draw);
  async function take() {
    const { name } = await api.post("/backups");
    await view.refresh();
    toast(`${name} is written.`);
  }
  const lead = "A backup holds the database and your wrappers. It can be taken while crawls run.";
  return h(
    "div.page",
    null,
    pageHead("Backups", lead, actionButton("button.primary", "Back up now", take)),
    view.element,
  );
}
