"""Finding a quote in a text. Typography is forgiven; digits, signs, negation and the edges of words are not."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple, TypedDict

from rapidfuzz import fuzz

from pincite.text.fold import fold

_LETTER = r"[^\W\d_\u3040-\u30ff\u3400-\u9fff⁰¹²³⁴-⁹₀-₉]"  # of a script that parts its words with spaces
_PIECE = re.compile(
    rf"""(?P<nothing>(?<={_LETTER})[-‐‑\xad]\s*(?={_LETTER})|[{{}}_\xad\u200b]|(?<!\d)\^|\$(?!\d))
       | (?P<gap>(?<={_LETTER})\s+(?={_LETTER})|(?<=\d)[.,]?\s+(?=[.,]?\d))
       | (?P<space>\s+)
       | (?P<unit>(?:(?<=\d)|(?<=\d\s))(?:[mMnNpP][mMWVJ]|[mM])\b)
       | (?P<raised>[⁺⁻]?[⁰¹²³⁴-⁹]+)
       | [A-Za-z]+ | \\[a-z]+ | .[\u0300-\u036f]*""",
    re.VERBOSE | re.DOTALL,
)
_SAME = {
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys('‘’‚‛′`´“”„‟″«»"', "'"),
    **dict.fromkeys(["×", "\\times"], "x"),
    **dict.fromkeys(["≤", "⩽", "≦", "\\le", "\\leq"], "<="),
    **dict.fromkeys(["≥", "⩾", "≧", "\\ge", "\\geq"], ">="),
    **dict.fromkeys(["≠", "\\ne", "\\neq"], "!="),
    **dict.fromkeys(["±", "\\pm"], "+/-"),
    **dict.fromkeys(["∼", "\\sim"], "~"),
    **dict.fromkeys(["⋅", "∙", "\\cdot"], "·"),
    **dict.fromkeys("º˚◦", "°"),
    # Folding would take the stroke off these, and with it their negation.
    **{symbol: symbol for symbol in "∉∌∄∤∦≁≄≇≉≢≮≯≰≱⊄⊅⊈⊉↛↮⇏⇎"},
}
_CUTS_A_WORD_BEFORE = re.compile(rf"(?:{_LETTER}[-‐‑]?|\d)$")
_CUTS_A_NUMBER_BEFORE = re.compile(r"(?:[-−–+±^{]|\d[.,]?|(?<!\w)\.)$")
_CUTS_A_WORD_AFTER = re.compile(rf"{_LETTER}|\d|['’]t\b|[-‐‑]\d")
_CUTS_A_NUMBER_AFTER = re.compile(r"[.,^]?\{?[-−]?\d|[⁻⁰¹²³⁴-⁹]|[eE][-−+]?\d")
_LEAST_LIKENESS = 60


class Difference(TypedDict):
    quote: str
    text: str


class _Folded(NamedTuple):
    text: str
    starts: list[int]  # for each character, the range of the original that it came from
    ends: list[int]


def locate(quote: str, text: str) -> Iterator[tuple[int, int]]:
    """Each range of `text` that the quote spells."""
    wanted, folded = _folded(quote.strip()).text, _folded(text)
    for match in re.finditer(f"(?={re.escape(wanted)})", folded.text) if wanted else ():
        start, end = folded.starts[match.start()], folded.ends[match.start() + len(wanted) - 1]
        end += text[end : end + 1] == "}" and text.count("{", start, end) > text.count("}", start, end)
        if _is_whole(text, start, end) and _folded(text[start:end]).text.lower() == wanted.lower():
            yield start, end


def nearest(quote: str, text: str) -> tuple[float, int, int] | None:
    """The range of `text` that is most like the quote, with its likeness up to 100."""
    wanted, folded = _folded(quote).text, _folded(text)
    if not (wanted and folded.text and (found := fuzz.partial_ratio_alignment(wanted, folded.text))):
        return None
    likeness = fuzz.ratio(wanted, folded.text[found.dest_start : found.dest_end])
    # The text may hold words that the quote has dropped, so its ends are sought a little further out.
    margin = len(wanted) // 4
    offset = max(0, found.dest_start - margin)
    blocks = SequenceMatcher(None, wanted, folded.text[offset : found.dest_end + margin], False).get_matching_blocks()
    if likeness < _LEAST_LIKENESS or not (solid := [block for block in blocks if block.size > 3]):
        return None
    start = folded.starts[max(0, offset + solid[0].b - solid[0].a)]
    end = folded.ends[min(len(folded.text), offset + solid[-1].b + len(wanted) - solid[-1].a) - 1]
    while start and text[start - 1].isascii() and not text[start - 1].isspace():
        start -= 1
    while end < len(text) and text[end].isascii() and not text[end].isspace():
        end += 1
    return likeness, start, end


def differences(quote: str, text: str) -> list[Difference]:
    ours, theirs = quote.split(), text.split()
    one, other = ([_folded(word).text for word in words] for words in (ours, theirs))
    matcher = SequenceMatcher(None, one, other, autojunk=False)
    return [
        Difference(quote=" ".join(ours[first:last]), text=" ".join(theirs[other_first:other_last]))
        for change, first, last, other_first, other_last in matcher.get_opcodes()
        if change != "equal"
    ]


def _folded(text: str) -> _Folded:
    pieces = []
    starts: list[int] = []
    ends: list[int] = []
    for match in _PIECE.finditer(text):
        piece, kind, (start, end) = match[0], match.lastgroup, match.span()
        if kind in ("nothing", "space"):
            continue
        if kind == "gap":
            piece = f"{piece.strip()} "
        elif kind == "raised":
            piece = fold(piece) if text[start - 1 : start].isdigit() else fold(piece)[1:]
        elif kind != "unit" and "\u0338" not in piece:
            piece = _SAME.get(piece) or fold(piece)
        pieces.append(piece)
        is_letter_for_letter = len(piece) == end - start
        starts += range(start, end) if is_letter_for_letter else [start] * len(piece)
        ends += range(start + 1, end + 1) if is_letter_for_letter else [end] * len(piece)
    return _Folded("".join(pieces), starts, ends)


def _is_whole(text: str, start: int, end: int) -> bool:
    first, last = text[start], text[end - 1]
    before = _CUTS_A_NUMBER_BEFORE if first.isdigit() else _CUTS_A_WORD_BEFORE if re.match(_LETTER, first) else None
    after = _CUTS_A_NUMBER_AFTER if last.isdigit() else _CUTS_A_WORD_AFTER if re.match(_LETTER, last) else None
    return not (before and before.search(text, max(0, start - 2), start)) and not (after and after.match(text, end))
