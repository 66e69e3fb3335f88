"""What the sources ask for, before anything is copied or downloaded."""

from pydantic import BaseModel

from pincite.schemas.downloads import LockedFile
from pincite.schemas.works import Work


class Item(BaseModel):
    source: str
    origin: str  # a path, an identifier, or a place in a library
    tags: list[str] = []
    # From the user's library:
    stated: Work | None = None
    citekey: str | None = None
    group: str | None = None  # the same for all the files of one entry


class SourceFile(Item):
    format: str


class Wanted(Item):
    """A paper with no file on this machine."""

    identifier: str | None = None  # in full: a URL keeps its credentials here, and nowhere else
    sha256: str | None = None
    locked: LockedFile | None = None  # from someone's lock file
    absent: list[str] = []  # its attachments that were not found


class Fault(Item):
    problem: str


class Listing(BaseModel):
    files: list[SourceFile] = []
    wanted: list[Wanted] = []
    faults: list[Fault] = []
    skipped: dict[str, int] = {}
