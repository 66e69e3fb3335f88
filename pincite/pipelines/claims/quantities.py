"""The numbers in a claim, with their units. A number that could be read in two ways is left out."""

import math
import re
from collections.abc import Iterator

from pincite.schemas.records import Quantity
from pincite.text.fold import fold

_SYMBOLS = (
    r"[fpnμµumcdhkKMGT]?(?:mol|Hz|Pa|eV|Da|Gy|Sv|Bq|bps?|cal|Wh|bar|Ω|[gmsLlMNJWVAFTSB])"
    r"|[kKMG]b|K|I?U|Å|[°º˚◦] ?[CF]|[°℃%‰]"
    r"|min|hr?s?|d|sec|yr|ha|t|rpm|pp[mb]|mm ?Hg|dB|psi|atm|ft|lbs?|Torr|CFU|wt\.? ?%"
)
_WORDS = (
    r"(?:second|minute|hour|day|week|month|year|decade|time|point|percentage point|degree|pixel|token|epoch|layer"
    r"|parameter|patient|participant|subject|sample|case|cell|gene|(?:kilo|centi|milli)?(?:gram|met(?:er|re)|lit(?:er|re)))s?"
    r"|per ?cent|fold|mice|rats|women|men|children|people|species|BLEU|USD|EUR"
)
_POWER = r"(?:\^\{?[-−–]?\d\}?(?!\d)|⁻?[¹²³])"
_ONE_UNIT = rf"(?:{_WORDS}|{_SYMBOLS})(?![^\W¹²³]|-\d){_POWER}?"
_UNIT = rf"{_ONE_UNIT}(?:\s?[/·]\s?{_ONE_UNIT}| {_ONE_UNIT}(?<=[-−–]\d)| {_ONE_UNIT}(?<=[-−–]\d\}}))*"
_PLAIN = r"(?:[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?:[\u2009\u202f\xa0]\d{3})+|\d+)(?:\.\d+)?|\.\d+"
_EXPONENT = r"\^\{?[-−–+]?\d+\}?|⁻?[⁰¹²³⁴-⁹]+"
_NUMBER = rf"(?:(?:{_PLAIN})\s?[×x*·]\s?)?10(?:{_EXPONENT})|(?:{_PLAIN})(?:[eE][-−+]?\d+)?"
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}

_QUANTITY = re.compile(
    rf"""(?<![\w^{{.,/:)\]−–+·⁄-])(?<!\d[ ](?=\d{{3}}\b))(?P<currency>[$€£¥])?
         (?P<value>(?:[-−–](?<!\d[ ].))?(?>{_NUMBER.replace(" ", "[ ]")}))
         (?:(?:\s?[-–]\s?|\sto\s)(?P<upper>[-−]?(?>{_NUMBER})))?
         (?:\s?±\s?(?>{_PLAIN}))?
         (?![.,:/·]\d|[\^_]|[ ]\d{{3}}\b|[-–]\d|\s?[×x]\s?\d)
         (?:\s(?P<scale>{"|".join(_SCALES)}))?
         (?:[\s-]?(?P<unit>{_UNIT.replace(" ", "[ ]")})|(?![\w]|-[^\W\d]))""",
    re.VERBOSE,
)
_NOT_A_MEASURE = re.compile(
    r"(?i:\b(?:fig(?:ure)?s?|tab(?:le)?s?|sec(?:tion)?s?|eq(?:uation|n)?s?|refs?|appendix|chapter|version|step|scheme)\.?"
    r"\s?\(?(?:[\d.]+\w?(?:,|, | and ))*)$|\[[\d\s,–-]*$|\^\{[^}]*$"
)
_YEAR = re.compile(r"(?:1[6-9]|20)\d\d")


def find_quantities(text: str, offset: int = 0) -> Iterator[Quantity]:
    """Offsets are those in `text` plus `offset`."""
    for match in _QUANTITY.finditer(text) if any(map(text.__contains__, "0123456789")) else ():
        start, end = match.span()
        unit = match["currency"] or match["unit"]
        is_label = _NOT_A_MEASURE.search(text, max(0, start - 40), start) or (
            _YEAR.fullmatch(match["value"]) and unit in (None, "s", "d")
        )
        is_bracketed = not unit and text[start - 1 : start] == "(" and re.match(r"[\d\s,–-]*\)", text[start:])
        if is_label or is_bracketed:
            continue
        scale = _SCALES.get(match["scale"], 1)
        value, upper = _value(match["value"]) * scale, _value(match["upper"]) * scale if match["upper"] else None
        # In "1-2 × 10^5" the power may belong to both ends, or to one.
        is_unclear = match["upper"] and re.search("[×x*·]", match["upper"]) and "^" not in match["value"]
        if math.isfinite(value) and math.isfinite(upper or 0) and not is_unclear:
            yield Quantity(char_start=offset + start, char_end=offset + end, value=value, upper=upper, unit=unit)


def _value(number: str) -> float:
    plain = re.sub(r"[\s,{}]", "", fold(number))
    return float(re.sub(r"^(-?)10\^", r"\g<1>1e", re.sub(r"[×x*·]10\^", "e", plain)))
