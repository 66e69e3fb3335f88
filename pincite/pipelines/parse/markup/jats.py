"""Reading JATS XML, the form in which publishers deposit articles."""

import html
import re

from lxml import etree

from pincite.errors import DocumentError
from pincite.pipelines.parse.markup.flatten import Element, flatten_scripts_and_maths, replace_with_text, text_of
from pincite.pipelines.parse.markup.jats_references import raise_bare_citations, take_references
from pincite.pipelines.parse.markup.tree import read_tree
from pincite.pipelines.parse.reading import Reading
from pincite.text.identifiers import find_arxiv_id, find_dois

# Docling reads only what declares this, as many valid articles do not.
_DOCTYPE = b'<!DOCTYPE article SYSTEM "JATS-archivearticle1.dtd">'
_INLINE = [
    "italic",
    "bold",
    "underline",
    "sc",
    "monospace",
    "xref",
    "ext-link",
    "uri",
    "email",
    "named-content",
    "styled-content",
    "inline-formula",
]


def read_jats(content: bytes, reading: Reading) -> None:
    try:
        parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
        root: Element = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise DocumentError(f"the XML is damaged or truncated ({error.msg}); download it again") from None
    article = next(root.iter("article"), None)
    if article is None or article.find("front") is None:
        raise DocumentError("it is XML, but not a JATS article; leave it out with `pincite remove`")

    # The DTD is never fetched. Its named characters are HTML's.
    for entity in list(article.iter(etree.Entity)):
        replace_with_text(entity, html.unescape(entity.text))
    for tex in list(article.iter("tex-math")):
        source = re.sub(r"(?s).*\\begin\{document\}|\\end\{document\}.*", "", tex.text or "").strip()
        has_mathml = tex.getparent().find("{*}math") is not None
        replace_with_text(tex, "" if has_mathml else source)
    raise_bare_citations(article)
    flatten_scripts_and_maths(article)
    for line_break in list(article.iter("break")):
        replace_with_text(line_break, " ")
    # The addresses of links in the reference list hold DOIs, so those stay until it has been read.
    etree.strip_tags(article, *(tag for tag in _INLINE if tag != "ext-link"))
    references = take_references(article)
    etree.strip_tags(article, "ext-link")
    _read_front(article.find("front"), reading)
    _lift_floats(article)
    for formula in article.iter("disp-formula"):
        text, formula.text = text_of(formula), None
        formula[:] = []
        etree.SubElement(formula, "tex-math").text = f"$${text}$$"
    read_tree(_DOCTYPE + bytes(etree.tostring(article, with_tail=False)), "jats", reading)
    if references:
        reading.add_text("heading", "References")
    for raw, reference in references:
        reading.add_reference(raw, reference)


def _lift_floats(article: Element) -> None:
    """Docling reads neither a table within a paragraph nor the floats that are kept at the article's end."""
    body = article.find("body")
    for group in article.findall("floats-group") + article.findall("floats-wrap") if body is not None else []:
        body.extend(list(group))
    for paragraph in list(article.iter("p")):
        for element in reversed([child for child in paragraph if child.tag in ("fig", "table-wrap")]):
            replace_with_text(element, " ")
            element.tail = None
            paragraph.addnext(element)


def _read_front(front: Element, reading: Reading) -> None:
    def first(*paths: str) -> str:
        return next(
            (text for path in paths for found in front.iterfind(f"article-meta/{path}") if (text := text_of(found))), ""
        )

    people = front.xpath("article-meta/contrib-group/contrib[@contrib-type='author' or not(@contrib-type)]")
    names = [
        " ".join(filter(None, (person.findtext(".//given-names"), person.findtext(".//surname"))))
        or person.findtext(".//string-name")
        or person.findtext("collab")
        for person in people
    ]
    year = first("pub-date[@pub-type='ppub']/year", "pub-date[@pub-type='collection']/year", "pub-date/year")
    metadata = reading.metadata
    metadata["title"] = first("title-group/article-title") or None
    metadata["authors"] = [name for name in names if name] or None
    metadata["year"] = int(year) if re.fullmatch(r"\d{4}", year) else None
    metadata["doi"] = next(iter(find_dois(first("article-id[@pub-id-type='doi']"))), None)
    metadata["arxiv_id"] = find_arxiv_id(first("article-id[@pub-id-type='arxiv']"))
    metadata["pmid"] = first("article-id[@pub-id-type='pmid']") or None
