// The Causes section: failures, errors, skips and passes with a warning, grouped by cause.
"use strict";

/**
 * Names the three endpoints that occur most often in these results.
 * @param {Row[]} rows
 */
function commonEndpoints(rows) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const row of rows)
    for (const label of new Set([row.server.label, row.client.label]))
      counts.set(label, (counts.get(label) ?? 0) + 1);
  const sorted = [...counts].sort((a, b) => b[1] - a[1]);
  const named = sorted.slice(0, 3).map(([label, count]) => `${label} (${formatCount(count)})`);
  return (
    named.join(", ") + (sorted.length > 3 ? ` and ${formatCount(sorted.length - 3)} more` : "")
  );
}

/** @param {Row[]} rows */
function drawGroup(rows) {
  const { kind, cause } = rows[0].outcome;
  const count =
    kind === "error"
      ? formatCounted(rows.length, "error")
      : `${formatCount(rows.length)} ${KINDS[kind].word}`;
  const explained = [...rows.filter((row) => row.record), ...rows.filter((row) => !row.record)];
  const example = explained[0].record;
  const group = el(
    "details",
    { class: "group" },
    el(
      "summary",
      {},
      el("span", { class: `status ${kind}` }, count),
      cause && el("b", {}, `: ${cause}`),
    ),
    factList([
      ["Endpoints", rows.length > 1 && commonEndpoints(rows)],
      [rows.length > 1 ? "First in" : "In", example && el("code", {}, example.id)],
      ...(example ? explanationOf(example) : []),
    ]),
    resultList(explained, 3),
  );
  group.open = kind === "fail" || kind === "error";
  return group;
}

/** @param {Row[]} rows */
function drawCauses(rows) {
  const notable = rows.filter((row) => row.outcome.kind !== "pass");
  const groups = [
    ...groupBy(notable, ({ outcome }) => `${outcome.kind} ${outcome.cause}`).values(),
  ];
  groups.sort((a, b) => severityOf(b[0]) - severityOf(a[0]) || b.length - a.length);
  return groups.map(drawGroup);
}
