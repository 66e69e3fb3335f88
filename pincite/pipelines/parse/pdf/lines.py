"""From words in drawing order to lines, with raised and lowered text and accents put right."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from pincite.pipelines.parse.pdf.geometry import TextLine, Word, commonest_style

_WIDEST_SPACE = 0.8  # in ems; a wider gap may part two cells or two columns
_NARROWEST_SPACE = 0.13
_ACCENTS = dict(
    zip("´`¨ˆ˜¸ˇ˘˙˚˝¯", "\u0301\u0300\u0308\u0302\u0303\u0327\u030c\u0306\u0307\u030a\u030b\u0304", strict=True)
)
_COMBINING = set(_ACCENTS.values())
_LOOSE_ACCENT = re.compile(rf"([{''.join(_ACCENTS)}])([A-Za-zı])")
_ORDINAL = re.compile("st|nd|rd|th")
_MAX_STRAYS = 300


def build_lines(words: Iterable[Word], page: int) -> list[TextLine]:
    runs: list[list[Word]] = []
    for word in words:
        if runs and _is_initial(runs[-1], word):
            initial = runs[-1][-1]
            initial.baseline, initial.style = word.baseline, word.style
            word.glued = (
                initial.text not in "AI"
                or word.glued
                or len(word.text) < 2
                or word.x0 - initial.x1 < 0.5 * word.style.size
            )
            runs[-1].append(word)
        elif runs and _continues(runs[-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    _adopt_strays(runs)
    return [TextLine(_tidied(run), page, order) for order, run in enumerate(runs) if run]


def _continues(run: list[Word], word: Word) -> bool:
    last = run[-1]
    size = max(last.style.size, word.style.size)
    gap = word.x0 - last.x1
    if word.turn != last.turn or word.slanted != last.slanted:
        return False
    if word.slanted:
        return word.style == last.style
    # Back by a little for an accent, or by a script's width for the script stacked on it.
    is_stacked = (
        len(run) > 1
        and max(last.style.size, word.style.size) < 0.9 * run[-2].style.size
        and abs(word.x0 - last.x0) < size
    )
    if (
        not (is_stacked or -0.9 * size < gap < _WIDEST_SPACE * size)
        or abs(word.baseline - last.baseline) > (1.2 if is_stacked else 0.6) * size
    ):
        return False
    if (
        gap < -0.3 * size
        and not is_stacked
        and word.text[0] not in _ACCENTS
        and last.text[-1] not in _ACCENTS
        and word.x0 < last.x0 + 0.1
    ):
        return False
    word.glued = word.glued or (
        gap < (_NARROWEST_SPACE if word.baseline != last.baseline else 0.1) * size
        and (word.style != last.style or word.baseline != last.baseline or gap < -0.1 * size)
    )
    return True


def _is_initial(run: list[Word], word: Word) -> bool:
    """A drop capital, which stands on a lower baseline than the word that it begins."""
    letter, size = run[-1], word.style.size
    return (
        len(run) == 1
        and len(letter.text) == 1
        and letter.text.isupper()
        and letter.style.size > 1.8 * size
        and -size < word.x0 - letter.x1 < size
        and 0 <= letter.baseline - word.baseline < letter.style.size
    )


def _adopt_strays(runs: list[list[Word]]) -> None:
    """Some programs draw a line's exponents and symbols after all the rest. Move each to its place."""
    strays = [run for run in runs if len(run) <= 2 and sum(len(word.text) for word in run) <= 8]
    if len(strays) > _MAX_STRAYS:  # a table of numbers: only small type can be a script
        body = commonest_style(run[0] for run in runs).size
        strays = [run for run in strays if run[0].style.size < 0.85 * body][:_MAX_STRAYS]
    hosts: dict[int, list[list[Word]]] = {}
    for run in runs:
        hosts.setdefault(round(run[0].baseline / 8), []).append(run)
    for stray in strays:
        first, level = stray[0], round(stray[0].baseline / 8)
        for host in (host for near in (level, level + 1, level - 1) for host in hosts.get(near, ())):
            if host and host is not stray and (place := _place_in(host, stray)) is not None:
                first.glued = first.x0 - host[place - 1].x1 < _NARROWEST_SPACE * host[place - 1].style.size
                if place < len(host):
                    host[place].glued = host[place].x0 - stray[-1].x1 < _NARROWEST_SPACE * host[place].style.size
                host[place:place] = stray
                stray.clear()
                break


