"""What the benchmarks share: running a command under measurement, and reading documents as a build does."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from pincite.pipelines.parse.document import parse_document
from pincite.pipelines.parse.options import ReadOptions
from pincite.pipelines.parse.pdf.ocr import recognise_page
from pincite.schemas.records import Parsed


class Cost(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest single process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.peak_mb:,.0f} MB"


def measure(*command: object) -> Cost:
    started = time.perf_counter()
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak, family, ticks = 0, [process], 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = family if (ticks := ticks + 1) % 10 else [process, *process.children(recursive=True)]
            peak = max(peak, *(member.memory_info().rss for member in family))
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"failed: {command}")
    return Cost(time.perf_counter() - started, peak / 1e6)


def pincite(*arguments: object) -> Cost:
    return measure(sys.executable, "-m", "pincite", *arguments)


def read_fully(path: Path) -> Parsed:
    """Parse a PDF in this process, with whatever OCR it asks for."""
    parsed = parse_document(path, "pdf", ReadOptions())
    ocr = {page: recognise_page(path, "pdf", page, ReadOptions()) for page in parsed["wants_ocr"]}
    return parse_document(path, "pdf", ReadOptions(), ocr) if ocr else parsed


def as_text(parsed: Parsed) -> str:
    return "\n\n".join(span["text"] for span in parsed["spans"])


def read_jsonl(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
