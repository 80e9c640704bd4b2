// What the user must know of pages other than the one that shows.

import { h } from "../dom.js";
import { count } from "../format.js";
import { actionButton, isolated } from "../widgets.js";
import { addPage, edit, session } from "./session.js";

export function lostPages() {
  const lost = session.draft.lost_pages;
  return (
    lost.length > 0 &&
    h(
      "div.notice.bad",
      { role: "alert" },
      h(
        "div",
        null,
        h("strong", null, `${count(lost.length, "sample page")} cannot be shown. Saving keeps their addresses.`),
        lost.map(({ url, fault }) => h("small", null, `${url} ${fault}`)),
        h(
          "div.buttons.left",
          null,
          actionButton("button.small", "Try again", () => edit("refetch", { everything: true })),
          actionButton("button.small", "Forget them", () =>
            edit("preview", {}, { alter: (draft) => (draft.lost_pages = []) }),
          ),
        ),
      ),
    )
  );
}

/** What the rules get wrong on the other pages that the studio has tried, as sentences. */
export function surveyFaults() {
  const { true: dropped, false: mistaken } = Object.groupBy(session.preview.survey.wrong, (page) => page.has_record);
  return [
    mistaken && {
      pages: mistaken,
      text: `A record comes from ${count(mistaken.length, "page")} of another kind.`,
      advice: "Open one to shut such pages out.",
    },
    dropped && {
      pages: dropped,
      text: `No record comes from ${count(dropped.length, "other product page")}.`,
      advice: "Open one, and click what is missing.",
    },
  ].filter(Boolean);
}

export function surveyNotice() {
  if (session.surveying) return h("p.survey", { "aria-busy": "true" }, "Trying the rules on other pages of the shop…");
  const [{ tried }, faults] = [session.preview.survey, surveyFaults()];
  const link = ({ url, title, has_record }) =>
    h(
      "li",
      null,
      actionButton("button.link", isolated(title), () => addPage({ url, has_record })),
    );
  if (faults.length)
    return faults.map(({ pages, text, advice }) =>
      h(
        "div.notice.warn",
        null,
        h("div", null, h("strong", null, text), h("ul.examples", null, pages.map(link)), h("small", null, advice)),
      ),
    );
  return tried > 0 && h("p.survey", null, `On ${count(tried, "other page")}, only products give a record.`);
}
