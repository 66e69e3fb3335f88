"""Reading BibTeX and BibLaTeX."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import parse_single_name_into_parts, split_multiple_persons_names
from bibtexparser.model import Block, Entry, ImplicitComment, ParsingFailedBlock, String

from pincite.files import read_text
from pincite.sources.libraries.entries import Draft, Problem
from pincite.sources.libraries.fields import split_keywords
from pincite.sources.libraries.latex import decode_latex

# What these would log is reported as problems.
logging.getLogger("bibtexparser").setLevel(logging.ERROR)
logging.getLogger("pylatexenc").setLevel(logging.ERROR)

_COMMENTED_OUT = re.compile(r"^[ \t]*%[% \t]*(?:@|[\w-]+[ \t]*=|\}[ \t]*$).*", re.MULTILINE)
_FIELD_LINE = re.compile(r'^\s*[\w-]+\s*=\s*[{"]', re.MULTILINE)
# Zotero, JabRef and Mendeley write "description:path:type", in which a drive's colon is not always escaped.
_DESCRIBED_FILE = re.compile(r"(?!/|file:)(?:\\.|[^:\\])*:((?:[A-Za-z]:(?=[\\/]))?(?:\\.|[^:\\])+):.*")
_BROKEN = "this entry is not valid BibTeX; look for a brace or quote without its pair, or a missing comma"


def read_drafts(path: Path) -> Iterator[Draft | Problem]:
    strings: dict[str, str] = {}
    first_places: dict[str, str] = {}
    blocks = parse_string(_COMMENTED_OUT.sub("", read_text(path)), parse_stack=[]).blocks
    for previous, parsed in zip([None, *blocks], blocks, strict=False):
        if isinstance(previous, ParsingFailedBlock) and isinstance(parsed, ImplicitComment):
            continue  # the rest of an entry that was just reported
        place = f"line {(parsed.start_line or 0) + 1}"
        try:
            block = _recovered(parsed)
            if isinstance(block, String):
                strings[block.key.lower()] = _value(block.value, strings)
            elif isinstance(block, Entry):
                if block.key in first_places:
                    raise ValueError(f"the key {block.key} is also on {first_places[block.key]}; rename one of them")
                yield _draft(place, block.key, _fields(block, strings))
                if block.key:
                    first_places[block.key] = place
        except ValueError as error:
            yield Problem(place, str(error))


def _recovered(block: Block) -> Block:
    """A block that failed only for repeating a key or a field is still whole."""
    if isinstance(block, ParsingFailedBlock):
        if block.ignore_error_block is None:
            raise ValueError(_BROKEN)
        return _recovered(block.ignore_error_block)
    if isinstance(block, ImplicitComment) and _FIELD_LINE.search(block.comment):
        raise ValueError("these fields are outside any entry; look for a missing @ or one closing brace too many")
    return block


def _fields(entry: Entry, strings: dict[str, str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    for field in entry.fields:
        name, value = field.key.rpartition("\n")[2].strip().lower(), _value(field.value, strings)
        if name == "keywords" and name in fields:
            fields[name] += f"\n{value}"
        fields.setdefault(name, value)
    return fields


def _value(source: str, strings: dict[str, str]) -> str:
    """Join the pieces of `"In " # acl # { 2020}`. The parser leaves that undone, and overlooks a missing comma."""
    pieces, start, depth, quoted = [], 0, 0, False
    for mark in re.finditer(r'(?<!\\)[{}"#=%]', source):
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
        quoted ^= mark[0] == '"' and not depth
        if depth or quoted:
            continue
        if mark[0] == "=":
            raise ValueError(_BROKEN)
        if mark[0] == "%":
            source = source[: mark.start()]
            break
        if mark[0] == "#":
            pieces.append(source[start : mark.start()].strip())
            start = mark.end()
    pieces.append(source[start:].strip())
    return "".join(
        piece[1:-1] if piece.startswith(("{", '"')) else strings.get(piece.lower(), piece) for piece in pieces
    )


def _draft(place: str, key: str, fields: dict[str, str]) -> Draft:
    def first(*names: str) -> str:
        return next((fields[name] for name in names if fields.get(name)), "")

    def verbatim(*names: str) -> str:
        """Some programs escape a DOI or a URL. Decoding the others would turn their `--` into a dash."""
        return decode_latex(first(*names)) if "\\" in first(*names) else re.sub("[{}]", "", first(*names))

    eprints = {verbatim("eprinttype", "archiveprefix").lower() or "arxiv": verbatim("eprint")}
    names = split_multiple_persons_names(first("author", "editor"))
    return Draft(
        place,
        citekey=key,
        title=decode_latex(": ".join(filter(None, [first("title"), first("subtitle")]))),
        authors=[_name(name) for name in names if name != "others"],
        date=first("year", "date"),
        doi=verbatim("doi"),
        arxiv_id=verbatim("arxivid", "arxiv") or eprints.get("arxiv", ""),
        pmid=verbatim("pmid") or eprints.get("pubmed", ""),
        pmcid=verbatim("pmcid") or eprints.get("pmcid", ""),
        whereabouts=[verbatim(name) for name in ("url", "howpublished", "journal", "journaltitle", "number")],
        extra=re.sub(r"[{}\\]", "", first("note")),
        tags=split_keywords(decode_latex(re.sub(r"\n[ \t]+", " ", first("keywords", "keyword")))),
        attachments=[*_paths(first("file", "pdf")), first("local-url")],
    )


def _name(name: str) -> str:
    parts = parse_single_name_into_parts(name, strict=False)
    return decode_latex(" ".join([*parts.first, *parts.von, *parts.last, *parts.jr]))


def _paths(field: str) -> Iterator[str]:
    # Mendeley writes paths in LaTeX, and leaves out their first slash.
    field = re.sub(r"\{\\(?:[^{}]|\{[^{}]*\})*\}", lambda group: decode_latex(group[0]), field)
    field = re.sub(r"(^|;):(?=(?:home|Users)/)", r"\1:/", field.replace(r"$\backslash$", "\\"))
    for part in re.split(r"(?<!\\);", field):
        described = _DESCRIBED_FILE.fullmatch(part.strip())
        yield re.sub(r"\\([\\:;$])", r"\1", described[1] if described else part)
