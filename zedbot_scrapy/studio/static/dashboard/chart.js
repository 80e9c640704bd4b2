// Line charts in SVG, drawn at the width that they get, so that their text keeps its size on a phone.

import { fill, h, svg } from "../dom.js";
import { money, parseTime } from "../format.js";
import { isolated } from "../widgets.js";

const MARGIN = { right: 20, top: 14, bottom: 22 };
const CAPTION_HEIGHT = 18;
const DIGIT_WIDTH = 7;
const MOST_DOTS = 60;
/** An axis that leaves out zero still spans this share of the highest price, so that a small move looks small. */
const LEAST_SPAN = 0.3;
const HOUR = 3600000;
const DAY = 86400000;
const LEVEL = 100;
/** An index's axis reaches at least this far from its level, for the same reason. */
const LEAST_INDEX_REACH = 2;
/** So many steps between dates still fit a phone. */
const MOST_STRIDES = 3;
const COLOURS = ["#4f46e5", "#d97706", "#059669", "#db2777", "#0284c7", "#7c2d12", "#65a30d", "#64748b"];

/** Round numbers that span `low` and `high`. */
function ticks(high, leastStep, low = 0) {
  const rough = Math.max((high - low) / 5, leastStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(Math.ceil(high / step) - first, 1) + 1 }, (_, n) => (first + n) * step);
}

const scale = (values, from, to) => (value) =>
  from + ((value - values[0]) / (values.at(-1) - values[0] || 1)) * (to - from);
const plain = (value) => value.toLocaleString("en");

function chart({ title, xs, ys, formatX, caption, legend = null }, drawn) {
  const picture = svg("svg", { role: "img", "aria-label": title });
  const figure = h("figure.chart", null, picture, legend);

  function draw(width) {
    const { height } = picture.getBoundingClientRect();
    const left = 12 + DIGIT_WIDTH * Math.max(...ys.map((value) => plain(value).length));
    const right = width - MARGIN.right;
    const bottom = height - MARGIN.bottom - (caption ? CAPTION_HEIGHT : 0);
    const x = scale(xs, left, right);
    const y = scale(ys, bottom, MARGIN.top);
    fill(
      picture,
      ys.map((value) => [
        svg("line", { x1: left, x2: right, y1: y(value), y2: y(value) }),
        svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, plain(value)),
      ]),
      xs.map((value) => svg("text", { x: x(value), y: bottom + 17, "text-anchor": "middle" }, formatX(value))),
      svg("text", { x: (left + right) / 2, y: height - 3, "text-anchor": "middle" }, caption),
      drawn(x, y),
    );
  }

  new ResizeObserver(([{ contentRect }]) => draw(contentRect.width)).observe(figure);
  return figure;
}

/** Products found against pages fetched. */
export function curveChart(points) {
  const [fetches, found] = points.at(-1);
  const frame = {
    title: `${found} products from ${fetches} fetches`,
    xs: ticks(fetches, 1),
    ys: ticks(found, 1),
    formatX: plain,
    caption: "Fetches",
  };
  return chart(frame, (x, y) => {
    const line = `M${points.map(([across, up]) => `${x(across)},${y(up)}`).join("L")}`;
    return [svg("path", { class: "area", d: `${line}V${y(0)}Z` }), svg("path", { class: "line", d: line })];
  });
}

/** A price index day by day, against the level of 100. A day with nothing to compare is a break in the line. */
export function indexChart(trend) {
  const points = trend.map(({ day, value }) => ({ time: Number(new Date(`${day}T00:00`)), value }));
  const known = points.filter(({ value }) => value != null);
  const values = [LEVEL - LEAST_INDEX_REACH, LEVEL + LEAST_INDEX_REACH, ...known.map(({ value }) => value)];
  const start = points[0].time;
  const days = Math.max(Math.round((points.at(-1).time - start) / DAY), 1);
  const stride = Math.ceil(days / MOST_STRIDES);
  const strides = Math.ceil(days / stride);
  const formatX = (time) => new Date(time + DAY / 2).toLocaleDateString(undefined, { day: "numeric", month: "short" });
  const frame = {
    title: `The price index, from ${known[0]?.value.toFixed(1)} to ${known.at(-1)?.value.toFixed(1)}`,
    xs: Array.from({ length: strides + 1 }, (_, n) => start + (days - (strides - n) * stride) * DAY),
    ys: ticks(Math.max(...values), 1, Math.min(...values)),
    formatX,
    caption: null,
  };
  return chart(frame, (x, y) => {
    const stretch = ({ time, value }, n) =>
      value == null ? "" : `${points[n - 1]?.value == null ? "M" : "L"}${x(time)},${y(value)}`;
    const dot = ({ time, value }) =>
      svg("circle", { cx: x(time), cy: y(value), r: 3 }, svg("title", null, `${formatX(time)}: ${value.toFixed(1)}`));
    return [
      svg("line", { class: "level", x1: x(frame.xs[0]), x2: x(frame.xs.at(-1)), y1: y(LEVEL), y2: y(LEVEL) }),
      svg("path", { class: "line", d: points.map(stretch).join("") }),
      (known.length <= MOST_DOTS / 2 ? known : known.slice(-1)).map(dot),
    ];
  });
}

