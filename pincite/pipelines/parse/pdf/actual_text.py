"""Telling an honest use of ActualText, the PDF feature that renames glyphs, from a replacement."""

import re
import unicodedata

from rapidfuzz.distance import Levenshtein


def unfaithful_replacements(drawn: list[str], claimed: list[str]) -> list[str]:
    """ActualText rightly spells out ligatures and symbols. Anything more is not what the page shows."""
    found = []
    edits = Levenshtein.opcodes(drawn, claimed)
    start = None
    for index, edit in enumerate(edits):
        if edit.tag != "equal" and start is None:
            start = edit
        is_last = index + 1 == len(edits) or (
            edits[index + 1].tag == "equal" and edits[index + 1].src_end - edits[index + 1].src_start > 1
        )
        if start and is_last:
            shown, said = (
                " ".join(drawn[start.src_start : edit.src_end]),
                " ".join(claimed[start.dest_start : edit.dest_end]),
            )
            if not _is_spelling(shown, said):
                found.append(said)
            start = None
    return found


def _is_spelling(shown: str, said: str) -> bool:
    unmapped = len(re.findall(r"[^ -~]", shown))
    shown, said = (re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).lower()) for text in (shown, said))
    if not unmapped and re.sub(r"\D", "", shown) != re.sub(r"\D", "", said) and shown and said:
        return False
    return Levenshtein.distance(shown, said) <= 2 + 3 * unmapped and len(said) <= 2 * len(shown) + 3 * unmapped + 2
