// The draft, its preview and its undo history. Every change goes through the server, one at a time.

import { ask } from "../api.js";
import { toast } from "../widgets.js";

const MOST_UNDO = 100;

export const session = {
  draft: null,
  preview: null,
  pageId: null,
  /** The name and the state under which the draft was last saved, and the revision of that file. */
  saved: null,
  past: [],
  future: [],
  /** A promise, while other pages of the shop are being fetched to try the rules on. */
  surveying: null,
  events: new EventTarget(),
};

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Being async, it returns a promise of its own, whose failure is reported although the queue moves past it.
 * @template T
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
async function inTurn(work) {
  const result = queue.then(work);
  queue = result.catch(() => {});
  return result;
}

/** What saving keeps of a draft. Sample pages count, since the wrapper's note lists them. */
function stateOf({ name, wrapper, pages, lost_pages: lost }) {
  const samples = [...pages, ...lost].map((page) => `${page.has_record} ${page.url}`);
  return JSON.stringify([name, wrapper, samples.sort()]);
}

/** For a step that changed which file the draft stands on: by the draft, what `session.saved` was with it. */
const savedWith = new WeakMap();

export const isUnsaved = () => session.saved?.state !== stateOf(session.draft);
export const currentPage = () => session.preview.pages[session.pageId];

/** This tab's draft, which a reload keeps; or else the last one of any tab. */
export const storedDraft = () => JSON.parse(sessionStorage.getItem("draft") ?? localStorage.getItem("draft"));

/** `isBackground` marks a change that the user did not make, which must not interrupt them. */
function announce(isBackground = false) {
  const { draft, saved, pageId } = session;
  const stored = JSON.stringify({ draft, saved, pageId, isUnsaved: isUnsaved() });
  for (const storage of [sessionStorage, localStorage]) storage.setItem("draft", stored);
  session.events.dispatchEvent(new CustomEvent("change", { detail: { isBackground } }));
}

function adopt({ draft, preview, page }, isBackground) {
  const pageId = [page, session.pageId, draft.pages[0]?.id].find((id) => id in preview.pages);
  Object.assign(session, { draft, preview, pageId });
  const hasShopPage = Object.values(preview.pages).some(({ is_file: isFile }) => !isFile);
  if (!draft.survey && !session.surveying && hasShopPage) survey();
  announce(isBackground);
}

/** Fetching takes some seconds, so it does not hold up the edits. */
function survey() {
  const isCurrent = () => session.surveying === mine;
  const mine = ask("survey", { draft: session.draft }, { quietly: true })
    .catch((error) => {
      toast(`The rules could not be tried on other pages. ${error.message}`, "bad");
      return { survey: [] };
    })
    .then(({ survey }) =>
      inTurn(async () => isCurrent() && adopt(await ask("try_survey", { draft: { ...session.draft, survey } }), true)),
    )
    .finally(() => {
      if (!isCurrent()) return;
      session.surveying = null;
      announce(true);
    });
  session.surveying = mine;
}

function startOver(answer, saved) {
  Object.assign(session, { past: [], future: [], saved, surveying: null });
  adopt(answer);
}

export const begin = (wrapper, source) =>
  inTurn(async () => startOver(await ask("open", { draft: { wrapper }, ...source }), null));

/** With `source`, that page is added and shown. */
export const reopen = (name, source) =>
  inTurn(async () => {
    const { revision, ...answer } = await ask("reopen", { name });
    const saved = { name, state: stateOf(answer.draft), revision };
    startOver(source ? await ask("open", { draft: answer.draft, ...source }) : answer, saved);
  });

/** Open the saved file in place of the draft, as a step that can be undone. */
export const takeSavedFile = () =>
  inTurn(async () => {
    const { name } = session.saved;
    const { revision, ...answer } = await ask("reopen", { name });
    savedWith.set(session.draft, session.saved);
    session.past.push(session.draft);
    session.future = [];
    session.saved = { name, state: stateOf(answer.draft), revision };
    adopt(answer);
  });

/** Take up the stored draft after a reload. Pages that the server has lost are fetched again. */
export const resume = () =>
  inTurn(async () => {
    const stored = storedDraft();
    if (session.draft || !stored) return;
    session.pageId = stored.pageId;
    startOver(await ask("refetch", { draft: stored.draft }), stored.saved);
  });

/**
 * One step that can be undone. `alter` changes a copy of the draft first. With `amend`, it redoes the last step.
 * @param {string} request
 * @param {object} [body]
 * @param {{ alter?: (draft: any) => void, amend?: boolean }} [options]
 */
export const edit = (request, body, { alter, amend } = {}) =>
  inTurn(async () => {
    const before = amend ? session.past.at(-1) : session.draft;
    const draft = { ...structuredClone(before), survey: session.draft.survey };
    alter?.(draft);
    const answer = await ask(request, { draft, ...body });
    if (!amend) session.past = [...session.past, before].slice(-MOST_UNDO);
    session.future = [];
    adopt(answer);
    return answer;
  });

const travel = (from, to) =>
  inTurn(async () => {
    if (!session[from].length) return;
    const answer = await ask("refetch", {
      draft: { ...session[from].at(-1), name: session.draft.name, survey: session.draft.survey },
    });
    const taken = session[from].pop();
    if (savedWith.has(taken)) {
      savedWith.set(session.draft, session.saved);
      session.saved = savedWith.get(taken);
    }
    session[to].push(session.draft);
    adopt(answer);
  });

export const undo = () => travel("past", "future");
export const redo = () => travel("future", "past");
export const addPage = (source) => resume().then(() => edit("open", source));

/** It waits for the survey, so that no wrapper is saved before it has been tried on other kinds of page. */
export async function save(name, replace) {
  await session.surveying;
  return inTurn(async () => {
    const revision = name.trim().toLowerCase() === session.saved?.name ? session.saved.revision : null;
    const answer = await ask("save", { draft: { ...session.draft, name }, revision, replace });
    session.draft.name = answer.name;
    session.saved = { name: answer.name, state: stateOf(session.draft), revision: answer.revision };
    announce();
    return answer;
  });
}

export function rename(name) {
  session.draft.name = name;
  announce();
}

export function showPage(id) {
  session.pageId = id;
  announce();
}
