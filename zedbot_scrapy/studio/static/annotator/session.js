// The draft, its preview and its undo history. Every change goes through the server, one at a time.

import { ask } from "../api.js";
import { toast } from "../widgets.js";

const MOST_UNDO = 100;

export const session = {
  draft: null,
  preview: null,
  pageId: null,
  /** The name and the state under which the draft was last saved. */
  saved: null,
  past: [],
  future: [],
  events: new EventTarget(),
};

let queue = Promise.resolve();

/** Being async, it returns a promise of its own, whose failure is reported although the queue moves past it. */
async function inTurn(work) {
  const result = queue.then(work);
  queue = result.catch(() => {});
  return result;
}

const stateOf = ({ name, wrapper }) => JSON.stringify([name, wrapper]);
export const isUnsaved = () => session.saved?.state !== stateOf(session.draft);
export const currentPage = () => session.preview.pages[session.pageId];

/** This tab's draft, which a reload keeps; or else the last one of any tab. */
export const storedDraft = () => JSON.parse(sessionStorage.getItem("draft") ?? localStorage.getItem("draft"));

function announce() {
  const { draft, saved, pageId } = session;
  const stored = JSON.stringify({ draft, saved, pageId, isUnsaved: isUnsaved() });
  for (const storage of [sessionStorage, localStorage]) storage.setItem("draft", stored);
  session.events.dispatchEvent(new Event("change"));
}

function adopt({ draft, preview, page, faults }) {
  const pageId = [page, session.pageId, draft.pages[0]?.id].find((id) => id in preview.pages);
  Object.assign(session, { draft, preview, pageId });
  if (faults?.length) toast(faults.join("\n"), "bad");
  announce();
}

function startOver(answer, saved) {
  Object.assign(session, { past: [], future: [], saved });
  adopt(answer);
}

export const begin = (wrapper, source) => inTurn(async () => startOver(await ask("open", { draft: { wrapper }, ...source }), null));

export const reopen = (name) => inTurn(async () => {
  const answer = await ask("reopen", { name });
  startOver(answer, { name, state: stateOf(answer.draft) });
});

/** Take up the stored draft after a reload. Pages that the server has lost are fetched again. */
export const resume = () => inTurn(async () => {
  const stored = storedDraft();
  if (session.draft || !stored) return;
  session.pageId = stored.pageId;
  startOver(await ask("refetch", { draft: stored.draft }), stored.saved);
});

/** One step that can be undone. `alter` changes a copy of the draft first. With `amend`, it redoes the last step. */
export const edit = (request, body, { alter, amend } = {}) => inTurn(async () => {
  const before = amend ? session.past.at(-1) : session.draft;
  const draft = structuredClone(before);
  alter?.(draft);
  const answer = await ask(request, { draft, ...body });
  if (!amend) session.past = [...session.past, before].slice(-MOST_UNDO);
  session.future = [];
  adopt(answer);
  return answer;
});

const travel = (from, to) => inTurn(async () => {
  if (!session[from].length) return;
  const answer = await ask("refetch", { draft: { ...session[from].at(-1), name: session.draft.name } });
  session[from].pop();
  session[to].push(session.draft);
  adopt(answer);
});

export const undo = () => travel("past", "future");
export const redo = () => travel("future", "past");
export const addPage = (source) => resume().then(() => edit("open", source));

export const save = (name, replace) => inTurn(async () => {
  const answer = await ask("save", { draft: { ...session.draft, name }, replace });
  session.draft.name = answer.name;
  session.saved = { name: answer.name, state: stateOf(session.draft) };
  announce();
  return answer;
});

export function rename(name) {
  session.draft.name = name;
  announce();
}

export function showPage(id) {
  session.pageId = id;
  announce();
}

/** A saved page goes as bytes, since the server knows how to find its encoding. */
export const fileSource = (file) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve({ file_name: file.name, file: reader.result.split(",")[1] ?? "" });
  reader.onerror = () => reject(reader.error);
  reader.readAsDataURL(file);
});
