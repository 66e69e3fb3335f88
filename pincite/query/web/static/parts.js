// What several views show.

import { dotted, h } from "./dom.js";
import { here, link, linkHere } from "./route.js";

export const titleOf = (paper) => [paper.retracted && h("span.badge.bad", "Retracted"), paper.title || "Untitled"];

export const paperLink = (paper) => h("a", { href: link("paper", { name: paper.citekey }) }, titleOf(paper));

export const pageName = (passage) => passage.page && `p. ${passage.page_label || passage.page}`;

export const anchorLink = (selector, anchor, ...children) =>
  h(selector, { href: linkHere({ at: anchor }), "data-anchor": anchor }, children);

export function byline({ authors, year, citekey }) {
  const names = authors?.length > 4 ? `${authors.slice(0, 3).join(", ")} et al.` : authors?.join(", ");
  return h("p.quiet", dotted(names, year, citekey));
}

export function warning(passage) {
  if (passage.flagged) return h("span.badge.warn", "Seems addressed to a language model");
  return passage.kind === "transcription" && h("span.badge.warn", "A model's account of a figure, not a quote");
}

export const hit = (passage, heading, remark) =>
  anchorLink(
    "a.hit",
    passage.anchor,
    heading && h("h3", heading),
    h(passage.kind === "table" ? "pre.quote" : "p.quote", passage.text),
    h("p.quiet", warning(passage), dotted(remark, heading && passage.citekey, pageName(passage), passage.section)),
  );

export const empty = (heading, advice) => h("div.state", h("h2", heading), h("p", advice));

export const section = (heading, items, ifEmpty) =>
  h("section", h("h2", heading), items.length ? items : h("p.quiet", ifEmpty));

/** The box and the filters. `more` are further labelled controls. */
export function queryForm({ action, placeholder, withinPaper = true, more = [] }) {
  const { view, parameters } = here();
  const input = (name, attributes) => h("input", { name, value: parameters[name], ...attributes });
  const year = (name) => input(name, { inputmode: "numeric", pattern: "\\d{4}", title: "Four digits", size: 4 });
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = link(view, Object.fromEntries(new FormData(event.target)));
  };
  const isFiltered = ["first_year", "last_year", "tag", "paper", "mode"].some((name) => parameters[name]);
  return h(
    "form.query",
    { role: "search", onsubmit },
    h("div.row", input("q", { type: "search", placeholder, "aria-label": placeholder }), h("button.primary", action)),
    h(
      "details",
      { open: isFiltered },
      h("summary", "Filters"),
      h(
        "div.filters",
        h("label", "From year", year("first_year")),
        h("label", "To year", year("last_year")),
        h("label", "Tag", input("tag", { size: 8 })),
        withinPaper && h("label", "Paper", input("paper", { placeholder: "citekey or DOI", size: 12 })),
        more,
      ),
    ),
  );
}
