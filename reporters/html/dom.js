// Helpers that build DOM elements. A string always becomes a text node, so users' text cannot
// become markup.
"use strict";

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function populate(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function el(tag, attributes = {}, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
function svg(tag, attributes, ...children) {
  return populate(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {Child} label
 * @param {() => void} onClick
 */
function button(label, onClick) {
  const element = el("button", { type: "button" }, label);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * Draws the first items into `list`, and returns the button that draws more.
 * @template T
 * @param {Element} list
 * @param {T[]} items
 * @param {number} first
 * @param {(item: T, index: number) => Node} draw
 */
function paginate(list, items, first, draw) {
  let shown = 0;
  const more = button("", () => show(Math.max(first, 100)));
  const show = (/** @type {number} */ wanted) => {
    for (const item of items.slice(shown, shown + wanted)) list.append(draw(item, shown++));
    more.textContent = `Show more (${formatCount(items.length - shown)} left)`;
    more.hidden = shown === items.length;
  };
  more.className = "more";
  show(first);
  return more;
}

/**
 * @template T
 * @param {string[]} heads
 * @param {T[]} items
 * @param {(item: T) => Child[]} cells
 */
function table(heads, items, cells) {
  const head = el("thead", {}, el("tr", {}, ...heads.map((text) => el("th", {}, text))));
  const body = el("tbody");
  const draw = (/** @type {T} */ item) =>
    el("tr", {}, ...cells(item).map((cell) => el("td", {}, cell)));
  const more = paginate(body, items, 16, draw);
  return el("div", { class: "table" }, el("table", {}, head, body), more);
}
