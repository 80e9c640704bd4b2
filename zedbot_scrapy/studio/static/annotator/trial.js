// A trial crawl, and its records as they arrive.

import { ask } from "../api.js";
import { fill, h } from "../dom.js";
import { count, fieldsOf, label, oneLine, percent } from "../format.js";
import { icon } from "../icons.js";
import { badge, empty, table } from "../widgets.js";
import { addPage, session } from "./session.js";

const POLL_MILLISECONDS = 600;
const MOST_DROPPED = 10;

export function trialView(onopen, signal) {
  const head = h("div.intro");
  const dropped = h("div.notice.bad.dropped");
  const results = h("div.card.flush");
  let current = null;

  async function start() {
    await ask("start_trial", { draft: session.draft });
    const run = { records: [], dropped: [], fetches: 0, ending: null };
    current = run;
    showRecords();
    showDropped();
    while (!run.ending && run === current && !signal.aborted) {
      showHead();
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
      const news = await ask("trial", { after: run.records.length }, { quietly: true }).catch((error) => ({
        records: [],
        ending: error.message,
      }));
      Object.assign(run, news, { records: [...run.records, ...news.records] });
      if (news.records.length || run.ending) showRecords();
      showDropped();
    }
    showHead();
  }

  function showHead() {
    const isRunning = current && !current.ending;
    const tally = current && `${count(current.records.length, "record")} from ${count(current.fetches, "page")}`;
    fill(
      head,
      h(
        "div",
        null,
        h("h1", null, "Trial crawl", tally && badge(isRunning ? "live" : "plain", tally)),
        h(
          "p.muted",
          { role: "status" },
          current?.ending ?? "The real crawler, on a sample of the shop. Nothing is added to your history.",
        ),
      ),
      isRunning
        ? h("button", { "data-key": "run", onclick: () => ask("stop_trial") }, "Stop")
        : h(
            "button.primary",
            { "data-key": "run", onclick: start },
            icon("play"),
            current ? "Run again" : "Start trial crawl",
          ),
    );
  }

  const open = (url) => addPage({ url, has_record: true }).then(onopen);

  function showDropped() {
    const urls = current?.dropped ?? [];
    dropped.hidden = !urls.length;
    fill(
      dropped,
      h(
        "div",
        null,
        h("strong", null, `No record from ${count(urls.length, "likely product page")}. Open one to see why.`),
        h(
          "ul.examples",
          null,
          urls
            .slice(0, MOST_DROPPED)
            .map((url) => h("li", null, h("button.link", { "data-key": url, onclick: () => open(url) }, url))),
        ),
      ),
    );
  }

  function showRecords() {
    const records = current?.records ?? [];
    if (!records.length)
      return fill(
        results,
        empty(
          current && !current.ending ? "Looking for records…" : "No records yet",
          "They appear here as the crawl finds them.",
        ),
      );
    const names = fieldsOf(records);
    const heading = (name) => {
      const share = records.filter((record) => record[name] != null).length / records.length;
      return share < 1 ? `${label(name)} (${percent(share)})` : label(name);
    };
    const row = (record, n) => [
      h(
        "button.link",
        { title: record.page_url, "data-key": `record ${n}`, onclick: () => open(record.page_url) },
        "Open",
      ),
      badge(record.score < 1 ? "warn" : "good", percent(record.score)),
      ...names.map((name) => h("div.cut", { title: oneLine(record[name]).slice(0, 1000) }, oneLine(record[name]))),
    ];
    fill(results, table(["Page", "Score", ...names.map(heading)], records.map(row)));
  }

  signal.addEventListener("abort", () => current && !current.ending && ask("stop_trial"));
  showHead();
  showRecords();
  showDropped();
  return h("div.sheet", null, head, dropped, results);
}
