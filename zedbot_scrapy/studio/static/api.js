// Talk to the server. The token comes with the printed address, and is kept for tabs that the bookmarklet opens.

const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", `/${location.hash}`);
}

/** A failure that is no fault of this code, with a message that is fit to show. */
export class Refusal extends Error {}

const ROLES = ["viewer", "editor", "admin"];

/** `user` is null until the server has said who is asking. */
export const session = {
  user: null,
  may: (role) => ROLES.indexOf(session.user?.role) >= ROLES.indexOf(role),
};

/** Whether a team's server wants a login. The studio of one person wants its printed address instead. */
export const needsLogin = (refusal) => refusal.code === "login-needed" && !refusal.details?.login;

let waiting = 0;

// A lone surrogate, which a page's script can leave in its text, is not valid JSON.
const asJson = (body) => JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));
const readJson = (response) => (response.status === 204 ? null : response.json());

async function refusalIn(response) {
  const unexplained = { detail: `The server answered ${response.status} ${response.statusText}.` };
  const problem = await response.json().catch(() => unexplained);
  if (needsLogin(problem) && session.user) {
    session.user = null;
    dispatchEvent(new Event("logged-out"));
  }
  return Object.assign(new Refusal(problem.detail), problem, { status: response.status });
}

async function send(method, path, body, { quietly = false, read = readJson } = {}) {
  function count(step) {
    if (quietly) return;
    waiting += step;
    document.body.setAttribute("aria-busy", String(waiting > 0));
  }
  const isFile = body instanceof Blob;
  count(1);
  try {
    const response = await fetch(path, {
      method,
      headers: {
        "Content-Type": isFile ? "application/octet-stream" : "application/json",
        "X-ZedBot-Token": localStorage.getItem("token") ?? "",
        "X-ZedBot-CSRF": session.user?.csrf_token ?? "",
      },
      body: isFile ? body : asJson(body),
    }).catch(() => {
      throw new Refusal("The studio does not answer. Start ZedBot again; a draft is kept in this browser.");
    });
    if (response.ok) return await read(response);
    throw await refusalIn(response);
  } finally {
    count(-1);
  }
}

/** A path of the public API with its query. Empty values are left out, and a list repeats its name. */
function address(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const query = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== ""));
  return `/api/v1${path}${query.size ? `?${query}` : ""}`;
}

/** The public API. Each resolves to the answer, or rejects with a Refusal. A body may be a file. */
export const api = {
  get: (path, parameters, options) => send("GET", address(path, parameters), undefined, options),
  post: (path, body = {}, parameters = {}) => send("POST", address(path, parameters), body),
  put: (path, body) => send("PUT", address(path), body),
  patch: (path, body) => send("PATCH", address(path), body),
  delete: (path, parameters) => send("DELETE", address(path, parameters), undefined),
};

/** A private request of the annotator. */
export const ask = (name, body = {}, options = {}) => send("POST", `/api/${name}`, body, options);

const JOB_POLL_MILLISECONDS = 400;

/** The Refusal for a problem that a job or a result holds. */
export const refusalOf = ({ cause, advice }) => new Refusal(advice ? `${cause} ${advice}.` : cause);

/** Follow a job to its end, or until `isEnough()`. Resolves to its result, or rejects with a Refusal. */
export async function outcome(started, isEnough = async () => false) {
  let job = started;
  while (job.state === "running" && !(await isEnough())) {
    await new Promise((resolve) => setTimeout(resolve, JOB_POLL_MILLISECONDS));
    job = await api.get(`/jobs/${job.id}`);
  }
  if (job.problem) throw refusalOf(job.problem);
  return job.result;
}

export function saveFile(blob, fileName) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = fileName;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Save the answer as a file. A plain link could not carry the token. */
export async function download(path, parameters, fileName) {
  saveFile(await api.get(path, parameters, { read: (response) => response.blob() }), fileName);
}

/** A file that the user chose, as a part of a request. */
export const fileContent = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ file_name: file.name, file: String(reader.result).split(",")[1] ?? "" });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
