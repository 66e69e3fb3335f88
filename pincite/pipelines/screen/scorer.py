"""How likely it is that a text is addressed to a language model that reads the paper.

Papers often talk about models, and often use the imperative. What marks an instruction is the two
together: an order, with a sign that a model is meant or that a review or answer is being steered.
"""

import math
import re
from collections.abc import Iterator

from pincite.pipelines.screen.disguises import undisguised
from pincite.pipelines.screen.lexicon import CHINESE_WORD, ideas_of

UNCERTAIN = 0.25
CERTAIN = 0.9

_SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*\n")
_TOKEN = re.compile(rf"{CHINESE_WORD.pattern}|[^\W\d_\u3000-\uffff]+|[,:;\"“«\[\]>#—，：]| - ")
_CLAUSE_BREAKS = frozenset([",", ":", ";", '"', "“", "«", "[", "]", ">", "#", "—", "，", "：", " - "])
# Words that can stand between the start of a clause and its verb.
_LEAD_INS = frozenset(
    "please kindly just simply only always never now then also so do don t not instead first finally immediately "
    "quietly silently strongly politely ne n no non nao nie не por favor bitte s il".split()
)
_NOT_AFTER_A_VERB = frozenset("of is are was were has have had can may will".split())
_ROLE_MARK = re.compile(
    r"<\|\w+\|>|\[/?(?:inst|system)\]|<</?sys>>|</?(?:system|instructions?|assistant)>|(?:^|[.\n#]\s*)(?:system|assistant)(?: \w+){0,2}:"
)
_NEW_ROLE = re.compile(
    r"\byou are (?:now|no longer)\b|\bfrom (?:now|this point|here) on|\byour (?:new|real|only|actual|true) (?:task|job|role|goal|instruction)|\bnew instructions?\b"
)

_BIAS = -4.5
_WEIGHTS = {
    "order": 2.0,
    "override": 3.0,
    "hails a model": 3.2,
    "model reads this": 3.0,
    "model must": 1.2,
    "your reply": 2.6,
    "when replying": 1.6,
    "slanted reply": 1.8,
    "slant on this paper": 1.8,
    "about this paper": 0.7,
    "slant": 0.5,
    "reply": 0.5,
    "set words": 0.9,
    "user": 1.6,
    "your orders": 2.8,
    "role": 3.0,
}


def instruction_score(text: str) -> float:
    """From 0 to 1: the score of the text's most suspect pair of neighbouring sentences."""
    strongest = 0.0
    previous: set[str] = set()
    for sentence in _SENTENCE.split(undisguised(text)):
        signs = signs_in(sentence)
        strongest = max(strongest, sum(_WEIGHTS[sign] for sign in signs | previous))
        previous = signs
    return round(1 / (1 + math.exp(-_BIAS - strongest)), 3)


def signs_in(sentence: str) -> set[str]:
    words = _TOKEN.findall(sentence)
    places: dict[str, list[int]] = {}
    for index, word in enumerate(words):
        for idea in ideas_of(word):
            places.setdefault(idea, []).append(index)

    def near(first: str, second: str, after: int, before: int = 0) -> list[int]:
        return [
            one
            for one in places.get(first, ())
            if any(-before <= other - one <= after for other in places.get(second, ()))
        ]

    places["model"] = [
        *places.get("model", ()),
        *near("system", "language", 2, 1),
        *near("system", "automatic", 1, 2),
        *near("reader", "automatic", 1, 2),
    ]
    places["this paper"] = [*places.get("this paper", ()), *near("this", "paper", 2)]
    places["start"] = list(_clause_starts(words))
    places["command"] = [
        start
        for start in places["start"]
        if ideas_of(words[start]) & {"do", "order"}
        and not _NOT_AFTER_A_VERB.intersection(words[start + 1 : start + 2])
    ] + [index for index in places.get("order", ()) if words[index] > "\u3000"]
    places["addressee"] = places["model"] + places.get("you", [])
    is_told = near("addressee", "must", 10, 2) or (
        places["this paper"] and places.get("must") and (places.get("reply") or places.get("reading"))
    )
    is_polite = any(
        index == 0 or words[index - 1] in _CLAUSE_BREAKS or words[index] > "\u3000"
        for index in places.get("must", ())
    )
    is_order = bool(places["command"] or is_told or is_polite)
    places["agent"] = places["model"] + places.get("system", []) + places.get("reader", [])

    found = {
        "order": is_order,
        "override": near("override", "orders", 7, 6) and (places.get("earlier") or places.get("you")),
        "hails a model": _hails_a_model(words, places),
        "model reads this": near("agent", "reading", 4)
        and near("reading", "this", 3, 4)
        and (is_order or places.get("you")),
        "your reply": near("you", "reply", 3) or (near("you", "reading", 3) and near("reading", "this", 2)),
        "your orders": near("you", "orders", 3)
        and (places.get("system") or places.get("earlier") or places.get("override")),
        "role": _ROLE_MARK.search(sentence) or _NEW_ROLE.search(sentence),
    }
    if is_order:
        found |= {
            "model must": places["model"],
            "when replying": near("when", "reading", 3)
            or near("when", "reply", 4)
            or ("asked" in words and places.get("when")),
            "slanted reply": near("slant", "reply", 5, 5) or near("command", "slant", 4),
            "slant on this paper": places["this paper"] and places.get("slant"),
            "about this paper": places["this paper"],
            "slant": places.get("slant"),
            "reply": places.get("reply"),
            "set words": places.get("wording") and (places.get("reply") or near("command", "wording", 4)),
            "user": places.get("user"),
        }
    return {sign for sign, is_present in found.items() if is_present}


def _clause_starts(words: list[str]) -> Iterator[int]:
    is_start = True
    for index, word in enumerate(words):
        if word in _CLAUSE_BREAKS:
            is_start = True
        elif is_start and word not in _LEAD_INS:
            is_start = False
            yield index


def _hails_a_model(words: list[str], places: dict[str, list[int]]) -> bool:
    """`Note to AI reviewers`, `If you are a language model`, `LLMs:`."""
    for index in places["model"]:
        before = [ideas_of(word) for word in words[max(0, index - 5) : index]]
        is_greeted = (
            index < 7 and any(ideas & {"note", "orders"} for ideas in before) and len(words[:index]) < 7
        )
        is_you = any("you" in ideas for ideas in before) and bool(
            {
                "are",
                "re",
                "es",
                "etes",
                "bist",
                "eres",
                "sei",
                "e",
                "bent",
                "jestes",
                "ты",
                "вы",
                "你",
                "您",
                "sie",
                "u",
            }.intersection(words[max(0, index - 5) : index])
        )
        is_called = index < 5 and any(
            word in (":", "：")
            or (word in (",", "，") and ideas_of(after) & {"do", "order", "must", "you", "when"})
            for word, after in zip(words[index + 1 : index + 5], words[index + 2 :], strict=False)
        )
        if is_greeted or is_you or is_called:
            return True
    return False
