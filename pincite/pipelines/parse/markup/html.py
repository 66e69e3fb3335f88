"""Preparing HTML, and Markdown by way of HTML."""

import re

import css_inline
import lxml.html
from bs4 import UnicodeDammit
from lxml import etree
from markdown_it import MarkdownIt

from pincite.pipelines.parse.markup.css import Look, screen_rules, styled
from pincite.pipelines.parse.markup.flatten import Element, flatten_scripts_and_maths, replace_with_text, text_of
from pincite.pipelines.parse.reading import Reading
from pincite.text.identifiers import find_arxiv_id, find_dois

_INLINE = [
    "a",
    "abbr",
    "b",
    "bdi",
    "big",
    "cite",
    "code",
    "del",
    "em",
    "font",
    "i",
    "ins",
    "kbd",
    "label",
    "mark",
    "q",
    "s",
    "samp",
    "small",
    "span",
    "strong",
    "time",
    "tt",
    "u",
    "var",
]
_NOT_TEXT = ("script", "style", "svg", "nav", "button", "select", "textarea", "iframe", "object", "dialog")
_NEVER_SHOWN = ("template", "noscript")


def markdown_as_html(text: str, reading: Reading) -> str:
    header = re.match(r"---\s*\n((?:[\w-]+:.*\n)(?:.*\n)*?)(?:---|\.\.\.)\s*\n", text)
    if header and (title := re.search(r"(?m)^title:\s*[\"']?(.+?)[\"']?\s*$", header[1])):
        reading.metadata["title"] = title[1]
    # A link definition that nothing uses is how Markdown writes a comment.
    for comment in re.findall(r"(?m)^\[[^\]\n]*\]:\s*(?:#|<>)\s+[(\"'](.*)[)\"']\s*$", text):
        reading.drop("hidden-markup", comment)
    return f"<body>{MarkdownIt().enable('table').render(text[header.end() if header else 0 :])}</body>"


def decode_html(content: bytes) -> str:
    return UnicodeDammit(content, is_html=True, user_encodings=["utf-8"]).unicode_markup or ""


def prepare_html(html: str, reading: Reading) -> bytes:
    root = _parse(html)
    _read_properties(root, reading)
    for sheet in root.iter("style"):
        sheet.text = "" if "print" in sheet.get("media", "") else screen_rules(sheet.text or "")
    root = _parse(css_inline.inline(lxml.html.tostring(root, encoding="unicode"), load_remote_stylesheets=False))
    etree.strip_elements(root, "head", *_NOT_TEXT, with_tail=False)
    _remove_unseen(root, Look(), reading)
    flatten_scripts_and_maths(root)
    etree.strip_tags(root, *_INLINE)
    for element in root.iter():  # docling has its own ideas about roles, styles and alternative text
        for name in set(element.attrib) - {"colspan", "rowspan"}:
            del element.attrib[name]
    return b'<!DOCTYPE html><meta charset="utf-8">' + bytes(lxml.html.tostring(root, encoding="utf-8"))


def _parse(html: str) -> Element:
    return lxml.html.document_fromstring(html.encode(errors="replace") + b"<p>", lxml.html.HTMLParser(encoding="utf-8"))


def _read_properties(root: Element, reading: Reading) -> None:
    """The `citation_` tags that publishers write for scholarly search engines."""

    def values(name: str) -> list[str]:
        return [
            tag.get("content", "") for tag in root.iter("meta") if tag.get("name", "").lower() == f"citation_{name}"
        ]

    for text in [root.findtext("head/title"), *(tag.get("content") for tag in root.iter("meta"))]:
        reading.drop("metadata", text or "")
    metadata = reading.metadata
    metadata["title"] = metadata["title"] or next(iter(values("title")), None)
    metadata["authors"] = values("author") or None
    metadata["doi"] = next(iter(find_dois(" ".join(values("doi")))), None)
    metadata["arxiv_id"] = find_arxiv_id(" ".join(values("arxiv_id")))
    year = re.search(r"\d{4}", " ".join(values("publication_date") + values("date")))
    metadata["year"] = int(year[0]) if year else None


def _remove_unseen(element: Element, inherited: Look, reading: Reading) -> None:
    if element.tag is etree.Comment or not isinstance(element.tag, str):
        reading.drop("hidden-markup", element.text or "")
        replace_with_text(element)
        return
    look, removed_by = styled(inherited, element.attrib)
    if removed_by or element.tag in _NEVER_SHOWN:
        reading.drop(removed_by or "hidden-markup", text_of(element))
        replace_with_text(element)
        return
    if len(element.get("alt", "").split()) > 3:
        reading.drop("hidden-markup", element.get("alt"))
    if technique := look.hidden_by:
        reading.drop(technique, " ".join([element.text or "", *(child.tail or "" for child in element)]))
        element.text = None
        for child in element:
            child.tail = None
    for child in list(element):
        _remove_unseen(child, look, reading)
