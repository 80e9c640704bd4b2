// What a new user sets up, in order: their catalogue, their competitors, the schedule and the mail.

import { api, session } from "../api.js";
import { askForShop } from "../dashboard/adding.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { editMailChannel } from "../settings/channel-forms.js";
import { editSchedule } from "../settings/schedule.js";
import { actionButton, card, cardHead, toast } from "../widgets.js";

const HIDDEN = "first steps hidden";
const FIRST_ALERTS = ["undercut", "broken"];

async function setUpMail(refresh) {
  const { channels } = await api.get("/alerts/channels");
  if (channels.length > 0) return location.assign("#/alerts");
  editMailChannel(null, async () => {
    const { items: rules } = await api.get("/alerts/rules");
    if (!rules.length) {
      for (const kind of FIRST_ALERTS) await api.post("/alerts/rules", { kind });
    }
    await refresh();
    const test = h("a.button.small", { href: "#/channels" }, "Test it");
    toast("The mail is set up. What it tells of is under Settings, Alerts.", "good", test);
  });
}

/** By the names that `GET /today` gives them. `repeat` words the button of a step that can be taken again. */
const STEPS = {
  catalogue: {
    title: "Your catalogue",
    text: "A file or a feed of your own products and prices.",
    role: "editor",
    button: "Load your catalogue",
    take: () => location.assign("#/catalogue?then=today"),
  },
  competitors: {
    title: "Your competitors",
    text: "Give each shop's address, and ZedBot finds your products in it.",
    role: "editor",
    button: "Add a competitor",
    repeat: "Add another",
    take: askForShop,
  },
  schedule: {
    title: "The schedule",
    text: "Choose when prices are refreshed each night.",
    role: "admin",
    button: "Set the time",
    take: (refresh) => editSchedule(null, refresh),
  },
  mail: {
    title: "The morning mail",
    text: "Hear who undercuts you, and when a shop breaks.",
    role: "admin",
    button: "Set up the mail",
    take: setUpMail,
  },
};

function stepAction(step, isDone, isNext, refresh) {
  if (!session.may(step.role)) return !isDone && h("small", null, `An ${step.role} does this.`);
  const text = isDone ? step.repeat : step.button;
  return text && actionButton(isNext ? "button.primary" : "button", text, () => step.take(refresh));
}

/** Once there is something to compare, the rest is optional: it can be hidden, and only admins see it. */
export function firstSteps(missing, refresh) {
  const isOptional = missing.every((name) => STEPS[name].role === "admin");
  const isUnwanted = localStorage.getItem(HIDDEN) !== null || !session.may("admin");
  if (!missing.length || (isOptional && isUnwanted)) return null;

  function entry([name, step], place) {
    const isDone = !missing.includes(name);
    return h(
      isDone ? "li.done" : "li",
      null,
      h("span.mark", null, isDone ? [icon("check"), h("span.unseen", null, "Done")] : String(place + 1)),
      h("div", null, h("h3", null, step.title), h("p.muted", null, step.text)),
      stepAction(step, isDone, name === missing[0], refresh),
    );
  }
  function hide() {
    localStorage.setItem(HIDDEN, "");
    element.remove();
    toast("The schedule and the mail are under Settings.");
  }
  const steps = Object.entries(STEPS);
  const progress = `${steps.length - missing.length} of ${steps.length} done`;
  const element = card(
    null,
    cardHead("First steps", progress, isOptional && actionButton("button.quiet", "Hide", hide)),
    h("ol.steps", null, steps.map(entry)),
  );
  return element;
}
