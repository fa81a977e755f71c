// What the reader has chosen to see. It is kept in the address, so that a link, a reload and the
// Back button give the same view.
"use strict";

const view = { filter: "", status: "", map: "", case: "", sort: "" };
/** @typedef {keyof typeof view} Choice */
const CHOICES = /** @type {Choice[]} */ (Object.keys(view));

let wasTyping = false;

/** @param {Partial<typeof view>} choices */
function applyChoices(choices) {
  const changed = CHOICES.filter((key) => (choices[key] ?? view[key]) !== view[key]);
  Object.assign(view, choices);
  if (changed.length) dispatchEvent(new CustomEvent("viewchange", { detail: changed }));
  return changed.length > 0;
}

function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  applyChoices(Object.fromEntries(CHOICES.map((key) => [key, given.get(key) ?? ""])));
}

/**
 * The letters of one filter are one step back.
 * @param {Partial<typeof view>} choices
 */
function choose(choices, isTyping = false) {
  const replaces = wasTyping && "filter" in choices;
  wasTyping = isTyping;
  if (!applyChoices(choices)) return;
  // An empty fragment would scroll to the top.
  const fragment = `#?${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;
  if (replaces) location.replace(fragment);
  else location.assign(fragment);
}

/** @param {string} id */
function goToSection(id) {
  byId(id).scrollIntoView();
  focusOn(byId(id));
}
