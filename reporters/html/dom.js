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
 * A menu whose options are pairs of a value and its text.
 * @param {string} name
 * @param {string[][]} options
 * @param {string} chosen
 * @param {(value: string) => void} onChange
 */
function menu(name, options, chosen, onChange) {
  const element = el("select", { id: `menu-${name}`, "aria-label": name });
  for (const [value, text] of options) element.append(el("option", { value }, text));
  element.value = chosen;
  element.addEventListener("change", () => onChange(element.value));
  return element;
}

/** @param {string} text */
function copyable(text) {
  const code = el("code", {}, text);
  const copy = button("Copy", () => {
    // navigator.clipboard is absent from a page that a CI server gives out by plain HTTP.
    getSelection()?.selectAllChildren(code);
    copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    copy.focus();
  });
  return el("span", { class: "copyable" }, code, copy);
}

/** @param {Element | null} element */
function focusOn(element) {
  if (!(element instanceof HTMLElement)) return;
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** On paper, a list is whole unless it is longer than this. */
const LONGEST_PRINTED = 1024;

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
  const more = button("", () => {
    const firstNew = shown;
    show(Math.max(first, 100));
    if (more.hidden) focusOn(list.children[firstNew]);
  });
  more.addEventListener("print", () => show(items.length > LONGEST_PRINTED ? 0 : items.length));
  const show = (/** @type {number} */ wanted) => {
    for (const item of items.slice(shown, shown + wanted)) list.append(draw(item, shown++));
    const left = formatCount(items.length - shown);
    more.replaceChildren(el("span", {}, `Show more (${left} left)`));
    more.dataset.printed = `${left} more are not printed.`;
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
