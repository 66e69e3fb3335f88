"""What a reference manager or a scholarly service says of a work."""

from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

Scheme = Literal["arxiv", "doi", "pmid", "pmcid", "ntrs", "openalex", "url"]
Service = Literal["arxiv", "openalex", "europepmc", "ntrs"]  # those that take a standing query


class Identifier(NamedTuple):
    scheme: Scheme
    value: str  # an arXiv id keeps its version

    def __str__(self) -> str:
        return self.value if self.scheme == "url" else f"{self.scheme}:{self.value}"


class Work(BaseModel, frozen=True):
    """Plain text throughout. What is unknown is None."""

    title: str | None = None
    authors: list[str] | None = None  # each as "Given Family"
    year: int | None = Field(None, ge=0, le=9999)
    doi: str | None = None  # in lower case, without a URL prefix
    arxiv_id: str | None = None  # without its version
    pmid: str | None = None
    tags: list[str] = []
    retracted: bool | None = None
    cited_dois: list[str] = []
