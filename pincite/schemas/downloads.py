"""What is stored about downloads and look-ups."""

from typing import Literal

from pydantic import BaseModel, Field

from pincite.schemas.works import Work


class LockedFile(BaseModel):
    url: str
    sha256: str = Field(pattern=r"^[0-9a-f]{64}$")
    size: int
    format: Literal["pdf", "image", "docx", "html", "jats", "latex", "markdown", "text"]
    licence: str | None = None
    retrieved: str
    work: Work = Work()
    citekey: str | None = None
    tags: list[str] = []


class Lock(BaseModel):
    """pincite.lock. Both parts are keyed by what the user asked for."""

    format: Literal[1] = 1
    files: dict[str, LockedFile] = {}
    queries: dict[str, list[str]] = {}  # every identifier that each standing query has ever brought


class Miss(BaseModel):
    reason: str
    work: Work = Work()
    tries: int = 0  # that ended in a settled answer
    retry_at: float = 0


class Misses(BaseModel):
    format: Literal[1] = 1
    by_identifier: dict[str, Miss] = {}


class Lookup(BaseModel):
    checked: float
    work: Work | None = None
    candidates: list[Work] = []


class Lookups(BaseModel):
    format: Literal[1] = 1
    by_key: dict[str, Lookup] = {}  # an identifier, or a hash of a title with its authors and year


class Changes(BaseModel):
    """What the latest build did. Each list holds origins, but `retracted` holds citekeys."""

    format: Literal[1] = 1
    added: list[str] = []
    changed: list[str] = []
    removed: list[str] = []
    held: list[str] = []
    retracted: list[str] = []
