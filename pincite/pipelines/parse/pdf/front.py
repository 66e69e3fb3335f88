"""Title, authors, year and identifiers, from what a paper's first pages show."""

import re
from collections.abc import Mapping

import pymupdf

from pincite.pipelines.parse.names import is_supplement
from pincite.pipelines.parse.patterns import (
    REFERENCES_HEADING,
)
from pincite.pipelines.parse.pdf.blocks import Block
from pincite.pipelines.parse.pdf.compose import Vocabulary, compose_span
from pincite.pipelines.parse.pdf.geometry import Style, TextLine
from pincite.pipelines.parse.pdf.imprint import own_arxiv_id, own_doi, own_year
from pincite.pipelines.parse.pdf.title import find_authors, find_title, split_off_byline
from pincite.schemas.records import Metadata, unknown_metadata
from pincite.text.identifiers import find_dois


def read_front_matter(
    blocks: list[Block],
    margins: Mapping[int, list[TextLine]],
    document: pymupdf.Document,
    body: Style,
    vocabulary: Vocabulary,
) -> Metadata:
    """Also marks the title among the blocks. The file's own properties only choose among what is printed."""
    metadata = unknown_metadata()
    if not blocks:
        return metadata
    end = next((index for index, block in enumerate(blocks) if REFERENCES_HEADING.fullmatch(block.text)), len(blocks))
    first_page = blocks[0].lines[0].page
    front = [block for block in blocks[:end] if block.lines[0].page <= first_page + 1]
    heads = [
        " ".join(line.text for line in sorted(margins[page], key=lambda line: line.order)) for page in list(margins)[:8]
    ]
    properties = document.metadata or {}

    def text_of(block: Block) -> str:
        return compose_span(block, vocabulary)["text"]

    if title := find_title(front, properties.get("title") or "", heads, body):
        for continuation in title[1:]:
            title[0].lines += continuation.lines
            blocks.remove(continuation)
        if byline := split_off_byline(title[0]):
            blocks.insert(blocks.index(title[0]) + 1, byline)
        title[0].kind = "title"
        metadata["title"] = re.sub(r"\s*(?:\^\S{1,3}|[*∗†‡☆⋆])$", "", text_of(title[0]))
        metadata["authors"] = find_authors(title[0], blocks)
    texts = [text_of(block) for block in front if block.lines[0].page == first_page]
    last_page = blocks[-1].lines[0].page
    closing = [text_of(block) for block in blocks if block.lines[0].page == last_page != first_page]
    declared = " ".join(map(str, properties.values())) + document.get_xml_metadata()[:20_000]
    metadata["doi"] = own_doi(texts, closing, heads, set(find_dois(re.sub("[<>]", " ", declared))), metadata["title"])
    metadata["arxiv_id"] = own_arxiv_id(heads[:1] + texts)
    metadata["year"] = own_year(metadata["arxiv_id"], texts, heads)
    metadata["supplement"] = any(is_supplement(block.text) for block in front[:3] if len(block.text) < 300)
    return metadata
