"""A JATS reference list, taken as the publisher gave it."""

import re

from pincite.pipelines.parse.markup.flatten import Element, text_of
from pincite.schemas.records import Reference
from pincite.text.identifiers import find_arxiv_id, find_dois
from pincite.text.invisible import without_invisible

_CITATION = "(.//element-citation | .//mixed-citation | .//citation | .//nlm-citation)"
_AUTHORS = (
    "(person-group[not(@person-group-type) or @person-group-type='author'] | .)"
    "/*[self::name or self::string-name or self::collab]"
)
_DOI = "pub-id[@pub-id-type='doi']"
_TITLES = ("article-title", "chapter-title", "part-title", "data-title")


def take_references(article: Element) -> list[tuple[str, Reference]]:
    """Each entry's text and fields. The lists are removed from the article."""
    entries = [_entry(ref) for ref in article.iter("ref")]
    for listing in list(article.iter("ref-list")):
        listing.getparent().remove(listing)
    return entries


def raise_bare_citations(article: Element) -> None:
    """Some publishers leave it to a style sheet to raise the numbers, which would run into the word before."""
    for link in article.xpath(".//xref[@ref-type='bibr'][not(ancestor::sup or sup)]"):
        previous = link.getprevious()
        before = (link.getparent().text if previous is None else previous.tail) or ""
        follows_raised = previous is not None and previous.find("sup") is not None and len(before) <= 1
        is_glued = re.search(r"(?:[^\W\d_]|[^\W\d_][.,;:)]|[)%][.,]?)$", before)
        if re.fullmatch(r"\d[\d,–-]*", link.text or "") and (is_glued or follows_raised):
            raised = link.makeelement("sup")
            raised.text, link.text = link.text, None
            link.append(raised)


def _entry(ref: Element) -> tuple[str, Reference]:
    citations = ref.xpath(_CITATION) or [ref]
    citation = max(citations, key=len)

    def field(*paths: str) -> str | None:
        texts = (text_of(found) for path in paths for found in citation.xpath(path))
        return next((text for text in map(without_invisible, texts) if text), None)

    label = re.sub(r"^[\[(]|[\]).]+$", "", "".join(map(text_of, ref.findall("label"))))
    title, source = field(*_TITLES), field("source", "conf-name")
    is_book = not title and citation.get("publication-type", citation.get("citation-type")) != "journal"
    year = re.search(r"\d{4}", field("year", "date/year", "string-date") or "")
    links = " ".join(ref.xpath(".//pub-id/text() | .//@*[local-name()='href']"))
    text = _written(citations[0])
    reference = Reference(
        ordinal=0,
        label=label if re.fullmatch(r"[\w+]{1,12}", label) else None,
        authors=[without_invisible(_name(person)) for person in citation.xpath(_AUTHORS) if text_of(person)] or None,
        title=((source if is_book else title) or "").rstrip(".") or None,
        year=int(year[0]) if year else None,
        venue=None if is_book else source,
        doi=next(iter(find_dois(f"{field(_DOI) or ''} {links} {text}")), None),
        arxiv_id=find_arxiv_id(f" {links} {text}"),
    )
    return f"{reference['label']}. {text}" if reference["label"] else text, reference


def _name(person: Element) -> str:
    parts = [text_of(part) for tag in ("surname", "given-names") for part in person.findall(tag)]
    return ", ".join(parts) or text_of(person)


def _written(citation: Element) -> str:
    """Where the publisher left out the punctuation between two parts, some is supplied."""
    for part in citation.iterdescendants():
        if part.getnext() is not None and not (part.tail or "").strip():
            is_within_name = part.getparent().tag in ("name", "string-name")
            is_punctuated = (part.getparent().text or "").strip() or text_of(part).endswith((".", "?"))
            part.tail = (
                ", " if part.tag in ("name", "string-name") else " " if is_within_name or is_punctuated else ". "
            )
    return text_of(citation)
