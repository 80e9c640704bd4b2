// A line chart in SVG.

import { svg } from "../dom.js";

const [WIDTH, HEIGHT] = [600, 250];
const PLOT = { left: 52, right: WIDTH - 20, top: 14, bottom: HEIGHT - 40 };
const MOST_DOTS = 60;

/** Round numbers from at most `low` to at least `high`. */
function ticks(low, high, leastStep) {
  const rough = Math.max((high - low) / 4, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const [first, last] = [Math.floor(low / step), Math.max(Math.ceil(high / step), Math.floor(low / step) + 1)];
  return Array.from({ length: last - first + 1 }, (_, n) => (first + n) * step);
}

const scale = (values, from, to) => (value) => from + ((value - values[0]) / (values.at(-1) - values[0] || 1)) * (to - from);
const plain = (value) => value.toLocaleString("en");

function chart(title, xs, ys, formatX, caption, drawn) {
  const [x, y] = [scale(xs, PLOT.left, PLOT.right), scale(ys, PLOT.bottom, PLOT.top)];
  return svg("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
    ys.map((value) => [
      svg("line", { x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value) }),
      svg("text", { x: PLOT.left - 8, y: y(value) + 4, "text-anchor": "end" }, plain(value)),
    ]),
    xs.map((value) => svg("text", { x: x(value), y: PLOT.bottom + 17, "text-anchor": "middle" }, formatX(value))),
    svg("text", { x: (PLOT.left + PLOT.right) / 2, y: HEIGHT - 3, "text-anchor": "middle" }, caption),
    drawn(x, y));
}

/** Products found against pages fetched. */
export function curveChart(points) {
  const [fetches, found] = points.at(-1);
  return chart(`${found} products from ${fetches} fetches`, ticks(0, fetches, 1), ticks(0, found, 1), plain, "Fetches", (x, y) => {
    const line = `M${points.map(([across, up]) => `${x(across)},${y(up)}`).join("L")}`;
    return [svg("path", { class: "area", d: `${line}V${y(0)}Z` }), svg("path", { class: "line", d: line })];
  });
}

/** Each of `steps` is `{time, price, text}`, and holds until the next or until `end`. A null price is a gap. */
export function priceChart(steps, end, currency) {
  const prices = steps.map(({ price }) => price).filter((price) => price !== null);
  const [start, span] = [steps[0].time, Math.max(end - steps[0].time, 60000)];
  const xs = [0, 1, 2, 3].map((n) => start + (span * n) / 3);
  const format = span > 3 * 86400000 ? { day: "numeric", month: "short" } : { hour: "2-digit", minute: "2-digit" };
  const ys = ticks(Math.min(...prices) * 0.95, Math.max(...prices) * 1.05, 0.01);
  return chart("Price history", xs, ys, (time) => new Date(time).toLocaleString(undefined, format), currency && `Price in ${currency}`, (x, y) => {
    const stretch = ({ time, price }, n) =>
      price === null ? "" : `${steps[n - 1]?.price == null ? "M" : "L"}${x(time)},${y(price)}H${x(steps[n + 1]?.time ?? start + span)}`;
    const dot = ({ time, price, text }) => price !== null && svg("circle", { cx: x(time), cy: y(price), r: 4 }, svg("title", null, text));
    return [svg("path", { class: "line", d: steps.map(stretch).join("") }), steps.length <= MOST_DOTS && steps.map(dot)];
  });
}