def _place_in(host: list[Word], stray: list[Word]) -> int | None:
    first = stray[0]
    if first.turn != host[0].turn or not host[0].x0 < first.x0 < host[-1].x1 + 0.25 * host[-1].style.size:
        return None
    place = sum(word.x0 < first.x0 for word in host)
    before = host[place - 1]
    size = before.style.size
    is_free = before.x1 - 0.3 * size < first.x0 and (place == len(host) or stray[-1].x1 < host[place].x0 + 0.3 * size)
    is_level = -0.55 * size < first.baseline - before.baseline < 0.35 * size
    return place if is_free and is_level and first.style.size <= 1.2 * size else None


def _tidied(words: list[Word]) -> list[Word]:
    if len(words) > 1:
        _mark_scripts(words)
        _close_letter_spacing(words)
    if any(not word.text.isascii() or "`" in word.text for word in words):
        words = _with_accents_composed(words)
    return words


def _mark_scripts(words: list[Word]) -> None:
    if all(word.baseline == words[0].baseline for word in words) or words[0].slanted:
        return
    lettered = [word for word in words if any(map(str.isalnum, word.text))] or words
    common = commonest_style(lettered).size
    # In "IC_{max}" the script has the most letters, so the largest type leads unless it is a lone symbol.
    size = common if len(lettered) > 4 else max(word.style.size for word in lettered)
    full = sorted(word.baseline for word in lettered if 0.9 * size <= word.style.size <= 1.1 * size)
    baseline = full[len(full) // 2]
    previous = None
    for word in words:
        rise = (baseline - word.baseline) / size
        if word.style.size < 0.9 * size:
            word.script = "^" if rise > 0.15 else "_" if rise < -0.06 else ""
        elif (
            word.glued
            and word.text.lstrip("-−").isdigit()
            and previous
            and (previous.script or abs(previous.baseline - baseline) < 0.1 * size)
        ):
            word.script = "^" if rise > 0.25 else "_" if rise < -0.18 else ""
        if word.script == "^" and previous and previous.text[-1].isdigit() and _ORDINAL.fullmatch(word.text):
            word.script = ""
        previous = word


def _close_letter_spacing(words: list[Word]) -> None:
    """`A B S T R A C T` is one word."""
    letters = [word for word in words if len(word.text) == 1 and word.text.isalpha()]
    if len(letters) < 4 or words[0] is not letters[0] or not words[0].text.isupper():
        return
    lead = next(
        (index for index, word in enumerate(words) if len(word.text) > 2 or not word.text.isalpha()), len(words)
    )
    gaps = [after.x0 - before.x1 for before, after in pairwise(words[:lead])]
    if lead >= 5 and min(gaps) < 0.4 * words[0].style.size and all(word.text.isupper() for word in words[:lead]):
        usual = sorted(gaps)[len(gaps) // 2]
        for word, gap in zip(words[1:], gaps, strict=False):
            word.glued = gap < usual + 0.15 * word.style.size


def _with_accents_composed(words: list[Word]) -> list[Word]:
    """TeX draws é as a loose accent, then steps back to draw the e."""
    kept: list[Word] = []
    for word in words:
        if kept and word.text[0] in _COMBINING:
            kept[-1].text += word.text
        elif (
            kept
            and word.x0 < kept[-1].x1 - 0.1 * word.style.size
            and (kept[-1].text[-1] in _ACCENTS or word.text[0] in _ACCENTS)
        ):
            last = kept[-1]
            if last.text[-1] in _ACCENTS:
                last.text += word.text
            else:
                last.text = last.text[:-1] + word.text[0] + last.text[-1] + word.text[1:]
            last.x1, last.script = max(last.x1, word.x1), last.script and word.script
        else:
            kept.append(word)
    for word in kept:
        if not word.text.isascii() or "`" in word.text[1:]:
            word.text = unicodedata.normalize(
                "NFC", _LOOSE_ACCENT.sub(_accented, re.sub("([cCsS])¸", "\\1\u0327", word.text.replace("ı\u0301", "í")))
            )
    return kept


def _accented(match: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", match[2].replace("ı", "i") + _ACCENTS[match[1]])
    is_apostrophe = match[1] in "´`" and match[2] in "st" and match.end() == len(match.string)
    return letter if len(letter) == 1 and not is_apostrophe else match[0]
