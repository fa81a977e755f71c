// The filter box. A result is kept if every word occurs in its case, its cause or one of its
// endpoints. A word that is a whole name matches only that name, so gpu1 does not match gpu10.
"use strict";

const filterBox = /** @type {HTMLInputElement} */ (byId("filter"));
const statusBox = /** @type {HTMLSelectElement} */ (byId("status"));

/** @param {Place & {rail?: string}} place */
const namesOf = (place) => [
  place.host,
  labelOf(place),
  `${place.host}:${place.device}`,
  place.device ?? "",
  place.rail ?? "",
];

const wholeNames = new Set(run.ends.flatMap(namesOf).map((name) => name.toLowerCase()));

/** Returns a predicate for each word of the filter, which tests it against a list of texts. */
function filterWords() {
  const words = filterBox.value
    .toLowerCase()
    .split(/[\s+/]+/)
    .filter(Boolean);
  return words.map((word) => {
    const exact = wholeNames.has(word);
    const withoutRepeat = word.replace(/#\d+$/, "");
    return (/** @type {string[]} */ texts) =>
      texts.some((text) =>
        exact ? text.toLowerCase() === word : text.toLowerCase().includes(withoutRepeat),
      );
  });
}

function filteredRows() {
  const kinds = statusBox.value.split(" ");
  let rows = run.rows;
  if (statusBox.value) rows = rows.filter((row) => kinds.includes(row.outcome.kind));
  for (const matches of filterWords()) {
    const found = new Set([
      ...run.cases.filter((each) => matches([each.stem, ...each.stem.split("/")])),
      ...run.ends.filter((each) => matches(namesOf(each))),
      ...run.outcomes.filter((each) => matches([each.cause, each.status, each.path])),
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

/** @param {string} text */
function setFilter(text) {
  filterBox.value = text;
  filterBox.dispatchEvent(new Event("change"));
}
