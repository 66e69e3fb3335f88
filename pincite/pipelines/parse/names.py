"""Recognising authors' names and supplements, in any format."""

import re

_SEPARATOR = re.compile(r"[,;|·•&\n，、*∗†‡§¶#✉⁎]|\band\b|\bund\b|[\d¹²³⁴-⁹]+|[\ufffd\ue000-\uf8ff]")
_PARTICLES = frozenset(
    [
        "al",
        "bin",
        "da",
        "de",
        "del",
        "della",
        "den",
        "der",
        "di",
        "dos",
        "du",
        "el",
        "la",
        "le",
        "ten",
        "ter",
        "van",
        "von",
        "y",
    ]
)
_DEGREES = re.compile(r"\b(?:Ph\.?D|M\.?D|MSc|MPH|Dr|Prof|By|ID)\b\.?")
_NOT_A_NAME = re.compile(
    r"\b(?:univers|institu|depart|school|college|cent(?:er|re)\b|laborato|labs?\b|research|hospital|facult|academ|science"
    r"|technolog|inc\b|ltd|google|microsoft|facebook|openai|deepmind|team|group|abstract|received|published|accepted|article"
    r"|review|journal|access|edit|correspond|author|street|cedex|road|telephone|usa\b|united|the\b|of\b|for\b|in\b|with\b|report|paper|fictional)",
    re.IGNORECASE,
)
_SUPPLEMENT = re.compile(
    r"\W*(?:electronic |online )?(?:supplement(?:ary|al)?|supporting)(?: online)?"
    r"(?: (?:information|materials?|data|appendix|methods|figures|tables)\b|\s*(?:to|for|:|$))",
    re.IGNORECASE,
)


def author_names(text: str) -> list[str]:
    """The names in a byline, or none if too little of it reads as names."""
    parts = [" ".join(part.split()).strip("() ") for part in _SEPARATOR.split(_DEGREES.sub("", text))]
    parts = [part for part in parts if len(part) > 1]
    names = [part for part in parts if _is_name(part)]
    return list(dict.fromkeys(names)) if names and _is_name(parts[0]) else []


def is_supplement(heading: str) -> bool:
    return bool(_SUPPLEMENT.match(heading))


def without_supplement_label(title: str) -> str:
    """The title of the article that a supplement belongs to."""
    return (
        re.sub(r"^\W*(?:(?:to|for)\b\W*)?", "", _SUPPLEMENT.sub("", title, 1)).strip('"”')
        if is_supplement(title)
        else title
    )


def _is_name(text: str) -> bool:
    if re.fullmatch("[\u4e00-\u9fff\uac00-\ud7af]{2,4}", text):
        return True
    words = text.split()
    are_capitalised = all(word[0].isupper() or word in _PARTICLES for word in words)
    return 2 <= len(words) <= 6 and are_capitalised and not re.search(r"[@:/=?]", text) and not _NOT_A_NAME.search(text)
