"""Identifiers as people paste them, one at a time or in a text file."""

import codecs
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from pincite.errors import PinciteError
from pincite.schemas.works import Identifier, Scheme

# Named in full, so that a mistyped path such as `papers/1234567` is not sent to arXiv.
_ARCHIVES = (
    "acc-phys|adap-org|alg-geom|ao-sci|astro-ph|atom-ph|bayes-an|chao-dyn|chem-ph|cmp-lg|comp-gas|cond-mat|cs|dg-ga|"
    "funct-an|gr-qc|hep-ex|hep-lat|hep-ph|hep-th|math|math-ph|mtrl-th|nlin|nucl-ex|nucl-th|patt-sol|physics|plasm-ph|"
    "q-alg|q-bio|quant-ph|solv-int|supr-con"
)
_ARXIV = rf"((?:\d{{4}}\.\d{{4,5}}|(?:{_ARCHIVES})(?:\.[a-z-]+)?/\d{{7}})(?:v\d+)?)"
_DOI = r"(10\.\d{4,9}(?:\.\d+)*/\S+)"
_PMID = r"([1-9]\d{0,8})"
_AFTER_PREFIX = r"\s*[:=]?\s*"

_BARE: list[tuple[Scheme, str]] = [
    ("arxiv", rf"(?:arxiv{_AFTER_PREFIX}|(?:doi{_AFTER_PREFIX})?10\.48550/arxiv\.)?{_ARXIV}(?:\s*\[[a-z.-]+\]?)?"),
    ("doi", rf"(?:(?:urn:|info:)?doi\s*[:=/]?\s*)?{_DOI}"),
    ("pmcid", rf"(?:pmcid{_AFTER_PREFIX}(?:pmc)?|pmc{_AFTER_PREFIX}(?:pmc)?)(\d{{1,9}})(?:\.\d+)?"),
    ("pmid", rf"(?:(?:pmid|pubmed(?:\s?id)?){_AFTER_PREFIX})?{_PMID}"),
    ("ntrs", rf"(?:ntrs{_AFTER_PREFIX}(?=\d{{11}})|(?=\d{{11}}$))(\d{{11,14}})"),
    ("openalex", rf"(?:openalex{_AFTER_PREFIX})?w(\d{{2,12}})"),
]
_ADDRESSES: list[tuple[Scheme, str]] = [
    ("arxiv", rf"(?:export\.)?arxiv\.org/(?:abs|pdf|html|src|e-print|format)/(?:arxiv:)?{_ARXIV}(?:\.pdf)?"),
    ("pmcid", r"(?:(?:pmc\.)?ncbi\.nlm\.nih\.gov(?:/pmc)?|europepmc\.org)/articles/(?:pmc)?(\d{1,9})(?:/pdf(?:/.*)?)?"),
    ("pmcid", r"europepmc\.org/(?:article|abstract)/pmc/(?:pmc)?(\d{1,9})"),
    ("pmid", rf"(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed|pubmed\.gov)/{_PMID}"),
    ("pmid", rf"europepmc\.org/(?:article|abstract)/med/{_PMID}"),
    ("ntrs", r"ntrs\.nasa\.gov/(?:(?:api/)?citations|archive/nasa/casi\.ntrs\.nasa\.gov)/(\d{11,14})(?:\.pdf)?"),
    ("openalex", r"(?:api\.)?openalex\.org/(?:works/)?w(\d{2,12})"),
]
_LETTERS_BEFORE = {"pmcid": "PMC", "openalex": "W"}
_OPENING = {")": "(", "]": "[", ">": "<", "}": "{"}
_QUOTES = "\"'`“”‘’"
_LONGEST = 4000

_COMMENT = re.compile(r"(?:^|\s)#.*")
_BULLET = re.compile(r"^(?:[-*•+]|\[\d+\]|\d{1,4}[.)])\s+(?=\S)")
_LOOSE_PREFIX = re.compile(r"(?<![^\s,;])(arxiv|doi|pmid|pmcid|pmc|pubmed|ntrs|openalex|sha-?256):? +(?=\S)", re.I)
_ARXIV_SUBJECT = re.compile(r"(?<=\d) ?\[[a-z-]+(?:\.[a-z-]+)?\]", re.I)
_SHA256 = re.compile(r"(?:sha-?256[:=])?([0-9a-f]{64})", re.I)
_LONGEST_TITLE = 120


class Listed(NamedTuple):
    line: int
    identifier: Identifier
    sha256: str | None = None


class IdentifierList(NamedTuple):
    entries: list[Listed]
    problems: list[tuple[int, str]]  # line and message


