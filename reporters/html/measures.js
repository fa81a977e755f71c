// Quantities, in the terminal's units, and a little statistics.
"use strict";

/**
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 */
function formatScaled(value, step, units) {
  let power = 0;
  while (power + 1 < units.length && value >= step ** (power + 1)) power++;
  const part = value / step ** power;
  return `${part < 100 ? Number(part.toPrecision(3)) : Math.round(part)} ${units[power]}`;
}

/** @param {number} bits */
const formatRate = (bits) => formatScaled(bits, 1000, ["b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s"]);
/** @param {number} ns */
const formatDuration = (ns) => formatScaled(ns, 1000, ["ns", "us", "ms", "s"]);
/** @param {number} count */
const formatBytes = (count) => formatScaled(count, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
/** @param {number} count */
const formatCount = (count) => count.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
const formatCounted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {(row: Row) => number} of  0 if it was not measured
 * @property {(value: number) => string} format
 * @property {number} better  1 if more is better, -1 if less is
 */

/** @type {Measure} */
const BANDWIDTH = { name: "Bandwidth", of: (row) => row.bandwidth, format: formatRate, better: 1 };
/** @type {Measure} */
const LATENCY = { name: "Latency", of: (row) => row.latency, format: formatDuration, better: -1 };

/**
 * The measure that bounds and baselines judge.
 * @param {Row} row
 */
const judgedMeasureOf = (row) => (row.bandwidth ? BANDWIDTH : LATENCY);

/**
 * Of two in the middle the better, as min_vs_peers has it.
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
