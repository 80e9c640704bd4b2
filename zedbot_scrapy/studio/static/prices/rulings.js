// Accept a doubtful price, dismiss it, or take that back.

import { api } from "../api.js";
import { rowButton } from "../widgets.js";

const pathOf = ({ offer }) => `/doubts/prices/${offer}`;

export const undoRuling = (rival) => api.delete(pathOf(rival));

/** `changed(isAccepted)` is called after each, with null for one that is taken back. */
export function rulingButtons(rival, changed) {
  const name = `of ${rival.shop} for ${rival.name}`;
  if (rival.ruling) {
    const text = rival.ruling.is_accepted ? "Undo acceptance" : "Undo dismissal";
    return rowButton(text, name, () => undoRuling(rival).then(() => changed(null)));
  }
  if (!rival.obstacles.includes("doubtful")) return null;

  async function rule(isAccepted) {
    await api.put(pathOf(rival), { price: rival.price, is_accepted: isAccepted });
    await changed(isAccepted);
  }
  return [rowButton("Accept price", name, () => rule(true)), rowButton("Dismiss price", name, () => rule(false))];
}
