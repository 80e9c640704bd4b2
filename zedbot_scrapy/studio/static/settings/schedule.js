// When the night runs, running it now, and the nights that have run.

import { api, outcome, session } from "../api.js";
import { live } from "../dashboard/parts.js";
import { h } from "../dom.js";
import { field, valuesOf } from "../fields.js";
import { moment } from "../format.js";
import { actionButton, card, cardHead, dialog, notice, onlyFor, pageHead, toast } from "../widgets.js";
import { nightsTable, stepList } from "./nights.js";

const USUAL_TIME = "03:00";
const SHOWN_NIGHTS = 30;

/** `schedule` is null if there is none yet. */
export function editSchedule(schedule, refresh) {
  const zone = schedule?.zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = Intl.supportedValuesOf("timeZone").map((name) => h("option", null, name));
  dialog(
    "When should the night run?",
    "Save",
    (element) => api.put("/schedule", valuesOf(element)).then(() => refresh()),
    h(
      "div.pair",
      null,
      field("Time", { name: "at", type: "time", value: schedule?.at ?? USUAL_TIME, required: true }),
      field("Time zone", { name: "zone", value: zone, list: "zones", required: true, autocomplete: "off" }),
    ),
    h("datalist", { id: "zones" }, zones),
    h("small", null, "Leave enough hours for your largest shop before you want the mail."),
  );
}

function scheduleCard(schedule, refresh) {
  const turnOff = () => api.delete("/schedule").then(() => refresh());
  const buttons = onlyFor(
    "admin",
    schedule && actionButton("button", "Turn off", turnOff),
    actionButton(schedule ? "button" : "button.primary", schedule ? "Change…" : "Set the time", () =>
      editSchedule(schedule, refresh),
    ),
  );
  const head = schedule
    ? cardHead(
        `Every night at ${schedule.at}`,
        `${schedule.zone}. The next is on ${moment(schedule.next_at)}.`,
        buttons,
      )
    : cardHead("No time is set", "Prices are refreshed only when someone runs the night or crawls a shop.", buttons);
  const clockless = ["This studio has no clock. The schedule is kept by ", h("code", null, "zedbot serve"), "."];
  return card(null, head, !session.user.has_account && notice("info", clockless));
}

/** A night is listed only once its process has started, so the button stays at work until then. */
async function startNight() {
  const { job_id: id } = await api.post("/nights");
  const hasBegun = async () => (await api.get("/nights", { limit: 1 })).items[0]?.state === "running";
  await outcome(await api.get(`/jobs/${id}`), hasBegun);
}

function nightButton(latest, refresh) {
  const stop = () => api.post("/nights/stop").then(() => toast("The night stops as soon as it can."));
  if (latest?.state === "running") return actionButton("button", "Stop the night", stop);
  const canResume = ["stopped", "interrupted"].includes(latest?.state);
  const start = () => startNight().finally(refresh);
  return actionButton("button.primary", canResume ? "Resume the night" : "Run the night now", start);
}

export async function scheduleScreen(_parameters, signal) {
  async function load(options) {
    const { schedule } = await api.get("/schedule", {}, options);
    const { items: nights } = await api.get("/nights", { limit: SHOWN_NIGHTS }, options);
    return { schedule, nights };
  }
  const refresh = () => view.refresh();
  const isRunning = ({ nights }) => nights[0]?.state === "running";
  const draw = ({ schedule, nights }) => [
    pageHead(
      "Schedule",
      "A night reloads your catalogue, crawls, matches, suggests prices, sends the mail and backs up.",
      onlyFor("editor", nightButton(nights[0], refresh)),
    ),
    scheduleCard(schedule, refresh),
    isRunning({ nights }) && card("Running now", stepList(nights[0])),
    nightsTable(nights),
  ];
  const view = await live(signal, load, draw, isRunning);
  return h("div.page", null, view.element);
}
