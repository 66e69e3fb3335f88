"""Reading RIS and PubMed's MEDLINE text (nbib), in both of which each field starts with a tag."""

import re
from collections.abc import Iterator
from pathlib import Path

from rispy import RisParser

from pincite.files import read_text
from pincite.sources.libraries.entries import Draft, Problem
from pincite.sources.libraries.fields import chosen_key, given_name_first, initials_first

_RIS_LINE = re.compile(r"\s*([A-Za-z][A-Za-z\d]) {1,2}-(?:\s(.*))?")
_RIS_START = re.compile(r"^[ \t]*TY {1,2}-", re.IGNORECASE | re.MULTILINE)
_RIS_END = re.compile(r"^[ \t]*ER {1,2}-[ \t]*$", re.IGNORECASE | re.MULTILINE)
_MEDLINE_LINE = re.compile(r"([A-Za-z]{2,4}) {0,2}-(?:\s(.*))?")

Fields = dict[str, list[str]]


class _Parser(RisParser):
    """Gives each tag's lines under the tag itself."""

    def __init__(self, tagged_line: re.Pattern[str], tags: list[str]) -> None:
        super().__init__(
            mapping={tag: tag for tag in tags}, list_tags=tags, delimiter_tags_mapping={}, skip_unknown_tags=True
        )
        self.tagged_line = tagged_line

    def parse_line(self, line: str) -> tuple[str, str] | tuple[None, str]:
        match = self.tagged_line.fullmatch(line)
        return (match[1].upper(), (match[2] or "").strip()) if match else (None, line.strip())


def read_drafts(path: Path) -> Iterator[Draft | Problem]:
    text = read_text(path).replace("\ufeff", "")  # exports that were joined into one file have a BOM each
    if _RIS_START.search(text):
        yield from _read_ris(text)
        return
    # ERIC's nbib files have no PMIDs.
    start = "^PMID-" if re.search(r"(?im)^PMID-", text) else "^OWN -"
    for line, record in _records(text, re.compile(start, re.IGNORECASE | re.MULTILINE)):
        yield _medline_draft(f"line {line}", _fields(re.sub(r"\n[ \t]+", " ", record), _MEDLINE_LINE))


def _read_ris(text: str) -> Iterator[Draft | Problem]:
    """The parser is given one record at a time, as it would run a record with no end into the next."""
    for line, record in _records(text, _RIS_START):
        end = _RIS_END.search(record)
        if not end:
            yield Problem(f"line {line}", "this record has no end; check that it is whole, and add the line 'ER  - '")
            continue
        yield _ris_draft(f"line {line}", _fields(record[: end.start()], _RIS_LINE))
        lines = list(enumerate(record.split("\n"), line))[record.count("\n", 0, end.end()) + 1 :]
        if stray := [number for number, content in lines if _RIS_LINE.fullmatch(content)]:
            yield Problem(f"line {stray[0]}", "this record has no start; add a line such as 'TY  - JOUR' above it")


def _records(text: str, start: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    preface, *records = re.split(f"(?={start.pattern})", text, flags=start.flags)
    line = preface.count("\n") + 1
    for record in records:
        yield line, record
        line += record.count("\n")


def _fields(record: str, tagged_line: re.Pattern[str]) -> Fields:
    lines = ["TY  - ", *filter(str.strip, record.split("\n")), "ER  - "]
    tags = {match[1].upper() for match in map(tagged_line.fullmatch, lines) if match}
    parser = _Parser(tagged_line, list(tags))
    fields: Fields = parser.parse("\n".join(lines))[0]
    return fields


def _first(fields: Fields, *tags: str) -> list[str]:
    return next((fields[tag] for tag in tags if any(fields.get(tag, []))), [])


def _all(fields: Fields, *tags: str) -> list[str]:
    return [value for tag in tags for value in fields.get(tag, [])]


def _ris_draft(place: str, fields: Fields) -> Draft:
    # Each database has its own accession numbers.
    from_pubmed = re.search(r"(?i)\b(nlm|pubmed|medline)\b", " ".join(_all(fields, "DP", "DB")))
    return Draft(
        place,
        citekey=chosen_key(" ".join(_all(fields, "ID"))),
        title=" ".join(dict.fromkeys(_first(fields, "TI", "T1", "CT", "BT"))),
        authors=list(map(given_name_first, _first(fields, "AU", "A1", "ED", "A2"))),
        date=" ".join(_all(fields, "PY", "Y1", "DA")),
        doi=" ".join(_all(fields, "DO", "DI", "M3", "L3")),
        pmid=" ".join(_all(fields, "AN")) if from_pubmed else "",
        pmcid=next((value for value in _all(fields, "C2") if value.startswith("PMC")), ""),
        whereabouts=_all(fields, "UR", "L1", "L2", "LK", "T2", "JO", "JF"),
        tags=[tag for keywords in _all(fields, "KW") for tag in keywords.split(";")],
        attachments=_all(fields, "L1", "L2", "L4"),
    )


def _medline_draft(place: str, fields: Fields) -> Draft:
    headings = [heading.partition("/")[0].lstrip("*") for heading in _all(fields, "MH")]  # without their qualifiers
    return Draft(
        place,
        title=" ".join(_first(fields, "TI", "BTI")),
        authors=list(map(initials_first, _first(fields, "FAU", "AU"))) or _all(fields, "CN"),
        date=" ".join(_all(fields, "DP")),
        doi=" ".join(value for value in _all(fields, "LID", "AID") if not value.endswith("[pii]")),
        pmid=" ".join(_all(fields, "PMID")),
        pmcid=" ".join(_all(fields, "PMC")),
        tags=[*(keyword.lstrip("*") for keyword in _all(fields, "OT")), *headings],
        retracted="Retracted Publication" in _all(fields, "PT") or None,
    )
