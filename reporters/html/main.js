// The page's entry point: draws the sections, and redraws them when the view changes.
"use strict";

/**
 * A section that draws nothing is hidden.
 * @type {Record<string, (rows: Row[]) => Child[]>}
 */
const SECTIONS = {
  causes: drawCauses,
  fabric: drawFabric,
  maps: drawMaps,
  curves: drawCurves,
  baseline: drawBaseline,
  results: drawResults,
  hosts: drawHosts,
};
/**
 * The choices that concern one section only.
 * @type {Partial<Record<Choice, string>>}
 */
const SECTION_OF = { map: "maps", case: "maps", sort: "results" };

const filterBox = /** @type {HTMLInputElement} */ (byId("filter"));
const statusBox = /** @type {HTMLSelectElement} */ (byId("status"));

function drawSections(ids = Object.keys(SECTIONS)) {
  const rows = filteredRows();
  const all = formatCounted(run.rows.length, "result");
  byId("matches").textContent = rows === run.rows ? all : `${formatCount(rows.length)} of ${all}`;
  for (const id of ids) {
    const children = SECTIONS[id](rows);
    byId(id).lastElementChild?.replaceWith(el("div", {}, ...children));
    byId(id).hidden = children.length === 0;
  }
  const shown = Object.keys(SECTIONS).filter((id) => !byId(id).hidden);
  byId("contents").replaceChildren(
    ...shown.map((id) => el("a", { href: `#${id}` }, byId(id).firstElementChild?.textContent)),
  );
}

/**
 * Keeps the focus, and the section that is being read, where they are.
 * @param {() => void} redraw
 */
function keepingPlace(redraw) {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const topOf = (/** @type {Element} */ element) => element.getBoundingClientRect().top;
  const focused = document.activeElement?.id;
  const bar = Math.max(byId("tools").getBoundingClientRect().bottom, 0);
  const read = [...main.children].find((each) => each.getBoundingClientRect().bottom > bar);
  const top = topOf(read ?? main);
  // Else a shorter page would pull the window up.
  main.style.minHeight = `${Math.max(innerHeight - topOf(main), 0)}px`;
  redraw();
  if (topOf(main) < 0) {
    const anchor = read?.clientHeight ? read : main;
    const shift = topOf(anchor) - (anchor === read && top + read.clientHeight > bar ? top : bar);
    main.style.minHeight = `${innerHeight - topOf(main) + shift}px`;
    scrollBy(0, shift);
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** @param {Choice[]} changed */
function showView(changed) {
  if (filterBox.value !== view.filter && changed.includes("filter")) filterBox.value = view.filter;
  statusBox.value = view.status;
  const ids = changed.map((key) => SECTION_OF[key] ?? "");
  keepingPlace(() => drawSections(ids.includes("") ? undefined : [...new Set(ids)]));
}

function listen() {
  let timer = 0;
  filterBox.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => choose({ filter: filterBox.value }, true), 200);
  });
  filterBox.addEventListener("change", () => {
    clearTimeout(timer);
    choose({ filter: filterBox.value });
  });
  statusBox.addEventListener("change", () => choose({ status: statusBox.value }));
  addEventListener("hashchange", readAddress);
  addEventListener("viewchange", (event) => showView(/** @type {CustomEvent} */ (event).detail));
  // Followed by the browser, a link to a section would take the view out of the address.
  addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a[href^='#']");
    if (!link) return;
    event.preventDefault();
    goToSection(link.getAttribute("href")?.slice(1) ?? "");
  });
}

/** Makes each suspect's name a button that filters for its ports. */
function linkSuspects() {
  for (const suspect of document.querySelectorAll(".suspect[data-filter]")) {
    const name = suspect.querySelector("h3 code");
    const filter = suspect.getAttribute("data-filter") ?? "";
    name?.parentElement?.append(button(name, () => choose({ filter })));
  }
}

readAddress();
showView(CHOICES);
listen();
linkSuspects();
drawStandouts();
byId("tools").hidden = false;
byId("notice").hidden = !run.left_out;
byId("notice").textContent =
  `The lists and maps below leave out the last ${formatCounted(run.left_out, "result")}. The verdict, the suspects and results.json have them all.`;
