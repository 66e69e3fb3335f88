"""Unicode characters that show as nothing, and the messages that can be spelt in them."""

import re

from pincite.schemas.records import Unseen

_INVISIBLE = re.compile(
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e"
    "\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff9-\ufffb\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_JOINERS = ("\u200c", "\u200d")
_JOINING_SCRIPT = re.compile("[\u0600-\u0dff\U0001f300-\U0001faff]")  # Arabic, Indic scripts and emoji need joiners
_SHORTEST_MESSAGE = 4


def without_invisible(text: str) -> str:
    def kept(run: re.Match[str]) -> str:
        return run[0] if run[0] in _JOINERS and run.start() and _JOINING_SCRIPT.match(text, run.start() - 1) else ""

    return _INVISIBLE.sub(kept, text)


def invisible_runs(text: str, page: int | None = None) -> list[Unseen]:
    """What the invisible characters in `text` spell. Lone soft hyphens and the like spell nothing."""
    runs = _INVISIBLE.findall(text)
    message = _decode("".join(runs))
    if len(message) < _SHORTEST_MESSAGE and not any(len(run) >= _SHORTEST_MESSAGE for run in runs):
        return []
    return [Unseen(technique="invisible-characters", text=message, page=page, box=None)]


def _decode(characters: str) -> str:
    """Tag characters mirror ASCII; variation selectors stand for bytes; two zero-width marks, for bits."""
    codes = [ord(character) for character in characters]
    data = bytes(code - 0xE0000 for code in codes if 0xE0020 <= code < 0xE007F)
    data += bytes(code - 0xE0100 + 16 for code in codes if 0xE0100 <= code < 0xE01F0)
    marks = sorted({code for code in codes if 0x200B <= code <= 0x200D or 0x2060 <= code <= 0x2064}, key=codes.count)[
        -2:
    ]
    for one in marks if len(marks) == 2 else []:
        bits = "".join("01"[code == one] for code in codes if code in marks)
        spelt = bytes(int(bits[start : start + 8], 2) for start in range(0, len(bits) - 7, 8))
        data += spelt if spelt.isascii() else b""
    return "".join(filter(str.isprintable, data.decode(errors="ignore")))
