// The wrapper's own settings.

import { h } from "../dom.js";
import { checkbox, datasetInput, dialog, labelled } from "../widgets.js";
import { edit, session } from "./session.js";

export function editSettings() {
  const { wrapper } = session.draft;
  const starts = h("textarea", { rows: 2, value: [wrapper.start_urls ?? []].flat().join("\n") });
  const dataset = datasetInput({ value: wrapper.dataset });
  const locale = h("input", { value: wrapper.locale, placeholder: "As the page says" });
  const threshold = h("input", {
    type: "number",
    min: 0,
    max: 100,
    step: "any",
    value: wrapper.threshold == null ? null : Number((wrapper.threshold * 100).toPrecision(12)),
    placeholder: "50",
  });
  const delay = h("input", { type: "number", min: 0, step: "any", value: wrapper.delay, placeholder: "1" });
  const render = checkbox("Run JavaScript: slower, for shops that show nothing without it", {
    checked: Boolean(wrapper.render),
  });
  const multiple = checkbox("Each page lists several records (begins the fields again)", {
    checked: Boolean(wrapper.multiple),
  });

  function values() {
    const urls = starts.value.split(/\s+/).filter(Boolean);
    return {
      start_urls: urls.length ? urls : undefined,
      dataset: dataset.value.trim() || undefined,
      locale: locale.value.trim() || undefined,
      threshold: threshold.value ? Number((threshold.value / 100).toPrecision(12)) : undefined,
      delay: delay.value ? Number(delay.value) : undefined,
      render: render.control.checked ? wrapper.render || true : undefined,
    };
  }
  const shown = values();

  /** A setting that the user has left alone keeps its own spelling. */
  function alter(draft) {
    for (const [name, value] of Object.entries(values())) {
      if (JSON.stringify(value) !== JSON.stringify(shown[name])) draft.wrapper[name] = value;
    }
    if (multiple.control.checked === Boolean(wrapper.multiple)) return;
    Object.assign(draft.wrapper, {
      multiple: multiple.control.checked || undefined,
      selector: undefined,
      within: undefined,
      options: undefined,
      children: {},
    });
    Object.assign(draft, { clicks: {}, blanks: {}, suggested: [] });
  }

  const apply = () => edit("refetch", { everything: render.control.checked !== Boolean(wrapper.render) }, { alter });
  dialog(
    "Settings",
    "Apply",
    apply,
    labelled("Where the crawl starts", starts, "One address a line."),
    h(
      "div.pair",
      null,
      labelled("Dataset", dataset),
      labelled("Language and country", locale, "Such as de-DE. It decides how 1.299 is read."),
      labelled("Lowest score kept, in %", threshold),
      labelled("Seconds between fetches", delay),
    ),
    render,
    multiple,
  );
}
