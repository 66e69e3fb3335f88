"""What a library holds, whichever program it came from."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pincite.schemas.works import Identifier, Work


class LibraryEntry(NamedTuple):
    place: str  # for people, such as "line 12" or "item ABCD1234"
    citekey: str | None
    work: Work
    identifier: Identifier | None  # the best one by which to fetch it
    files: list[Path]
    absent: list[str]  # attachments that are named but not found, as written


class Library(NamedTuple):
    entries: list[LibraryEntry]
    problems: list[tuple[str, str]]  # a place, with what is wrong there and what to do


class Problem(NamedTuple):
    place: str
    message: str


class Draft(NamedTuple):
    """An entry as each format's reader gives it: the fields are picked out, but not yet cleaned or checked."""

    place: str
    citekey: str = ""
    title: str = ""
    authors: Sequence[str] = ()  # each as "Given Family"
    date: str = ""
    doi: str = ""
    arxiv_id: str = ""
    pmid: str = ""
    pmcid: str = ""
    whereabouts: Sequence[str] = ()  # URLs and journal names, which may hold an identifier
    extra: str = ""  # may be private, so only lines such as "PMID: 123" are read
    tags: Sequence[str] = ()
    attachments: Sequence[str] = ()
    retracted: bool | None = None
