// Boxes drawn over the frame. They stand outside it, where the shop's styles cannot reach them.

import { fill, h } from "../dom.js";
import { label } from "../format.js";

const HUES = [245, 155, 20, 205, 325, 275, 180, 40, 0, 100];
const ROOM_FOR_LABEL = { width: 240, above: 16 };

/** A field's colour follows its place in the schema, so it stays the same as others come and go. */
export function hueOf(schema, path) {
  const name = path.split(".")[0];
  const at = schema.children.findIndex((field) => field.name === name);
  return HUES[(at < 0 ? name.length : at + HUES.length - 1) % HUES.length];
}

/** The boxes for some of the preview's fields, those inside their entries included. */
export const marksOf = (fields, schema) =>
  fields.flatMap((field) => [
    ...field.marks.map((numbers, n) => ({
      numbers,
      path: field.path,
      kind: field.is_group ? "entry" : field.path.includes(".") ? "part" : "match",
      hue: hueOf(schema, field.path),
      text: n === 0 && !field.path.includes(".") && label(field.name),
    })),
    ...marksOf(field.children, schema),
  ]);

export function draw(overlay, frame, marks, litPath) {
  const height = overlay.clientHeight;
  const labelsAt = new Map();
  fill(
    overlay,
    marks.map(({ numbers, path, kind, hue, text }) => {
      const box = frame.boxOf(numbers.map((number) => frame.nodes.get(number)));
      if (!box || box.bottom < 0 || box.top > height) return null;
      const place = JSON.stringify(box);
      // Fields that read one element share its label.
      if (text && labelsAt.has(place)) return labelsAt.get(place).append(` · ${text}`);
      const isInside = box.right - box.left > ROOM_FOR_LABEL.width || box.top < ROOM_FOR_LABEL.above;
      const tag = text && h(isInside && kind !== "entry" ? "span.inside" : "span", null, text);
      if (tag) labelsAt.set(place, tag);
      const style = {
        "--hue": hue ?? HUES[0],
        left: `${box.left}px`,
        top: `${box.top}px`,
        width: `${box.right - box.left}px`,
        height: `${box.bottom - box.top}px`,
      };
      return h(`div.box.${kind}${path && path === litPath ? ".lit" : ""}`, { style, "data-field": path }, tag);
    }),
  );
  partLabels([...labelsAt.values()]);
}

/** A label that would cover an earlier one goes below its box. */
function partLabels(labels) {
  const boxes = labels.map((tag) => tag.getBoundingClientRect());
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  for (const [n, tag] of labels.entries()) {
    const isCovered = boxes.slice(0, n).some((other) => overlap(other, boxes[n]));
    tag.classList.toggle("below", isCovered);
  }
}
