// The Baseline section: how speeds and statuses changed since the run given to --baseline.
"use strict";

/**
 * The result's speed over its baseline's. Below 1 is worse, for latency too.
 * @param {Row} row
 */
const speedRatioOf = (row) =>
  (judgedMeasureOf(row).of(row) / row.baseline) ** judgedMeasureOf(row).better;

/**
 * The percentage is of the figure itself, so a latency that doubled is 100% longer.
 * @param {number} ratio
 * @param {Measure} measure
 */
function drawSpeedChange(ratio, measure) {
  const percent = Math.abs(100 * (ratio ** measure.better - 1)).toFixed(1);
  const [worse, better] = measure === LATENCY ? ["longer", "shorter"] : ["slower", "faster"];
  const text = percent === "0.0" ? "the same" : `${percent}% ${ratio < 1 ? worse : better}`;
  return ratio < 0.93
    ? el("mark", { class: "figure" }, text)
    : el("span", { class: "figure" }, text);
}

/** @param {Row[]} rows */
function drawBaseline(rows) {
  const before = rows.filter((row) => row.outcome.passed_before);
  if (!before.length) return [];
  const broken = before.filter((row) => row.outcome.status !== "pass");
  const compared = before.filter((row) => row.baseline && judgedMeasureOf(row).of(row));
  const cases = [...groupBy(compared, (row) => row.case)].map(([each, groupRows]) => ({
    stem: each.stem,
    count: groupRows.length,
    measure: judgedMeasureOf(groupRows[0]),
    ...minMedianMax(groupRows.map(speedRatioOf)),
  }));
  cases.sort((a, b) => a.least - b.least);
  const slower = compared
    .filter((row) => speedRatioOf(row) < 0.97)
    .sort((a, b) => speedRatioOf(a) - speedRatioOf(b));
  return [
    el(
      "p",
      {},
      `Of ${formatCounted(before.length, "result")} that passed in the baseline, `,
      `${formatCount(broken.length)} did not pass now, and ${formatCount(slower.length)} lost more than 3% of their speed. `,
      rows.length > before.length &&
        `The baseline has no pass for the other ${formatCount(rows.length - before.length)}.`,
    ),
    cases.length > 0 &&
      table(["Case", "Results", "Median", "Worst", "Best"], cases, (each) => [
        el("span", { class: "stem" }, each.stem),
        formatCount(each.count),
        ...[each.median, each.least, each.most].map((ratio) =>
          drawSpeedChange(ratio, each.measure),
        ),
      ]),
    slower.length > 0 &&
      table(["Pair", "Case", "Baseline", "Now", "Change"], slower, (row) => [
        el("code", {}, pairOf(row)),
        el("span", { class: "stem" }, row.case.stem),
        ...[row.baseline, judgedMeasureOf(row).of(row)].map((value) =>
          el("span", { class: "figure" }, judgedMeasureOf(row).format(value)),
        ),
        drawSpeedChange(speedRatioOf(row), judgedMeasureOf(row)),
      ]),
    broken.length > 0 && el("div", {}, el("h3", {}, "No longer passing"), resultList(broken, 5)),
  ];
}
