// On paper nothing can be unfolded, so the lists are made whole for printing.
"use strict";

/** @type {HTMLDetailsElement[]} */
let unfoldedForPrint = [];

addEventListener("beforeprint", () => {
  document.querySelector("main")?.removeAttribute("style");
  for (const more of document.querySelectorAll(".more")) more.dispatchEvent(new Event("print"));
  // Each result's own details would fill hundreds of pages.
  unfoldedForPrint = [...document.querySelectorAll("details")].filter(
    (each) => !each.open && !each.matches(".result, .drawing"),
  );
  for (const each of unfoldedForPrint) each.open = true;
});

addEventListener("afterprint", () => {
  for (const each of unfoldedForPrint) each.open = false;
});