def parse_identifier(text: str) -> Identifier | None:
    """The one spelling of an identifier. Its `str` parses to the same again."""
    if len(text) > _LONGEST or not (text := _trimmed(text)).isprintable():
        return None
    lower = text.lower()
    address = re.sub(r"^(?:doi:\s*)?(?:https?://)?(?:www\.)?|[?#].*", "", lower)
    if doi := re.fullmatch(r"(?:dx\.)?doi\.org/(10\..+)", address):
        return parse_identifier(f"doi:{unquote(doi[1])}")
    if found := _first_match(_BARE, lower) or _first_match(_ADDRESSES, unquote(address).rstrip("/")):
        return found
    try:
        url = urlsplit(text)
        is_url = url.scheme in ("http", "https") and url.hostname and url.port != 0 and " " not in text
    except ValueError:
        return None
    return Identifier("url", url.scheme + text[len(url.scheme) :]) if is_url else None


def read_identifier_list(path: Path) -> IdentifierList | None:
    """None if the file is prose. A line that cannot be read is a problem, and the other lines still count."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise PinciteError(f"Cannot read {path}: {error.strerror}.") from None
    text = content.decode("utf-16" if content.startswith(codecs.BOM_UTF16_LE) else "utf-8-sig", "replace")
    lines = [
        (number, line)
        for number, whole in enumerate(re.split(r"\r\n?|\n", text), 1)
        if re.search(r"[^\W_]", line := _BULLET.sub("", _COMMENT.sub("", whole).strip()))
    ]
    listing = {number for number, line in lines if _starts_with_identifier(line)}
    if listing and lines[0][0] not in listing and _is_title(lines[0][1]):
        del lines[0]
    others = [line for number, line in lines if number not in listing]
    listed_characters = sum(len(line) for number, line in lines if number in listing)
    if not text.strip() or len(others) > len(listing) or sum(map(len, others)) > listed_characters + _LONGEST_TITLE:
        return None
    result = IdentifierList([], [])
    for number, line in lines:
        entries, unread = _read_line(number, line) if number in listing else ([], [line])
        result.entries.extend(entries)
        if unread:
            shown = re.sub(r"//\S*@", "//", " ".join(unread))[:80]
            result.problems.append((number, f"{shown!r} is not an identifier or a SHA-256; fix it, or put # before it"))
    return result


def _first_match(patterns: list[tuple[Scheme, str]], text: str) -> Identifier | None:
    for scheme, pattern in patterns:
        if match := re.fullmatch(pattern, text, re.ASCII):
            value = re.sub(r"\.[a-z-]+/", "/", match[1]) if scheme == "arxiv" else match[1]
            return Identifier(scheme, _LETTERS_BEFORE.get(scheme, "") + value)
    return None


def _trimmed(text: str) -> str:
    """Without the quotes, brackets and punctuation of the sentence that it was copied from."""
    text = " ".join(re.sub("[\u200b\ufeff]", "", text).split()).lstrip(f" ([<{{{_QUOTES}")
    while text and (
        (last := text[-1]) in f" .,;:{_QUOTES}" or (last in _OPENING and text.count(last) > text.count(_OPENING[last]))
    ):
        text = text[:-1]
    return text


def _words(line: str) -> list[str]:
    """A DOI or URL may itself hold a comma or semicolon, so it ends at one only if something plainly new follows."""
    words: list[str] = []
    for run in _ARXIV_SUBJECT.sub("", _LOOSE_PREFIX.sub(r"\1:", line)).split():
        first, *rest = re.split("(?=[,;])", run)
        words.append(first)
        for piece in rest:
            before = parse_identifier(words[-1])
            is_new = _SHA256.fullmatch(_trimmed(piece[1:])) or (len(piece) > 7 and parse_identifier(piece[1:]))
            if before and before.scheme in ("doi", "url") and not is_new:
                words[-1] += piece
            else:
                words.append(piece[1:])
    return [word for word in words if re.search(r"[^\W_]", word)]


def _starts_with_identifier(line: str) -> bool:
    """A sentence may start with a number, so a bare one counts only if nothing but identifiers follows closely."""
    first, *rest = _words(line[:_LONGEST]) or [""]
    if first.isdigit() and len(first) < 7 and not all(parse_identifier(w) or _SHA256.fullmatch(w) for w in rest):
        return False
    return parse_identifier(first) is not None


def _is_title(line: str) -> bool:
    is_mistyped = re.match(r"(?:arxiv|doi|pmid|pmcid|ntrs):\s*\S|\S*\d{3}[./]|\S*://", line, re.I)
    return len(line) <= _LONGEST_TITLE and not is_mistyped


def _read_line(number: int, line: str) -> tuple[list[Listed], list[str]]:
    entries: list[Listed] = []
    unread: list[str] = []
    for word in _words(line):
        checksum, identifier = _SHA256.fullmatch(_trimmed(word)), parse_identifier(word)
        # Beside other words or kinds of identifier, a short number is a year or a page rather than a PMID.
        is_doubtful = re.fullmatch(r"\W*\d{1,6}\W*", word) and (
            unread or any(entry.identifier.scheme != "pmid" for entry in entries)
        )
        if checksum and entries and not entries[-1].sha256:
            entries[-1] = entries[-1]._replace(sha256=checksum[1].lower())
        elif identifier and not is_doubtful:
            entries.append(Listed(number, identifier))
        else:
            unread.append(word)
    return entries, unread
