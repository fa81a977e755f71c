// The list at the top of what differs without having failed: slow ports, and odd hosts and ports.
"use strict";

/** @typedef {{name: string, text: string, section: string, choices: Partial<typeof view>}} Standout */

const MOST_STANDOUTS = 4;

/**
 * A port is slow if even its best result in a case is far from the median. So a slow port's
 * partners are not, unless it was their only one. One result alone must be further off.
 * @returns {Standout[]}
 */
function findSlowPorts() {
  /** @type {Map<string, Row>} */
  const slowest = new Map();
  for (const rows of groupBy(sharesOfMedian.keys(), (row) => row.case).values()) {
    /** @type {Map<string, Row>} */
    const best = new Map();
    const measuredTwice = new Set();
    for (const row of rows)
      for (const { label } of [row.server, row.client]) {
        if (best.has(label)) measuredTwice.add(label);
        if (shareOfMedian(row) >= shareOfMedian(best.get(label) ?? row)) best.set(label, row);
      }
    for (const [label, row] of best)
      if (
        shareOfMedian(row) < (row.bandwidth && measuredTwice.has(label) ? 0.85 : 0.5) &&
        shareOfMedian(row) <= shareOfMedian(slowest.get(label) ?? row)
      )
        slowest.set(label, row);
  }
  return [...slowest]
    .sort((a, b) => shareOfMedian(a[1]) - shareOfMedian(b[1]))
    .map(([name, row]) => {
      const share = shareOfMedian(row);
      const figure = row.bandwidth
        ? `${Math.round(100 * share)}% of the median bandwidth`
        : `${(1 / share).toFixed(1)} times the median latency`;
      const choices = { filter: "", map: judgedMeasureOf(row).name, case: row.case.stem };
      return { name, text: `has at best ${figure} in ${row.case.stem}`, section: "maps", choices };
    });
}

/**
 * One for each odd value, the rarest first.
 * @template T
 * @param {Column<T>[]} columns
 * @param {T[][]} groups
 * @returns {Standout[]}
 */
function findOddFacts(columns, groups) {
  const odd = compareFacts(columns, groups).flatMap(({ texts, others }) =>
    columns.flatMap(({ head }, index) =>
      others[index]
        ? [
            {
              name: texts[0] ?? "",
              fact: `${head} ${texts[index]}, where most have ${others[index]}`,
            },
          ]
        : [],
    ),
  );
  return [...groupBy(odd, (each) => each.fact)]
    .sort((a, b) => a[1].length - b[1].length)
    .map(([fact, [{ name }, ...more]]) => ({
      name,
      text: more.length ? `and ${formatCount(more.length)} more have ${fact}` : `has ${fact}`,
      section: "hosts",
      choices: { filter: more.length ? "" : name },
    }));
}

/** @param {Standout[]} list */
function standoutItems(list) {
  const items = list.slice(0, MOST_STANDOUTS).map(({ name, text, section, choices }) => {
    const link = button(el("code", {}, name), () => {
      choose({ status: "", ...choices });
      goToSection(section);
    });
    return el("li", {}, link, ` ${text}`);
  });
  const more = list.length - items.length;
  if (more)
    items.push(
      el("li", {}, el("a", { href: `#${list[0].section}` }, `and ${formatCount(more)} more`)),
    );
  return items;
}

function drawStandouts() {
  const odd = [
    ...findOddFacts(PORT_COLUMNS, portsByName),
    ...findOddFacts(HOST_COLUMNS, [run.hosts]),
  ];
  const items = [findSlowPorts(), odd].flatMap(standoutItems);
  byId("standouts").lastElementChild?.replaceChildren(...items);
  byId("standouts").hidden = items.length === 0;
}
