"""A page's final lines: the believed text layer, together with what OCR added or put right."""

from collections import Counter
from dataclasses import dataclass, field

from rapidfuzz import fuzz

from pincite.pipelines.parse.pdf.geometry import Box, Style, TextLine, Word
from pincite.pipelines.parse.pdf.graphics import Graphics, find_graphics
from pincite.pipelines.parse.pdf.lines import build_lines
from pincite.pipelines.parse.pdf.survey import OCR_LAYER, Survey, unseen_runs
from pincite.schemas.records import OcrWord, PageMethod, Recognised, Unseen
from pincite.text.fold import squeezed

OCR_FONT = "<OCR>"


@dataclass
class PageContent:
    number: int
    box: Box
    method: PageMethod
    lines: list[TextLine] = field(default_factory=list)
    graphics: Graphics = field(default_factory=lambda: Graphics([], []))
    unseen: list[Unseen] = field(default_factory=list)


def page_content(survey: Survey, ocr: Recognised | None) -> PageContent:
    """Without `ocr`, whatever needs it stays out and the page counts as unread."""
    lines, unseen = survey.lines, survey.unseen
    method: PageMethod = "text" if lines else "blank"
    scanned: list[Word] = []
    if ocr:
        typed = [word for name in ocr["trusted"] if name != OCR_LAYER for word in survey.doubted[name]]
        scanned = survey.doubted[OCR_LAYER] if OCR_LAYER in ocr["trusted"] else [_word(word) for word in ocr["words"]]
        if OCR_LAYER in survey.doubted and OCR_LAYER not in ocr["trusted"]:
            unseen = unseen + _not_in_the_ink(survey, ocr)
        _even_out_sizes(scanned)
        lines = lines.copy()
        for added in (typed, scanned):
            first = lines[-1].order + 1 if lines else 0
            lines += [TextLine(line.words, line.page, first + line.order) for line in build_lines(added, survey.number)]
        method = _method(ocr, has_typed_text=bool(survey.lines or typed))
    elif survey.doubted or survey.regions:
        method = "unread"
    graphics = find_graphics(
        survey.raster, [line.box.on_page(line.turn).grown(1) for line in lines if line.style.font == OCR_FONT]
    )
    return PageContent(survey.number, survey.box, method, lines, graphics, unseen)


def _method(ocr: Recognised, *, has_typed_text: bool) -> PageMethod:
    if not ocr["legible"]:
        return "unread"
    if OCR_LAYER in ocr["trusted"]:
        return "ocr-layer"
    if not has_typed_text:
        return "ocr" if ocr["words"] else "picture"
    return "text+ocr" if ocr["words"] else "text"


def _word(word: OcrWord) -> Word:
    return Word(word["text"], word["x0"], word["x1"], word["baseline"], Style(word["size"]), word["turn"])


def _even_out_sizes(words: list[Word]) -> None:
    """Sizes from OCR are guesses, and small differences between them would split paragraphs."""
    weights: Counter[int] = Counter()
    for word in words:
        weights[round(word.style.size)] += len(word.text)
    usual: list[int] = []
    for size, _ in weights.most_common():
        if not any(_are_alike(size, other) for other in usual):
            usual.append(size)
    for word in words:
        size = next(size for size in usual if _are_alike(round(word.style.size), size))  # the commonest that fits
        word.style = Style(max(1, size), OCR_FONT)


def _are_alike(size: int, other: int) -> bool:
    return 0.7 < max(size, 1) / max(other, 1) < 1.42


def _not_in_the_ink(survey: Survey, ocr: Recognised) -> list[Unseen]:
    """The lines of a discarded OCR layer that the scan itself does not say."""
    ink = squeezed(" ".join(word["text"] for word in ocr["words"]))
    lines = build_lines(survey.doubted[OCR_LAYER], survey.number)
    false = [line for line in lines if fuzz.partial_ratio(squeezed(line.text), ink) < 65 or not ink]
    hidden = [word for line in false for word in line.words]
    words = [word for line in lines for word in line.words]
    return list(unseen_runs(words, dict.fromkeys(hidden, "ocr-layer"), survey.number))
