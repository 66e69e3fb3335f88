"""Wordings that mark the parts of a paper, in the languages that pincite meets most."""

import re

_NUMBER = r"[\s-]*(?:[A-Z]?[.-]?\d+(?:[.-]\d+)*[a-zA-Z]?|[IVX]+\b|[A-Z]\b)"
_EXTRA = r"(?:(?:Supplement\w+|Extended Data|Appendix|Online|Continued)\s+)?"
_TABLE = r"(?:Table|TABLE|Tab\.|Tableau|TABLEAU|Tabelle|Tabla|Tabela|Tabella|表|표)"
_FIGURE = r"(?:Figure|FIGURE|Figs?\.?|FIG\.?|Scheme|SCHEME|Plate|Chart|Graph|Abbildung|Abb\.|Figura|图|그림)"
# "Table 2 shows" and "Fig. 3), which" begin lines of running text.
_NOT_PROSE = r"(?![\w),;\]]|\.\d|\s+(?!continued|cont\b)[a-z]{2,}\b(?<!\bde)|\s+a\s|\s*[,&)])"

TABLE_CAPTION = re.compile(rf"{_EXTRA}{_TABLE}{_NUMBER}{_NOT_PROSE}|[表表]\s*[\d０-９]+\s")
FIGURE_CAPTION = re.compile(rf"{_EXTRA}{_FIGURE}{_NUMBER}{_NOT_PROSE}|图\s*[\d０-９]+\s")
CAPTION = re.compile(f"{TABLE_CAPTION.pattern}|{FIGURE_CAPTION.pattern}")

SENTENCE_END = re.compile(
    r"""(?<!\bet al)(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bFig)"""
    r"""[.?!:。？！．]["'”’)\]]*(?:\s?\^\{?[\w,–\s-]+\}?|\s?\[[\d,–\s-]+\])?$"""
)
BULLET = re.compile(r"[•◦▪■●○‣∙·\ufffd\ue000-\uf8ff]\s?|[–—*-]\s")
LIST_MARKER = re.compile(rf"{BULLET.pattern}|\(?(?:\d{{1,3}}|[a-z]|[ivx]+)[.)]\s|\[\d+\]")
SECTION_NUMBER = re.compile(
    r"(?:(\d{1,2}(?:\.\d{1,2})*|[A-H](?:\.\d{1,2})+)\.?|[IVX]+\.|[A-H]\.)\s*(?:\|\s*)?(?=[^\W\d_a-z])"
)
EQUATION_NUMBER = re.compile(r"\([A-Z]?\.?\d+(?:\.\d+)?[a-z]?\)$")


def _names(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?:[\dIVX]+\.?\s*(?:\|\s*)?)?(?:{alternatives})\s*[:.：]?", re.IGNORECASE)


_ABSTRACT = r"abstract|summary|résumé|resumen|resumo|zusammenfassung|riassunto|摘\s*要"
_REFERENCES = (
    r"references?(?: cited| and notes| list)?|bibliography|literature(?: cited)?|works cited"
    r"|références(?: bibliographiques)?"
    r"|bibliographie|literatur(?:verzeichnis)?|referencias|referências|bibliograf[ií]a|参\s*考\s*文\s*献|참고\s*문헌"
)
ABSTRACT_HEADING = _names(_ABSTRACT)
ABSTRACT_LEAD = re.compile(rf"(?i:{_ABSTRACT})(?:\s*[:.：—–]|\s+(?=[A-Z\u4e00-\u9fff]))")
REFERENCES_HEADING = _names(_REFERENCES)
MAIN_HEADING = _names(
    rf"{_ABSTRACT}|{_REFERENCES}|introduction|background|related work"
    r"|(?:materials?|patients|subjects) (?:and|&) methods?"
    r"|methods?|methodology|experiments|results?(?: and discussions?)?|discussion|conclusions?|acknowledge?ments?"
    r"|appendix(?: [a-z])?|appendices|einleitung|introducción|remerciements"
)
KEYWORDS = re.compile(r"key\s?words?|index terms|mots[- ]cl|palabras clave|关键词", re.IGNORECASE)
YEAR = re.compile(r"(?<![\d./-])(?:1[6-9]|20)\d\d(?!\d)")
