import { get, loading } from "../api.js";
import { h, plural } from "../dom.js";
import { section } from "../parts.js";

const STATUSES = ["indexed", "partial", "held", "failed", "missing"];

export function corpus(_, signal) {
  return loading("Counting…", async () => {
    const { counts, problems, skipped, evaluations, created, snapshot } = await get("status", {}, signal);
    const embedded = counts.chunks ? Math.floor((100 * counts.vectors) / counts.chunks) : 0;
    const tile = (value, name) => h("div.tile", h("strong", value.toLocaleString("en")), name);
    const states = STATUSES.filter((name) => counts[name]).map((name) => `${counts[name].toLocaleString("en")} ${name}`);
    const unread = Object.entries(skipped).map(([ending, count]) => plural(count, `${ending} file`));
    const suites = [...new Set(evaluations.map((row) => row.suite))];
    return [
      h("h1", "Your corpus"),
      h("p.quiet", `Built ${new Date(created).toLocaleString()} · snapshot ${snapshot}`),
      h(
        "div.tiles",
        tile(counts.papers, "papers"),
        tile(counts.pages, "pages"),
        tile(counts.chunks, "passages"),
        tile(`${embedded}%`, "have vectors"),
      ),
      h("p", `Documents: ${states.join(", ") || "none"}.`, unread.length > 0 && ` Not read: ${unread.join(", ")}.`),
      section("What did not get in", problems.map(problem), "Every document is fully indexed."),
      section(
        "Latest evaluation",
        suites.map((suite) => table(suite, evaluations.filter((row) => row.suite === suite))),
        "Nothing has been measured. Run `pincite eval`.",
      ),
    ];
  });
}

const problem = ({ status, origin, reason }) =>
  h("div.entry", h(status === "failed" ? "span.badge.bad" : "span.badge.warn", status), origin, h("p.quiet", reason));

function table(suite, figures) {
  const row = ({ metric, arm, value, ci_low, ci_high, n }) =>
    h(
      "tr",
      h("td", metric, arm !== "corpus" && h("span.quiet", ` ${arm}`)),
      h("td", value.toFixed(3)),
      h("td", `${ci_low.toFixed(2)} to ${ci_high.toFixed(2)}`),
      h("td", n.toLocaleString("en")),
    );
  const head = h("tr", [suite, "Value", "95% interval", "n"].map((name) => h("th", name)));
  return h("table", head, figures.map(row));
}
