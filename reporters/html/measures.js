// The two measures of speed, bandwidth and latency, and the statistics that the page takes of them.
"use strict";

/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {(row: Row) => number} of  0 if it was not measured
 * @property {(value: number, digits?: number) => string} format
 * @property {number} better  1 if more is better, -1 if less is
 */

/** @type {Measure} */
const BANDWIDTH = { name: "Bandwidth", of: (row) => row.bandwidth, format: formatRate, better: 1 };
/** @type {Measure} */
const LATENCY = { name: "Latency", of: (row) => row.latency, format: formatDuration, better: -1 };

/**
 * The measure by which a result is compared with its bounds and its baseline.
 * @param {Row} row
 */
const judgedMeasureOf = (row) => (row.bandwidth ? BANDWIDTH : LATENCY);

/**
 * With an even count, the median is the better of the two middle values, as for min_vs_peers.
 * @param {number[]} values
 * @param {number} better
 */
function minMedianMax(values, better = 1) {
  const sorted = Float64Array.from(values).sort();
  const middle = (better > 0 ? sorted.length : sorted.length - 1) >> 1;
  return { least: sorted[0], median: sorted[middle], most: sorted[sorted.length - 1] };
}

/**
 * @template T, K
 * @param {Iterable<T>} items
 * @param {(item: T) => K} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/**
 * To five digits, which is what the page has of every result.
 * @param {Measure} measure
 * @param {number} value
 */
const formatExactly = (measure, value) => measure.format(value, 5);
