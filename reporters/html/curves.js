// The By size section: bandwidth and latency against message size, for tests that ran at several.
"use strict";

const PLOT = { left: 68, right: 342, top: 8, bottom: 168 };

/**
 * Names the curve that a case belongs to: its stem without the size, and without the iterations,
 * which a sweep varies with the size.
 * @param {Case} each
 */
const seriesOf = ({ stem }) =>
  stem.replace(/\[([^[]*)\]$/, (_, /** @type {string} */ settings) => {
    const kept = settings.split(",").filter((each) => !/^(size|iterations)=/.test(each));
    return kept.length ? `[${kept}]` : "";
  });

/**
 * The bandwidth axis is linear from zero. The latency axis is logarithmic, since latencies span
 * several powers of ten.
 * @param {Measure} measure
 * @param {number} least
 * @param {number} most
 */
function valueAxis(measure, least, most) {
  if (measure === LATENCY) {
    const [low, high] = [Math.floor(Math.log10(least)), Math.floor(Math.log10(most)) + 1];
    const steps = high - low < 3 ? [1, 2, 5] : [1];
    const decades = Array.from({ length: high - low }, (_, index) => 10 ** (low + index));
    return {
      ticks: [...decades.flatMap((decade) => steps.map((step) => step * decade)), 10 ** high],
      share: (/** @type {number} */ value) => (Math.log10(value) - low) / (high - low),
    };
  }
  const decade = 10 ** Math.floor(Math.log10(most / 5));
  const step = decade * ([1, 2, 5].find((each) => most <= 5 * each * decade) ?? 10);
  const count = Math.ceil(most / step);
  return {
    ticks: Array.from({ length: count + 1 }, (_, index) => index * step),
    share: (/** @type {number} */ value) => value / (count * step),
  };
}

/** @typedef {{size: number, least: number, median: number, most: number}} Point */
/** @typedef {{name: string, measure: Measure, points: Point[]}} Curve */

/**
 * @param {Measure} measure
 * @param {Point[]} points
 */
function drawFigures(measure, points) {
  const figures = table(["Size", "Median", "Least", "Most"], points, (point) => {
    const speeds = [point.median, point.least, point.most].map((each) =>
      formatExactly(measure, each),
    );
    return [formatBytes(point.size), ...speeds].map((text) =>
      el("span", { class: "figure" }, text),
    );
  });
  return el("details", {}, el("summary", {}, "Figures"), figures);
}

/** @param {Curve} curve */
function drawCurve({ name, measure, points }) {
  const values = points.flatMap((point) => [point.least, point.most]);
  const axis = valueAxis(measure, minMedianMax(values).least, minMedianMax(values).most);
  const [first, last] = [points[0].size, points[points.length - 1].size].map(Math.log2);
  const x = (/** @type {Point} */ { size }) =>
    PLOT.left + ((Math.log2(size) - first) / (last - first)) * (PLOT.right - PLOT.left);
  const y = (/** @type {number} */ value) =>
    PLOT.bottom - axis.share(value) * (PLOT.bottom - PLOT.top);
  const line = (/** @type {"least" | "median" | "most"} */ key) =>
    points.map((point) => `${x(point)},${y(point[key])}`);

  const title = `${measure.name} of ${name}`;
  const chart = svg("svg", {
    class: "chart",
    width: 372,
    height: 190,
    role: "img",
    "aria-label": title,
  });
  for (const tick of axis.ticks)
    chart.append(
      svg("path", { class: "grid", d: `M${PLOT.left},${y(tick)}H${PLOT.right}` }),
      svg("text", { x: PLOT.left - 8, y: y(tick) + 4, "text-anchor": "end" }, measure.format(tick)),
    );
  chart.append(
    svg("polygon", {
      class: "spread",
      points: [...line("least"), ...line("most").reverse()].join(" "),
    }),
    svg("polyline", { class: "median", points: line("median").join(" ") }),
  );
  let labelled = 0;
  for (const point of points) {
    const [least, median, most] = [point.least, point.median, point.most].map((value) =>
      measure.format(value),
    );
    const text = `${formatBytes(point.size)}: ${median} (${least} to ${most})`;
    chart.append(
      svg("circle", { cx: x(point), cy: y(point.median), r: 3 }, svg("title", {}, text)),
    );
    if (x(point) - labelled < 48) continue;
    labelled = x(point);
    chart.append(
      svg(
        "text",
        { x: labelled, y: PLOT.bottom + 17, "text-anchor": "middle" },
        formatBytes(point.size),
      ),
    );
  }
  const caption = el("figcaption", {}, el("h3", {}, measure.name), name);
  return el("figure", {}, caption, chart, drawFigures(measure, points));
}

/** @param {Row[]} rows */
function drawCurves(rows) {
  const sized = [...groupBy(rows, (row) => row.case)].filter(([each]) => each.size > 0);
  /** @type {Curve[]} */
  const curves = [];
  for (const [name, cases] of groupBy(sized, ([each]) => seriesOf(each))) {
    const sizes = [
      ...groupBy(
        cases.flatMap(([, groupRows]) => groupRows),
        (row) => row.case.size,
      ),
    ];
    for (const measure of sizes.length > 1 ? [BANDWIDTH, LATENCY] : []) {
      const points = sizes
        .map(([size, groupRows]) => ({
          size,
          ...minMedianMax(groupRows.map(measure.of).filter(Boolean), measure.better),
        }))
        .filter((point) => point.median)
        .sort((a, b) => a.size - b.size);
      if (points.length > 1) curves.push({ name, measure, points });
    }
  }
  if (!curves.length) return [];
  const figures = el("div", { class: "figures" });
  const key = el(
    "p",
    { class: "quiet legend" },
    "The line is the median pair; the band reaches from the slowest to the fastest.",
  );
  return [key, figures, paginate(figures, curves, 12, drawCurve)];
}
