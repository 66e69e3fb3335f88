"""Cutting a document's spans into chunks that fit the encoder's window."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from pincite.models.encoder import load_tokenizer
from pincite.schemas.records import SECTION_SEPARATOR, Chunk, Chunked, Span
from pincite.text.overlap import shingles
from pincite.text.sentences import sentence_ranges
from pincite.text.tokens import document_tokens
from pincite.watchdog import progress_made

_ALREADY_INDEXED = 0.5  # the share of a chunk's three-word runs that an earlier version holds
_TABLE_HEADER = re.compile(r"(.*\n)\|[-| ]+\|\n")
_LONGEST_TOKEN = 100  # characters; spares tokenizing a megabyte to learn that it does not fit

_tokenizer = cache(load_tokenizer)


def indexed_text(context: str, text: str) -> str:
    return f"{context}\n{text}" if context else text


def chunk_document(spans: list[Span], earlier_versions: list[str], model: Path, prefix: str, window: int) -> Chunked:
    """Passages that `earlier_versions` of the paper hold are left out, so that each gives one hit."""
    tokenizer = _tokenizer(model)
    already_indexed = shingles(earlier_versions)

    @cache
    def shortened(context: str) -> str:
        offsets = tokenizer.encode(context, add_special_tokens=False).offsets
        return context[: offsets[window // 3][0]].rstrip() if len(offsets) > window // 3 else context

    chunks = []
    for ordinal, first_context, later_context in _contexts(spans):
        progress_made()
        text = spans[ordinal]["text"]
        contexts = shortened(first_context), shortened(later_context)

        def fullness(start: int, end: int, text: str = text, contexts: tuple[str, str] = contexts) -> float:
            if end - start > window * _LONGEST_TOKEN:
                return 2
            (encoded,) = tokenizer.encode_batch_fast([prefix + indexed_text(contexts[start > 0], text[start:end])])
            return len(encoded) / window

        for start, end in split_to_fit(text, fullness, by_line=spans[ordinal]["kind"] == "table"):
            context, passage = contexts[start > 0], text[start:end]
            if not (already_indexed and _share_within(passage, already_indexed) >= _ALREADY_INDEXED):
                tokens = document_tokens(indexed_text(context, passage))
                chunks.append(
                    Chunk(ordinal=ordinal, char_start=start, char_end=end, context=context, text=passage, tokens=tokens)
                )
    return Chunked(chunks=chunks, count=len(chunks))


def split_to_fit(
    text: str, fullness: Callable[[int, int], float], *, by_line: bool = False
) -> Iterator[tuple[int, int]]:
    """Ranges of even size, none fuller than 1, cut between sentences (or lines) where that can be done."""
    preferred = (
        [match.end() for match in re.finditer("\n", text)] if by_line else [start for start, _ in sentence_ranges(text)]
    )
    stack = [(0, len(text))]
    while stack:
        start, end = stack.pop()
        piece = text[start:end]
        start, end = end - len(piece.lstrip()), start + len(piece.rstrip())
        if start >= end:
            continue
        parts = math.ceil(fullness(start, end))
        if parts <= 1 or end - start == 1:
            yield start, end
            continue
        target = start + max(1, (end - start) * (parts // 2) // parts)
        margin = (end - start) // (4 * parts)
        spaces = (start + match.end() for match in re.finditer(r"\s", text[start:end]))
        cuts = [cut for cut in preferred if start + margin < cut < end - margin] or list(spaces) or [target]
        cut = min(cuts, key=lambda cut: abs(cut - target))
        stack += [(cut, end), (start, cut)]


def _contexts(spans: Sequence[Span]) -> Iterator[tuple[int, str, str]]:
    """Each span to index, with the context for its first chunk and for its later ones."""
    title = next((span["text"] for span in spans if span["kind"] == "title"), "")
    with_text = {
        heading
        for span in spans
        if span["kind"] != "heading"
        for heading in (span["section"] or "").split(SECTION_SEPARATOR)
    }
    has_opening = any(
        span["kind"] == "abstract" or (span["kind"] == "paragraph" and not span["section"]) for span in spans
    )
    for ordinal, span in enumerate(spans):
        kind = span["kind"]
        # Titles and headings are found through the chunks beneath them, when there are any.
        if (
            kind == "reference"
            or (kind == "heading" and span["text"] in with_text)
            or (kind == "title" and has_opening)
        ):
            continue
        if kind == "table":
            before = spans[ordinal - 1]
            caption = before["text"][:300] if ordinal and before["kind"] == "caption" else span["section"] or ""
            header = _TABLE_HEADER.match(span["text"])
            yield ordinal, caption, indexed_text(caption[:120], header[1].strip()) if header else caption
        else:
            context = "" if kind in ("title", "heading") else title if kind == "abstract" else span["section"] or title
            yield ordinal, context, context


def _share_within(passage: str, known: set[int]) -> float:
    own = shingles([passage])
    return len(own & known) / len(own)
