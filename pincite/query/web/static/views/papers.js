import { get, loading } from "../api.js";
import { h, plural } from "../dom.js";
import { byline, empty, paperLink, queryForm } from "../parts.js";
import { linkHere } from "../route.js";

export function papers(parameters, signal) {
  const list = async () => {
    const { total, papers } = await get("papers", parameters, signal);
    if (!papers.length) return empty("No papers", "Try fewer words or filters.");
    const first = Number(parameters.offset) || 0;
    const next = first + papers.length;
    return [
      h("p.quiet", (papers.length < total ? `${first + 1} to ${next} of ` : "") + plural(total, "paper")),
      papers.map((paper) => h("div.entry", h("h3", paperLink(paper)), byline(paper))),
      next < total && h("a.more", { href: linkHere({ offset: next }) }, "Next papers"),
    ];
  };
  return [
    queryForm({ action: "Find", placeholder: "Title, author or identifier", withinPaper: false }),
    loading("Listing…", list),
  ];
}
