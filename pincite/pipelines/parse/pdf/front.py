"""Title, authors, year and identifiers, from what a paper's first pages show."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date

import pymupdf
from rapidfuzz import fuzz

from pincite.pipelines.parse.names import author_names, is_supplement
from pincite.pipelines.parse.patterns import (
    ABSTRACT_LEAD,
    CAPTION,
    MAIN_HEADING,
    REFERENCES_HEADING,
    SECTION_NUMBER,
    YEAR,
)
from pincite.pipelines.parse.pdf.blocks import Block
from pincite.pipelines.parse.pdf.compose import Vocabulary, compose_span
from pincite.pipelines.parse.pdf.content import OCR_FONT
from pincite.pipelines.parse.pdf.geometry import Style, TextLine
from pincite.schemas.records import Metadata, unknown_metadata
from pincite.text.fold import fold, folded_words
from pincite.text.identifiers import find_arxiv_id, find_dois

_NOT_A_TITLE = re.compile(
    r"(?:original |research |review |short |brief |case |data |full )*"
    r"(?:article|paper|research|review|report|communication|letter)s?"
    r"|open access|contents|.*\bjournal (?:of|homepage)\b.*|.*(?:https?:|www\.|@).*"
    r"|proceedings of .*|suppl\w+ (?:information|materials?)(?: for)?:?",
    re.IGNORECASE,
)
_DATA_REPOSITORY = re.compile(r"10\.(?:5061|5281|6084|17605|17632|7910|13039)/")
_OWN_DOI_LEAD = re.compile(r"citation|cite this|to cite|to link|article|^\W*(?:doi|https?)", re.IGNORECASE)
_OTHER_DOI_LEAD = re.compile(
    r"original article|erratum|correction to|comment on|related (?:research )?article|data ?(?:set|avail)|see also",
    re.IGNORECASE,
)
_DATES = [
    re.compile(rf"(?:{lead})[^.;]{{0,30}}?\b((?:19|20)\d\d)\b", re.IGNORECASE)
    for lead in (r"published(?: online)?|available online|posted", "©|copyright", "accepted")
]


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

    if title := _title(front, properties.get("title") or "", heads, body):
        for continuation in title[1:]:
            title[0].lines += continuation.lines
            blocks.remove(continuation)
        title[0].kind = "title"
        metadata["title"] = re.sub(r"\s*(?:\^\S{1,3}|[*∗†‡☆⋆])$", "", text_of(title[0]))
        metadata["authors"] = _authors(title[0], blocks)
    texts = [text_of(block) for block in front if block.lines[0].page == first_page]
    last_page = blocks[-1].lines[0].page
    closing = [text_of(block) for block in blocks if block.lines[0].page == last_page != first_page]
    declared = " ".join(map(str, properties.values())) + document.get_xml_metadata()[:20_000]
    metadata["doi"] = _doi(texts, closing, heads, set(find_dois(re.sub("[<>]", " ", declared))), metadata["title"])
    metadata["arxiv_id"] = next(
        filter(
            None, (find_arxiv_id(stamp) for stamp in re.findall(r"arXiv:\S+v\d+\s+\[", " ".join(heads[:1] + texts)))
        ),
        None,
    )
    metadata["year"] = _year(metadata["arxiv_id"], texts, heads)
    metadata["supplement"] = any(is_supplement(block.text) for block in front[:3] if len(block.text) < 300)
    return metadata


def _title(front: Sequence[Block], declared: str, heads: Sequence[str], body: Style) -> list[Block]:
    candidates = []
    for index, block in enumerate(front):
        text = block.text
        if (
            block.kind in ("table", "caption", "footnote")
            or block.lines[0].turn != front[0].lines[0].turn
            or len(text) > 400
            or sum(map(str.isalpha, text)) < 4
        ):
            continue
        if (
            _NOT_A_TITLE.fullmatch(text)
            or MAIN_HEADING.fullmatch(text)
            or CAPTION.match(text)
            or (SECTION_NUMBER.match(text) and index)
        ):
            continue
        parts = [block]
        for following in front[index + 1 : index + 4]:
            step = following.lines[0].baseline - parts[-1].lines[-1].baseline
            if (
                abs(following.style.size - block.style.size)
                > (0.25 * block.style.size if following.text[0].islower() else 0.3)
                or not 0 < step < 2.3 * block.style.size
                or following.style.bold != block.style.bold
                or following.lines[0].page != block.lines[0].page
                or following.kind == "table"
                or _NOT_A_TITLE.fullmatch(following.text)
                or MAIN_HEADING.fullmatch(following.text)
                or (block.style.size <= body.size and not block.style.bold)
            ):
                break
            parts.append(following)
        after = front[index + len(parts) : index + len(parts) + 1]
        # An enlarged first line of running text is no title.
        if not (
            after
            and after[0].text[0].islower()
            and len(after[0].text) > 200
            and after[0].box.y0 - parts[-1].box.y1 < body.size
        ):
            candidates.append(parts)

    def score(parts: list[Block]) -> float:
        block, words = parts[0], folded_words(" ".join(part.text for part in parts))
        text = " ".join(words)
        prominence = block.style.size / body.size + 0.15 * (block.style.bold or block.text.isupper())
        is_declared = len(words) > 2 and fuzz.ratio(text, " ".join(folded_words(declared))) > 88
        is_short = len(words) < 4 and text.isascii()
        is_masthead = len(words) < 8 and any(
            text in " ".join(folded_words(head)) and YEAR.search(head) for head in heads
        )
        # Sizes from OCR are rough, and a signature or a stamp comes out large.
        is_doubtful = block.style.font == OCR_FONT and (len(text) < 10 and text.isascii())
        if (prominence < 1.1 or is_doubtful) and not is_declared:
            return 0
        penalties = (
            (0.45 if is_short else 1)
            * (0.5 if is_masthead else 1)
            * (1 if block.lines[0].page == front[0].lines[0].page else 0.6)
        )
        return min(prominence, 2.6) * penalties + 2 * is_declared

    best = max(candidates, key=score, default=[])
    return best if best and score(best) > 0 else []


def _authors(title: Block, blocks: Sequence[Block]) -> list[str] | None:
    """Names in the type of the first line below the title that reads as names."""
    box, page = title.box, title.lines[0].page
    below = [
        block
        for block in blocks
        if block.lines[0].page == page and block.box.y0 > box.y1 - 2 and block.box.shared_width(box.grown(120)) > 0
    ]
    stop = min(
        (
            block.box.y0
            for block in below
            if block.box.shared_width(box) > 0
            and (
                MAIN_HEADING.fullmatch(block.text)
                or ABSTRACT_LEAD.match(block.text)
                or (len(block.text) > 600 and not author_names(block.lines[0].text))
            )
        ),
        default=box.y1 + 200,
    )
    lines = sorted(
        (line for block in below for line in block.lines if line.box.y < stop),
        key=lambda line: (round(line.baseline / 3), line.box.x0),
    )
    first = next(
        (line for line in lines[:12] if line.box.shared_width(box.grown(20)) > 0 and author_names(_with_breaks(line))),
        None,
    )
    if not first:
        return None
    text = ""
    for line in lines:
        if line.style == first.style and line.baseline >= first.baseline - 3:
            if re.search(r"\(\d{4}\)|\bdoi\b", line.text):  # how to cite the paper
                break
            # A name can be broken over two lines only in a list with commas.
            text += (" " if "," in line.text and "," in text and not line.words[0].script else "\n") + _with_breaks(
                line
            )
    for block in below:
        if block.kind == "heading" and block.style == first.style and block.box.y < stop:
            block.kind = "paragraph"
    return author_names(text) or None


def _with_breaks(line: TextLine) -> str:
    """Affiliation marks and wide gaps part names just as commas do."""
    text, end = "", line.words[0].x0
    for word in line.words:
        text += (
            ";" if word.script else ("" if word.glued else "; " if word.x0 - end > 0.9 * line.size else " ") + word.text
        )
        end = word.x1
    return text


def _doi(
    texts: Sequence[str], closing: Sequence[str], heads: Sequence[str], declared: set[str], title: str | None
) -> str | None:
    """A DOI counts only where a paper prints its own. A wrong one is worse than none."""

    def quotes_title(text: str) -> bool:
        return bool(title and len(text) > len(title) > 25 and fuzz.partial_ratio(fold(title), fold(text)) > 95)

    votes: Counter[str] = Counter()
    for head in heads:
        votes.update(dict.fromkeys(find_dois(head), 2))
    for text in texts:
        is_labelled = (
            _OWN_DOI_LEAD.search(text[:40])
            or len(text) < 120
            or re.search(r"©|copyright|received|published", text, re.IGNORECASE)
        )
        for doi in set(find_dois(text)):
            lead = fold(text).partition(doi)[0][-80:]
            if not (_DATA_REPOSITORY.match(doi) or _OTHER_DOI_LEAD.search(lead)):
                votes[doi] += 3 if quotes_title(text) else 2 if is_labelled else 1
    # Some journals say how to cite a paper at its end, where the references stand too.
    for text in closing:
        for doi in set(find_dois(text)):
            is_offered = re.search(r"\bcit(?:e|ation)\b", text, re.IGNORECASE) and quotes_title(
                text.partition(doi)[0][-500:]
            )
            votes[doi] += 1 if doi in declared else 2 if is_offered and not _DATA_REPOSITORY.match(doi) else 0
    # A DOI that the line's end cut short is the start of the whole one.
    whole = {
        doi: count + 2 * (doi in declared)
        for doi, count in votes.items()
        if not doi.endswith(("/", "-"))
        and not any(
            other != doi
            and other.startswith(doi)
            and (other in declared or votes[other] >= count)
            and doi not in declared
            for other in {*votes, *declared}
        )
    }
    ranked = Counter(whole).most_common(2)
    is_clear = ranked and ranked[0][1] >= 2 and (len(ranked) == 1 or ranked[0][1] > ranked[1][1])
    return ranked[0][0] if is_clear else None


def _year(arxiv_id: str | None, texts: Sequence[str], heads: Sequence[str]) -> int | None:
    if arxiv_id:
        year = int(arxiv_id.rpartition("/")[2][:2])
        return year + (1900 if year > 90 else 2000)
    citations = [re.sub(r"(?:https?:|10\.\d{4})\S+|downloaded.*|issn.{0,20}", "", fold(head)) for head in heads]
    years = Counter(year for head in citations for year in set(YEAR.findall(head)) if year >= "1800").most_common(1)
    if years and years[0][1] > max(1, len(heads) / 3):
        return int(years[0][0])
    notices = [*citations[:1], *(text for text in texts if len(text) < 1200)]
    dated = next((match[1] for pattern in _DATES for text in notices if (match := pattern.search(text))), None)
    alone = next(
        (
            match[1]
            for text in texts[:12]
            if (match := re.fullmatch(rf"(?:\d{{1,2}}\.? )?(?:[^\W\d]+\.? )?(?:\d{{1,2}}, )?({YEAR.pattern})", text))
        ),
        None,
    )
    found = dated or (years[0][0] if years else alone)
    return int(found) if found and int(found) <= date.today().year + 1 else None
