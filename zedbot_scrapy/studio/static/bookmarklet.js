// The bookmarklet carries the page in the fragment of a new tab's address. A content security policy can forbid
// scripts, requests, frames and forms, and an opener policy can cut messages off, but neither stops a new tab.

// It runs in the shop's page, so it may use nothing from this module. Its source becomes an address: no comments.
async function send(studio) {
  const page = JSON.stringify({ url: location.href, html: `<!doctype html>${document.documentElement.outerHTML}` });
  const zipped = new Blob([page]).stream().pipeThrough(new CompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(zipped).arrayBuffer());
  const packed = encodeURIComponent(btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")));
  const longestAddress = 1000000;
  const query = packed.length < longestAddress ? `page=${packed}` : `url=${encodeURIComponent(location.href)}`;
  window.open(`${studio}/#/capture?${query}`, "_blank", "noopener");
}

export const BOOKMARKLET = `javascript:${encodeURIComponent(`void (${send})(${JSON.stringify(location.origin)})`)}`;

const MOST_BYTES = 32 * 2 ** 20;

/** The page that the bookmarklet sent. Any site can make such an address, so it is unpacked with a limit. */
export async function receive(parameters) {
  if (!parameters.has("page")) return { url: parameters.get("url") ?? "" };
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MOST_BYTES) output.error();
      else output.enqueue(chunk);
    },
  });
  try {
    const bytes = Uint8Array.from(atob(parameters.get("page")), (letter) => letter.charCodeAt(0));
    const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(limit);
    const { url, html } = await new Response(stream).json();
    return { url: String(url), html: String(html) };
  } catch {
    throw new Error("The page did not arrive whole, or is too large. Enter its address under Wrappers instead.");
  }
}
