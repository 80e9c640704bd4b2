// Which node of the shop's page a pointer, a selection or a key means.

const isText = (node) => node.nodeType === Node.TEXT_NODE;
export const textOf = (node) => (node.innerText ?? node.textContent).replace(/\s+/g, " ").trim();

/** A text stands for its element, unless it is loose: one of several things inside it. */
function meaning(text) {
  const isLoose = [...text.parentNode.childNodes].some((other) => other !== text && other.textContent.trim());
  return isLoose ? text : text.parentNode;
}

export function targetAt(frame, { target, clientX: x, clientY: y }) {
  const isHit = (node) => {
    const box = frame.boxOf([node]);
    return box && box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
  };
  const text = [...target.childNodes].find((node) => isText(node) && node.data.trim() && isHit(node));
  if (text) return meaning(text);
  // Shops lay zoom lenses and links over their pictures.
  const picture =
    !target.textContent.trim() && frame.document.elementsFromPoint(x, y).find((node) => node.localName === "img");
  return picture || (frame.numbers.has(target) && !target.matches("html, body") ? target : null);
}

/** The selected text and the node that holds it, or null. A selection that lingers elsewhere does not count. */
export function selectedPart(frame, { target }) {
  const selection = frame.document.getSelection();
  if (!selection.toString().trim() || !selection.containsNode(target, true)) return null;
  const range = selection.getRangeAt(0);
  const holder = range.commonAncestorContainer;
  return { node: isText(holder) ? meaning(holder) : holder, part: range.toString().trim() };
}

/** The page's texts and pictures that show, in reading order. */
export function stops(frame) {
  const all = [...frame.nodes.values()].filter((node) => (isText(node) ? node.data.trim() : node.localName === "img"));
  return all.filter((node) => frame.boxOf([node])).map((node) => (isText(node) ? meaning(node) : node));
}

export const wider = (node) => (node.parentElement?.matches("html, body") ? node : (node.parentElement ?? node));
