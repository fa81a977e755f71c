// The change against --baseline.
"use strict";

/**
 * Its speed as a share of the baseline's.
 * @param {Row} row
 */
const gainOf = (row) => (speedOf(row).of(row) / row.baseline) ** speedOf(row).better;

/** @param {number} gain */
function showGain(gain) {
  const percent = Math.abs(100 * (gain - 1)).toFixed(1);
  const text = percent === "0.0" ? "the same" : `${percent}% ${gain < 1 ? "slower" : "faster"}`;
  return gain < 0.93
    ? el("mark", { class: "figure" }, text)
    : el("span", { class: "figure" }, text);
}

/** @param {Row[]} rows */
function drawBaseline(rows) {
  const before = rows.filter((row) => row.outcome.passed_before);
  if (!before.length) return [];
  const broken = before.filter((row) => row.outcome.status !== "pass");
  const compared = before.filter((row) => row.baseline && speedOf(row).of(row));
  const cases = [...groupBy(compared, (row) => row.case)].map(([each, own]) => ({
    stem: each.stem,
    count: own.length,
    ...spread(own.map(gainOf)),
  }));
  cases.sort((a, b) => a.least - b.least);
  const slower = compared.filter((row) => gainOf(row) < 0.97).sort((a, b) => gainOf(a) - gainOf(b));
  return [
    el(
      "p",
      {},
      `Of ${counted(before.length, "result")} that passed in the baseline, `,
      `${whole(broken.length)} did not pass now, and ${whole(slower.length)} lost more than 3% of their speed. `,
      rows.length > before.length &&
        `The baseline has no pass for the other ${whole(rows.length - before.length)}.`,
    ),
    cases.length > 0 &&
      table(["Case", "Results", "Median", "Worst", "Best"], cases, (each) => [
        el("span", { class: "stem" }, each.stem),
        whole(each.count),
        ...[each.median, each.least, each.most].map(showGain),
      ]),
    slower.length > 0 &&
      table(["Pair", "Case", "Baseline", "Now", "Change"], slower, (row) => [
        el("code", {}, pairOf(row)),
        el("span", { class: "stem" }, row.case.stem),
        ...[row.baseline, speedOf(row).of(row)].map((value) =>
          el("span", { class: "figure" }, speedOf(row).show(value)),
        ),
        showGain(gainOf(row)),
      ]),
    broken.length > 0 && el("div", {}, el("h3", {}, "No longer passing"), resultList(broken, 5)),
  ];
}
