"""Reading one document of any format. This runs in a worker."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from pincite.errors import DocumentError
from pincite.pipelines.parse.markup.reader import read_markup
from pincite.pipelines.parse.options import ReadOptions
from pincite.schemas.formats import PAGED
from pincite.schemas.records import Parsed, Recognised, Region


def parse_document(
    path: Path,
    file_format: str,
    options: ReadOptions,
    ocr: Mapping[int, Recognised] | None = None,
    transcriptions: Sequence[tuple[Region, str]] = (),
) -> Parsed:
    if not path.stat().st_size:
        raise DocumentError("the file is empty; download or save it again")
    if file_format not in PAGED:
        return read_markup(path.read_bytes(), file_format).finished()

    from pincite.pipelines.parse.pdf.reader import read_pdf

    reading = read_pdf(path, file_format, options, ocr or {})
    for region, text in transcriptions:
        reading.add_transcription(region, text)
    return reading.finished()