function line({ name, steps, end, colour, isYardstick }, currency, start, x, y) {
  const isDrawn = (step) => step?.price != null && (step.currency ?? "") === currency;
  const stretch = (step, n) =>
    isDrawn(step)
      ? `${isDrawn(steps[n - 1]) ? "L" : "M"}${x(step.time)},${y(step.price)}H${x(steps[n + 1]?.time ?? end)}`
      : "";
  const dot = (step) =>
    svg(
      "circle",
      { cx: x(step.time), cy: y(step.price), r: 3.5 },
      svg("title", null, `${name}: ${money(step)} from ${new Date(step.time).toLocaleString()}`),
    );
  return svg(
    "g",
    { style: { "--colour": colour } },
    isYardstick &&
      isDrawn(steps[0]) &&
      svg("path", { class: "line assumed", d: `M${x(start)},${y(steps[0].price)}H${x(steps[0].time)}` }),
    svg("path", { class: "line", d: steps.map(stretch).join("") }),
    steps.length <= MOST_DOTS && steps.filter(isDrawn).map(dot),
  );
}

/**
 * A chart for each currency, since no line may join two. Each of `series` is `{name, steps, end}`, and each step,
 * `{at, price, currency}`, holds until the next or until `end`. A null price is a gap.
 * The first price of one that `isYardstick` is dashed back to the start, for the others to be read against.
 */
export function priceCharts(series, { fromZero = true } = {}) {
  const timeOf = (text) => Number(parseTime(text));
  const coloured = series.map(({ steps, end, ...rest }, n) => ({
    ...rest,
    steps: steps.map((step) => ({ ...step, time: timeOf(step.at) })),
    end: timeOf(end),
    colour: COLOURS[n % COLOURS.length],
  }));
  const priced = coloured.flatMap((each) =>
    each.steps.filter(({ price }) => price != null).map((step) => ({ ...step, of: each })),
  );
  const start = Math.min(...priced.map(({ time }) => time));
  const span = Math.max(...coloured.map(({ end }) => end - start), ...priced.map(({ time }) => time - start), HOUR);
  /** @type {Intl.DateTimeFormatOptions} */
  const format =
    span > 3 * DAY
      ? { day: "numeric", month: "short" }
      : { weekday: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  return [...Map.groupBy(priced, ({ currency }) => currency ?? "")].map(([currency, steps]) => {
    const shown = [...Map.groupBy(steps, ({ of }) => of)];
    const entry = ([each, own]) =>
      h(
        "li",
        { style: { "--colour": each.colour } },
        h("i"),
        isolated(each.name),
        h("strong", null, each.steps.at(-1).time === own.at(-1).time && money(own.at(-1))),
      );
    const [low, high] = [Math.min, Math.max].map((choose) => choose(...steps.map(({ price }) => price)));
    const frame = {
      title: `Price history${currency && ` in ${currency}`}`,
      xs: [0, 1, 2, 3].map((n) => start + (span * n) / 3),
      ys: ticks(high, 0.01, fromZero ? 0 : Math.min(low, high * (1 - LEAST_SPAN))),
      formatX: (time) => new Date(time).toLocaleString(undefined, format),
      caption: currency && `Price in ${currency}`,
      legend: series.length > 1 && h("ul.legend", null, shown.map(entry)),
    };
    return chart(frame, (x, y) => shown.toReversed().map(([each]) => line(each, currency, start, x, y)));
  });
}
