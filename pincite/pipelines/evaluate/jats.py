"""What a publisher's JATS says of a paper, read apart from the parser that it is to judge."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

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


def _prose(node: Element) -> str:
    if node.tag in _FLOATS or node.tag in ("inline-formula", "list"):
        return _GAP
    return (node.text or "") + "".join(_prose(child) + (child.tail or "") for child in node)
