// The colour scales of the heat maps, their cells and their legend. Worse is always darker, so a
// reader needs no colour vision.
"use strict";

/**
 * @typedef {{fill: string, mark: string, dark?: boolean, text: string}} Shade
 * @typedef {object} Scale
 * @property {Shade[]} shades  From the best to the worst
 * @property {(row: Row) => number} rank  The index of the row's shade, or -1 to leave it out
 * @property {number} firstBad  From this rank on, a result counts against its hosts in the caption
 */

/** @type {Record<Kind, string>} */
const STATUS_FILLS = {
  skip: "#ececec",
  pass: "#bfe0cf",
  warned: "#d9b13b",
  known: "#7d8794",
  error: "#6b2fa0",
  fail: "#5c0d03",
};

/** @type {Scale} */
const STATUS_SCALE = {
  shades: Object.entries(STATUS_FILLS).map(([kind, fill]) => {
    const { mark, word, severity } = KINDS[/** @type {Kind} */ (kind)];
    return { fill, mark, text: word, dark: severity >= KINDS.known.severity };
  }),
  rank: severityOf,
  firstBad: KINDS.known.severity,
};

/**
 * The steps are fixed shares of the median speed, so that an even fabric looks even.
 * @param {Measure} measure
 * @param {number} median
 * @returns {Scale}
 */
function speedScale(measure, median) {
  const thresholds = [0.97, 0.93, 0.85, 0.7, 0.5];
  const fills = ["#dcebf7", "#b1d0ec", "#7fb0dc", "#4a88c4", "#245c9c", "#12335e"];
  const limit = (/** @type {number} */ share) => measure.format(median * share ** measure.better);
  const [within, past] = measure.better > 0 ? ["from", "under"] : ["up to", "over"];
  const shades = fills.map((fill, step) => ({
    fill,
    mark: "",
    text:
      step < thresholds.length
        ? `${within} ${limit(thresholds[step])}`
        : `${past} ${limit(thresholds[step - 1])}`,
  }));
  return {
    shades: [
      ...shades,
      { ...STATUS_SCALE.shades[KINDS.fail.severity], text: "failed, not measured" },
    ],
    firstBad: 2,
    rank(row) {
      if (!measure.of(row)) return severityOf(row) >= KINDS.known.severity ? fills.length : -1;
      const share = (measure.of(row) / median) ** measure.better;
      return thresholds.filter((floor) => share < floor).length;
    },
  };
}

/**
 * Creates a canvas at the screen's pixel density, so that it is drawn sharp.
 * @param {number} width
 * @param {number} height
 */
function newCanvas(width, height) {
  const density = Math.ceil(devicePixelRatio);
  const canvas = el("canvas", { width: width * density, height: height * density });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  context.scale(density, density);
  context.textBaseline = "middle";
  return { canvas, context };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Shade} shade
 * @param {number} x
 * @param {number} y
 * @param {number} side
 */
function paintCell(context, shade, x, y, side) {
  const inner = side - (side >= 6 ? 1 : 0);
  context.fillStyle = shade.fill;
  context.fillRect(x, y, inner, inner);
  if (side < 10 || !shade.mark) return;
  context.fillStyle = shade.dark ? "#fff" : "#000";
  context.font = `bold ${Math.min(side - 2, 16)}px system-ui, sans-serif`;
  context.textAlign = "center";
  context.fillText(shade.mark, x + inner / 2, y + inner / 2 + 1);
}

/** @param {Scale} scale */
function drawLegend(scale) {
  const blank = { fill: "#fff", mark: "", text: "not run" };
  const keys = [...scale.shades, blank].map((shade) => {
    const { canvas, context } = newCanvas(16, 16);
    paintCell(context, shade, 0, 0, 17);
    return el("span", {}, canvas, shade.text);
  });
  return el("div", { class: "legend" }, ...keys);
}
