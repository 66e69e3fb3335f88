"""What a snapshot says about itself."""

from pydantic import BaseModel

FORMAT = 1


class EncoderRecord(BaseModel, frozen=True):
    """Everything that decides which vector a text gets."""

    model: str
    revision: str  # a hash of the weights, so that a model replaced under the same name is noticed
    dimensions: int
    window: int
    query_prefix: str
    document_prefix: str


class RerankerRecord(BaseModel, frozen=True):
    model: str
    revision: str
    window: int


class Manifest(BaseModel, frozen=True):
    format: int = FORMAT
    snapshot: str
    created: str
    versions: dict[str, str]
    encoder: EncoderRecord
    counts: dict[str, int]
    skipped: dict[str, int]  # files in source folders that pincite does not read, by their ending
    checksums: dict[str, str]
