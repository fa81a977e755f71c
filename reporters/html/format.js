// Formatting counts and quantities, in the same units as the terminal uses.
"use strict";

/**
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 */
function formatScaled(value, step, units, digits = 3) {
  let power = 0;
  while (power + 1 < units.length && value >= step ** (power + 1)) power++;
  const part = value / step ** power;
  return `${part < 10 ** (digits - 1) ? Number(part.toPrecision(digits)) : Math.round(part)} ${units[power]}`;
}

/** @param {number} bits */
const formatRate = (bits, digits = 3) =>
  formatScaled(bits, 1000, ["b/s", "kb/s", "Mb/s", "Gb/s", "Tb/s"], digits);
/** @param {number} ns */
const formatDuration = (ns, digits = 3) => formatScaled(ns, 1000, ["ns", "us", "ms", "s"], digits);
/** @param {number} count */
const formatBytes = (count) => formatScaled(count, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
/** @param {number} count */
const formatCount = (count) => count.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
const formatCounted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
