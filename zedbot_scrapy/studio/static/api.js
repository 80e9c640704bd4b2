// Talk to the server. The token comes with the printed address, and is kept for tabs that the bookmarklet opens.

const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", `/${location.hash}`);
}

/** A failure that is no fault of this code, with a message that is fit to show. */
export class Refusal extends Error {}

let waiting = 0;

/** Resolves to the answer, or rejects with a Refusal. */
export async function ask(name, body = {}, { quietly = false } = {}) {
  const count = (step) => quietly || document.body.setAttribute("aria-busy", (waiting += step) > 0);
  count(1);
  try {
    const response = await fetch(`/api/${name}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-ZedBot-Token": localStorage.getItem("token") ?? "" },
      // A lone surrogate, which a page's script can leave in its text, is not valid JSON.
      body: JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value)),
    }).catch(() => {
      throw new Refusal("The studio does not answer. Start `zedbot studio` again; your draft is kept in this browser.");
    });
    if (response.ok) return await response.json();
    const unexplained = response.status === 413 ? "This page is too large." : "The studio failed. Its terminal says why.";
    const { error } = await response.json().catch(() => ({ error: unexplained }));
    throw Object.assign(new Refusal(error), { status: response.status });
  } finally {
    count(-1);
  }
}
