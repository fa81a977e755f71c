// The hosts of the maps, and names for them that are short and still differ.
"use strict";

const hostNames = [
  ...new Set([...run.hosts.map((host) => host.name), ...run.ends.map((end) => end.host)]),
];

/**
 * If any name is long, each loses the words and numbers that all have in the same place.
 * A word stays with its number, as in rack12.
 * @param {string[]} names
 */
function shorten(names) {
  if (names.length < 2 || names.every((name) => name.length <= 18)) return names;
  const split = names.map((name) => name.match(/[a-z]*\d+|[a-z]+|./gis) ?? [""]);
  const common = split[0].map((part, place) => split.every((parts) => parts[place] === part));
  return split.map((parts) =>
    parts
      .map((part, place) => (common[place] ? "\u2026" : part))
      .join("")
      .replace(/\u2026+/g, "\u2026"),
  );
}

const labelOfHost = new Map(shorten(hostNames).map((label, index) => [hostNames[index], label]));
