// Talk to the server. The token comes with the printed address, and is kept for tabs that the bookmarklet opens.

const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", `/${location.hash}`);
}

/** A failure that is no fault of this code, with a message that is fit to show. */
export class Refusal extends Error {}

let waiting = 0;

async function post(name, body, read, quietly) {
  function count(step) {
    if (quietly) return;
    waiting += step;
    document.body.setAttribute("aria-busy", String(waiting > 0));
  }
  count(1);
  try {
    const response = await fetch(`/api/${name}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-ZedBot-Token": localStorage.getItem("token") ?? "" },
      // A lone surrogate, which a page's script can leave in its text, is not valid JSON.
      body: JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)),
    }).catch(() => {
      throw new Refusal("The studio does not answer. Start `zedbot studio` again; a draft is kept in this browser.");
    });
    if (response.ok) return await read(response);
    const unexplained = { detail: `The server answered ${response.status} ${response.statusText}.` };
    const problem = await response.json().catch(() => unexplained);
    throw Object.assign(new Refusal(problem.detail), problem, { status: response.status });
  } finally {
    count(-1);
  }
}

/** Resolves to the answer, or rejects with a Refusal. */
export const ask = (name, body = {}, { quietly = false } = {}) =>
  post(name, body, (response) => response.json(), quietly);

const JOB_POLL_MILLISECONDS = 400;

/** The Refusal for a problem that a job or a result holds. */
export const refusalOf = ({ cause, advice }) => new Refusal(advice ? `${cause} ${advice}.` : cause);

/** Follow a job to its end. Resolves to its result, or rejects with a Refusal. */
export async function outcome(started) {
  let job = started;
  while (job.state === "running") {
    await new Promise((resolve) => setTimeout(resolve, JOB_POLL_MILLISECONDS));
    job = await ask("job", { id: job.id });
  }
  if (job.problem) throw refusalOf(job.problem);
  return job.result;
}

/** Save the answer as a file. A plain link could not carry the token. */
export async function download(name, body, fileName) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await post(name, body, (response) => response.blob()));
  link.download = fileName;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** A file that the user chose, as a part of a request. */
export const fileContent = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ file_name: file.name, file: String(reader.result).split(",")[1] ?? "" });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
