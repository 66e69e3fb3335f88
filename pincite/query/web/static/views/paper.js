import { get, loading } from "../api.js";
import { dotted, h } from "../dom.js";
import { anchorLink, byline, hit, pageName, paperLink, section, titleOf } from "../parts.js";
import { link } from "../route.js";
import { graph } from "./graph.js";

export function paper({ name, tab = "overview" }, signal) {
  return loading("Opening…", async () => {
    const found = await get("paper", { name }, signal);
    const tabs = {
      overview: ["Overview", overview],
      references: [`References (${found.references.length})`, references],
      citers: [`Cited by (${found.cited_by.length})`, citers],
      graph: ["Graph", () => graph(found, signal)],
    };
    const tabLink = ([key, [label]]) =>
      h("a", { href: link("paper", { name, tab: key }), "aria-current": key === tab && "page" }, label);
    document.title = `${found.title || found.citekey} · pincite`;
    return [
      heading(found),
      h("nav.tabs", { "aria-label": "Parts of the paper" }, Object.entries(tabs).map(tabLink)),
      (Object.hasOwn(tabs, tab) ? tabs[tab][1] : overview)(found),
    ];
  });
}

const heading = (paper) => [
  h("h1", titleOf(paper)),
  byline(paper),
  h(
    "p.quiet",
    paper.tags.map((tag) => h("a.badge", { href: link("papers", { tag }) }, tag)),
    dotted(paper.doi && `doi:${paper.doi}`, paper.arxiv_id && `arXiv:${paper.arxiv_id}`),
  ),
  h("a", { href: link("search", { paper: paper.citekey }) }, "Search within this paper"),
];

function overview({ claims, outline, documents }) {
  const headingLink = (passage) => {
    const depth = (passage.section || "").split(" > ").length - 1;
    const text = h("span", { style: { paddingLeft: `${depth}rem` } }, passage.text);
    return anchorLink("a.line", passage.anchor, text, h("span.quiet", pageName(passage)));
  };
  const file = ({ origin, role, status, reason }) => h("div.entry", origin, h("p.quiet", dotted(role, status, reason)));
  return [
    section("Key claims", claims.map((claim) => hit(claim, null, claim.claim_kind)), "None was found."),
    section("Outline", outline.map(headingLink), "No headings were found."),
    section("Files", documents.map(file)),
  ];
}

function references({ references }) {
  const entry = ({ reference_id, raw, mentions, cited_citekey, cited_retracted }) =>
    h(
      "div.entry",
      anchorLink("a.line", reference_id, raw),
      h(
        "p.quiet",
        cited_retracted && h("span.badge.bad", "Retracted"),
        cited_citekey && h("a.badge", { href: link("paper", { name: cited_citekey }) }, "In your corpus"),
        mentions.length > 0 && "Cited at ",
        [...new Set(mentions)].map((anchor, index) => anchorLink("a.badge", anchor, String(index + 1))),
      ),
    );
  return references.length ? references.map(entry) : h("p.state", "No reference list was found in it.");
}

function citers({ cited_by }) {
  const citer = (paper) =>
    h("section", h("h3", paperLink(paper)), byline(paper), paper.sentences.map((sentence) => hit(sentence)));
  return cited_by.length ? cited_by.map(citer) : h("p.state", "No paper in the corpus cites it.");
}
