// The Maps section: a heat map for each rail, and the controls that choose what they show.
"use strict";

/**
 * The cases that measured this, sorted by their number of results.
 * @param {Row[]} rows
 * @param {Measure} measure
 */
function casesWith(rows, measure) {
  const groups = [...groupBy(rows.filter(measure.of), (row) => row.case)];
  return groups.sort((a, b) => b[1].length - a[1].length).map(([each]) => each);
}

/** @param {Row} row */
function railsOf({ server, client }) {
  return server.rail === client.rail
    ? server.rail
    : [server.rail, client.rail].sort().join(" with ");
}

/**
 * @param {Row[]} rows
 * @param {Scale} scale
 */
function railMaps(rows, scale) {
  const rails = [...groupBy(rows, railsOf)];
  rails.sort((a, b) => a[0].localeCompare(b[0], "en", { numeric: true }));
  const figures = el("div", { class: "figures" });
  const more = paginate(figures, rails, 16, ([name, groupRows]) =>
    drawHeatmap(`Rail: ${name}`, groupRows, scale),
  );
  return [drawLegend(scale), figures, more];
}

/**
 * @param {string} name
 * @param {boolean} isShown
 */
function mapTab(name, isShown) {
  const tab = button(name, () => choose({ map: name === "Status" ? "" : name }));
  return populate(tab, { id: `map-${name}`, "aria-pressed": `${isShown}` }, []);
}

/** @param {Row[]} rows */
function drawMaps(rows) {
  if (!rows.length) return [];
  const offered = [BANDWIDTH, LATENCY].filter((each) => rows.some(each.of));
  const retested = filteredRows(run.retested);
  const names = ["Status", ...offered.map((each) => each.name)];
  if (retested.length) names.push("Retests");
  const shown = names.includes(view.map) ? view.map : "Status";
  const controls = el(
    "div",
    { class: "controls" },
    ...names.map((name) => mapTab(name, name === shown)),
  );
  const measure = offered.find((each) => each.name === shown);
  if (!measure) return [controls, ...railMaps(shown === "Status" ? rows : retested, STATUS_SCALE)];

  const cases = casesWith(rows, measure);
  const chosen = cases.find((each) => each.stem === view.case) ?? cases[0];
  // The median ignores the filter. Otherwise a slow port would look normal when filtered for.
  const unfiltered = run.rows.filter((row) => row.case === chosen && measure.of(row));
  const { median } = minMedianMax(unfiltered.map(measure.of), measure.better);
  const options = cases.map(({ stem }) => [stem, stem]);
  controls.append(
    menu("Case", options, chosen.stem, (stem) => choose({ case: stem })),
    `Median: ${measure.format(median)}`,
  );
  const groupRows = rows.filter((row) => row.case === chosen);
  return [controls, ...railMaps(groupRows, speedScale(measure, median))];
}
