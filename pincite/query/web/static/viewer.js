// The side pane: a passage's pages, with a mark over each of its lines.

import { get, loading, request } from "./api.js";
import { dotted, h } from "./dom.js";
import { pageName, paperLink, warning } from "./parts.js";
import { linkHere } from "./route.js";

export function viewer(anchor, signal) {
  const close = h("a.button.close", { href: linkHere({ at: null }) }, "Close");
  const content = loading("Opening…", async () => {
    const passage = await get("passage", { anchor }, signal);
    const pages = [...new Set(passage.lines.map((line) => line.page))];
    const text = h("p.quote.text", passage.before, h("mark", passage.text), passage.after);
    const where = dotted(passage.citekey, pageName(passage), passage.section);
    return [
      h("div.bar", h("div", h("h3", paperLink(passage)), h("p.quiet", warning(passage), where)), copyButton(passage)),
      pages.map((number, index) => loading("Drawing the page…", () => page(passage, number, index === 0, signal))),
      text,
    ];
  });
  return [close, content];
}

async function page({ document_id, lines }, number, isFirst, signal) {
  const response = await request("page", { document: document_id, number }, signal);
  const [width, height] = response.headers.get("X-Page-Points").split(" ").map(Number);
  const image = h("img", { src: URL.createObjectURL(await response.blob()), alt: `Page ${number} of the file` });
  await image.decode();
  URL.revokeObjectURL(image.src);
  const share = (points, whole) => `${(100 * points) / whole}%`;
  const place = ({ x0, y0, x1, y1 }) => ({
    left: share(x0, width),
    top: share(y0, height),
    width: share(x1 - x0, width),
    height: share(y1 - y0, height),
  });
  const marks = lines.filter((line) => line.page === number).map((line) => h("mark", { style: place(line) }));
  const reveal = () => marks[0].scrollIntoView({ block: "center", inline: "nearest" });
  if (isFirst) requestAnimationFrame(reveal);
  const zoom = (event) => event.currentTarget.classList.toggle("zoomed") && reveal();
  return h("div.sheet", h("figure", { "data-page": number, onclick: zoom }, image, marks));
}

function copyButton({ quotation }) {
  // The newer clipboard API is absent over plain HTTP from another machine.
  const fill = (event) => {
    event.clipboardData.setData("text/plain", quotation);
    event.preventDefault();
  };
  const onclick = ({ target }) => {
    document.addEventListener("copy", fill, { once: true });
    target.textContent = document.execCommand("copy") ? "Copied" : "Could not copy";
    setTimeout(() => (target.textContent = "Copy quote"), 1500);
  };
  return h("button.copy", { onclick, "aria-live": "polite" }, "Copy quote");
}
