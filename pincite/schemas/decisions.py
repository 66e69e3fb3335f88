"""What users decide about their papers: reviews of held documents, and corrections to metadata."""

from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Verdict = Literal["release", "drop"]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Review(_Strict):
    verdict: Verdict
    fingerprints: list[str]
    origin: str  # for people; the fingerprints are what counts
    decided: date


class Reviews(_Strict):
    format: Literal[1] = 1
    review: list[Review] = []


class Correction(_Strict):
    """It applies to a document with one of these hashes, or with the same text as one of them had."""

    documents: list[str]
    texts: list[str]
    title: str | None = None
    authors: list[str] | None = None
    year: int | None = Field(None, ge=0, le=9999)
    doi: str | None = None
    arxiv_id: str | None = None
    pmid: str | None = None


class Corrections(_Strict):
    format: Literal[1] = 1
    correction: list[Correction] = []
