// Shows what the address names, and listens to the keyboard.

import { h } from "./dom.js";
import { empty } from "./parts.js";
import { here, link, linkHere } from "./route.js";
import { viewer } from "./viewer.js";
import { ask } from "./views/ask.js";
import { corpus } from "./views/corpus.js";
import { paper } from "./views/paper.js";
import { papers } from "./views/papers.js";
import { search } from "./views/search.js";

const VIEWS = new Map(Object.entries({ search, ask, papers, paper, corpus }));
const [main, aside] = ["main", "aside"].map((tag) => document.querySelector(tag));
const filling = new Map(); // for each pane, what stops its requests
let shown;

function fill(pane, make) {
  filling.get(pane)?.abort();
  filling.set(pane, new AbortController());
  pane.replaceChildren(h("div.content", make(filling.get(pane).signal)));
  pane.scrollTop = 0;
}

function show() {
  const { view, parameters: { at, ...parameters } } = here();
  if (shown !== link(view, parameters)) {
    shown = link(view, parameters);
    document.title = parameters.q ? `${parameters.q} · pincite` : "pincite";
    const make = VIEWS.get(view) ?? (() => empty("There is no such view", "Choose one from the menu above."));
    fill(main, (signal) => make(parameters, signal));
    ((!parameters.q && !at && main.querySelector("[name=q]")) || main).focus();
    for (const tab of document.querySelectorAll("header nav a")) {
      tab.ariaCurrent = tab.hash === link(view === "paper" ? "papers" : view) ? "page" : null;
    }
  }
  aside.hidden = !at;
  fill(aside, (signal) => at && viewer(at, signal));
  markOpenAnchor();
}

const anchors = () => [...main.querySelectorAll("[data-anchor]")];

function markOpenAnchor() {
  for (const element of anchors()) element.ariaCurrent = element.dataset.anchor === here().parameters.at ? "true" : null;
}

function step(by) {
  const all = anchors();
  const from = all.includes(document.activeElement) ? document.activeElement : all.find((one) => one.ariaCurrent);
  const next = all[all.indexOf(from) + by];
  next?.focus();
  next?.click();
}

const KEYS = new Map([
  ["/", () => (main.querySelector("[name=q]") ? main.querySelector("[name=q]").focus() : (location.hash = "#/search"))],
  ["j", () => step(1)],
  ["k", () => step(-1)],
  ["c", () => aside.querySelector(".copy")?.click()],
  ["Escape", () => (location.hash = linkHere({ at: null }))],
]);

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  if (KEYS.has(event.key)) event.preventDefault();
  KEYS.get(event.key)?.();
});
main.addEventListener("filled", markOpenAnchor);
addEventListener("hashchange", show);
show();
