import { get, loading } from "../api.js";
import { dotted, h } from "../dom.js";
import { anchorLink, empty, hit, queryForm, section, titleOf } from "../parts.js";
import { link } from "../route.js";

export function ask(parameters, signal) {
  const answer = async () => shown(await get("ask", parameters, signal), parameters);
  return [
    queryForm({ action: "Ask", placeholder: "A question, or a claim to check" }),
    parameters.q
      ? loading("Reading…", answer)
      : empty("Ask your papers", "You get their own words, cited, or you are told that they do not say."),
  ];
}

function shown({ outcome, answer, mode, statements, citations, flags, proposals }, parameters) {
  const statement = ({ text, citation, problem }) => [
    `${text} `,
    citation
      ? anchorLink("a.badge", citations[citation - 1].anchor, String(citation))
      : h("span.badge.warn", { title: problem }, "not from the papers"),
    " ",
  ];
  const proposal = ({ title, year, identifier, why }) =>
    h("div.entry", h("h3", title), h("p.quiet", dotted(year, identifier, why)));
  return [
    outcome !== "answered" &&
      h("div.state", h("h2", "No answer"), h("p", answer), h("a", { href: link("search", parameters) }, "Search instead")),
    outcome === "answered" && mode !== "quotes" && h("p.answer", statements.map(statement)),
    flags.map((name) => h("p.state.error", `The model named ${name}, which nothing it read did. It may not exist.`)),
    citations.length > 0 &&
      section(
        mode === "quotes" ? "What the papers say" : "Sources",
        citations.map((passage, index) => hit(passage, [h("span.badge", String(index + 1)), titleOf(passage)])),
      ),
    proposals.length > 0 && section("These might help", proposals.map(proposal)),
  ];
}
