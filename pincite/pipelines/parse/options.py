"""What a worker needs to know, besides the file, to read a document."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    max_pages: int = 5000
    ocr_figures: bool = False
    engine: str = "pincite"
    passwords: tuple[str, ...] = field(default=(), repr=False)
