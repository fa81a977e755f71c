// The filter box. A result is kept if every word occurs in its case, its test, its size, its
// outcome or one of its endpoints. A word that is a whole name matches only that name, so gpu1
// does not match gpu10.
"use strict";

/** @param {Place & {rail?: string}} place */
const namesOf = (place) => [
  place.host,
  labelOf(place),
  `${place.host}:${place.device}`,
  place.device ?? "",
  place.rail ?? "",
];

const wholeNames = new Set(
  [...run.ends.flatMap(namesOf), ...run.cases.map((each) => each.test)].map((name) =>
    name.toLowerCase(),
  ),
);

/** @param {Case} each */
const textsOfCase = ({ stem, test, size }) => [
  stem,
  ...stem.split("/"),
  test,
  size > 0 ? formatBytes(size).replace(" ", "") : "",
];

/** Returns a predicate for each word of the filter, which tests it against a list of texts. */
function filterWords() {
  const words = view.filter
    .toLowerCase()
    .replace(/(^|\s)([\d.]+) +([kmg]ib|b)(?=\s|$)/g, "$1$2$3")
    .split(/[\s+/]+/)
    .filter(Boolean);
  return words.map((word) => {
    const exact = wholeNames.has(word) || /^[\d.]+([kmg]ib|b)$/.test(word);
    const withoutRepeat = word.replace(/#\d+$/, "");
    return (/** @type {string[]} */ texts) =>
      texts.some((text) =>
        exact ? text.toLowerCase() === word : text.toLowerCase().includes(withoutRepeat),
      );
  });
}

function filteredRows(all = run.rows) {
  const kinds = view.status.split(" ");
  let rows = all;
  if (view.status) rows = rows.filter((row) => kinds.includes(row.outcome.kind));
  for (const matches of filterWords()) {
    const found = new Set([
      ...run.cases.filter((each) => matches(textsOfCase(each))),
      ...run.ends.filter((each) => matches(namesOf(each))),
      ...run.outcomes.filter((each) =>
        matches([each.cause, each.status, each.path, KINDS[each.kind].word]),
      ),
    ]);
    rows = rows.filter(
      (row) =>
        found.has(row.case) ||
        found.has(row.server) ||
        found.has(row.client) ||
        found.has(row.outcome),
    );
  }
  return rows;
}
