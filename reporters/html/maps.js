// The Maps section: a heat map for each rail, and the controls that choose what they show.
"use strict";

/** @type {{measure?: Measure, case?: Case}} */
const mapChoice = {};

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
 * @param {Case[]} cases
 * @param {Case} chosen
 * @param {() => void} redraw
 */
function caseMenu(cases, chosen, redraw) {
  const menu = el("select", { "aria-label": "Case" });
  for (const each of cases) menu.append(el("option", {}, each.stem));
  menu.selectedIndex = cases.indexOf(chosen);
  menu.addEventListener("change", () => {
    mapChoice.case = cases[menu.selectedIndex];
    redraw();
  });
  return menu;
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
 * @param {Row[]} rows
 * @param {() => void} redraw
 */
function drawMaps(rows, redraw) {
  if (!rows.length) return [];
  const offered = [BANDWIDTH, LATENCY].filter((each) => rows.some(each.of));
  const measure = offered.find((each) => each === mapChoice.measure);
  const tabs = [undefined, ...offered].map((each) => {
    const tab = button(each?.name ?? "Status", () => {
      mapChoice.measure = each;
      redraw();
    });
    return populate(tab, { "aria-pressed": `${each === measure}` }, []);
  });
  const controls = el("div", { class: "controls" }, ...tabs);
  if (!measure) return [controls, ...railMaps(rows, STATUS_SCALE)];

  const cases = casesWith(rows, measure);
  const chosen = cases.find((each) => each === mapChoice.case) ?? cases[0];
  // The median ignores the filter. Otherwise a slow port would look normal when filtered for.
  const unfiltered = run.rows.filter((row) => row.case === chosen && measure.of(row));
  const { median } = minMedianMax(unfiltered.map(measure.of), measure.better);
  controls.append(caseMenu(cases, chosen, redraw), `Median: ${measure.format(median)}`);
  const groupRows = rows.filter((row) => row.case === chosen);
  return [controls, ...railMaps(groupRows, speedScale(measure, median))];
}
