"""What a publisher's JATS says of a paper, read apart from the parser that it is to judge."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from pincite.errors import PinciteError
from pincite.text.sentences import sentence_ranges

_FLOATS = {"fig", "table-wrap", "disp-formula", "supplementary-material", "boxed-text"}
_GAP = "\ufffc"

Element = Any


def read_jats(path: Path) -> Element:
    try:
        return etree.parse(path, etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True))
    except etree.XMLSyntaxError as error:
        raise PinciteError(f"{path} is not well-formed XML ({error.msg}). Download it again.") from None


def title(article: Element) -> str:
    return str(article.xpath("string(//article-meta/title-group/article-title)"))


def sentences(article: Element) -> Iterator[str]:
    """Those of the running text that have eight words or more and no formula."""
    for paragraph in article.iterfind(".//body//p"):
        if not any(parent.tag in _FLOATS or parent.tag == "p" for parent in paragraph.iterancestors()):
            text = _prose(paragraph)
            for start, end in sentence_ranges(text):
                if _GAP not in text[start:end] and len(re.findall(r"[^\W\d_]+", text[start:end])) >= 8:
                    yield text[start:end]


def table_rows(article: Element) -> Iterator[str]:
    return ("".join(row.itertext()) for row in article.iterfind(".//tbody/tr") if len(row) > 1)


class Entry(NamedTuple):
    id: str
    text: str
    title: str
    year: str


def doi(article: Element) -> str:
    return str(article.xpath("string(//article-meta/article-id[@pub-id-type='doi'])")).lower()


def entries(article: Element) -> list[Entry]:
    """The title and year are empty where the publisher did not mark them."""
    return [
        Entry(
            ref.get("id", ""),
            " ".join(ref.itertext()),
            ref.xpath("string((.//article-title | .//chapter-title)[1])")
            or ref.xpath("string(.//*[@publication-type='book']/source)"),
            ref.xpath("string(.//year)").strip()[:4],
        )
        for ref in article.iterfind(".//ref")
    ]


def links(article: Element) -> Iterator[tuple[str, str]]:
    """Each in-text citation: the id of its entry, and the text of the paragraph or table that it stands in."""
    ids = [entry.id for entry in entries(article)]
    for link in article.xpath("//xref[@rid]"):
        blocks = link.xpath("ancestor::table | ancestor::p | ancestor::title")
        if not blocks or not (cited := [rid for rid in link.get("rid").split() if rid in ids]):
            continue
        # A range is marked by its two ends, or by its first with the rest in its text.
        after, written = link.getnext(), re.fullmatch(r"\W*(\d+)[-–](\d+)\W*", "".join(link.itertext()))
        if after is not None and after.get("rid") in ids and re.fullmatch(r"\]?\s?[-–−]\s?\[?", link.tail or ""):
            cited = ids[ids.index(cited[0]) : ids.index(after.get("rid"))]
        elif written and len(cited) == 1 and ids.index(cited[0]) + 1 == int(written[1]):
            cited = ids[int(written[1]) - 1 : int(written[2])]
        yield from ((rid, "".join(blocks[-1].itertext())) for rid in cited)


def _prose(node: Element) -> str:
    if node.tag in _FLOATS or node.tag in ("inline-formula", "list"):
        return _GAP
    return (node.text or "") + "".join(_prose(child) + (child.tail or "") for child in node)
