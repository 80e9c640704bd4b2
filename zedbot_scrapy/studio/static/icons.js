import { svg } from "./dom.js";

const PATHS = {
  undo: "M9 14 4 9l5-5M4 9h10a6 6 0 0 1 0 12h-3",
  redo: "m15 14 5-5-5-5M20 9H10a6 6 0 0 0 0 12h3",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  check: "m5 12.5 4.5 4.5L19 7",
  play: "M7 4.5v15L19 12z",
  options: "M4 7h9m4 0h3M4 17h3m4 0h9M15 4v6M9 14v6",
  wider: "M14 4h6v6M10 20H4v-6M20 4l-6 6M4 20l6-6",
  next: "m9 6 6 6-6 6",
  back: "m15 6-6 6 6 6",
  up: "m6 15 6-6 6 6",
  down: "m6 9 6 6 6-6",
  bookmark: "M6 4h12v17l-6-4-6 4z",
  download: "M12 4v11m-5-4 5 5 5-5M5 20h14",
  pointer: "M5 3l14 8-6 2-3 6z",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
