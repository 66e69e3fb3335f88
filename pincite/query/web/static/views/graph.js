// Three columns, older work to the left. A fixed layout with a few works a side stays readable in any corpus.

import { get, loading } from "../api.js";
import { dotted, h } from "../dom.js";
import { anchorLink, titleOf } from "../parts.js";
import { link } from "../route.js";

export function graph(paper, signal) {
  return loading("Drawing…", async () => {
    const { cites, cited_by } = await get("graph", { name: paper.citekey }, signal);
    const rows = Math.max(cites.works.length, cited_by.works.length, 1);
    const label = (name, { works, total }) =>
      h("h2", `${name} ${works.length < total ? `${total} (top ${works.length})` : total}`);
    return [
      h(
        "div.graph",
        label("It cites", cites),
        h("div.column", cites.works.map(node)),
        edges(cites.works.length, rows, true),
        h("div.column.centre", h("div.node", h("span", titleOf(paper)), h("small", dotted(paper.year)))),
        edges(cited_by.works.length, rows, false),
        label("Cited by", cited_by),
        h("div.column", cited_by.works.map(node)),
      ),
      h("p.quiet", "Dashed works are not in the corpus. In each group, those that your papers cite most come first."),
    ];
  });
}

function node(work) {
  const content = [
    h("span", { title: work.title }, titleOf(work)),
    h("small", dotted(work.year, work.citers > 0 && `cited by ${work.citers}`)),
  ];
  return work.citekey
    ? h("a.node", { href: link("paper", { name: work.citekey, tab: "graph" }) }, content)
    : anchorLink("a.node.outside", work.anchor, content);
}

function edges(count, rows, isLeft) {
  const curve = (_, index) => {
    const ends = [(rows - count) / 2 + index + 0.5, rows / 2];
    const [from, to] = isLeft ? ends : ends.reverse();
    return h("path", { d: `M0 ${from} C0.5 ${from} 0.5 ${to} 1 ${to}` });
  };
  const attributes = { viewBox: `0 0 1 ${rows}`, preserveAspectRatio: "none", "aria-hidden": "true" };
  return h("div.edges", h("svg", attributes, Array.from({ length: count }, curve)));
}
