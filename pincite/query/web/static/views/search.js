import { get, loading } from "../api.js";
import { h } from "../dom.js";
import { empty, hit, queryForm, titleOf } from "../parts.js";
import { linkHere } from "../route.js";

const MODES = { "": "Words and meaning", keyword: "Words", dense: "Meaning" };
const MOST_HITS = 100;

export function search(parameters, signal) {
  const options = Object.entries(MODES).map(([value, name]) =>
    h("option", { value, selected: value === parameters.mode }, name),
  );
  const more = h("label", "Match", h("select", { name: "mode" }, options));
  const results = async () => {
    const k = Number(parameters.k) || 10;
    const hits = await get("search", { ...parameters, k }, signal);
    if (!hits.length) return empty("Nothing matched", "Try other words, or fewer filters.");
    const hasMore = hits.length === k && k < MOST_HITS;
    return [
      hits.map((passage) => hit(passage, titleOf(passage))),
      hasMore && h("a.more", { href: linkHere({ k: Math.min(3 * k, MOST_HITS), at: null }) }, "More hits"),
    ];
  };
  return [
    queryForm({ action: "Search", placeholder: "Words or a question", more }),
    parameters.q
      ? loading("Searching…", results)
      : empty("Search your papers", "Choose any hit to see its words on the page."),
  ];
}
