"""Opening a PDF or an image, or saying why it cannot be opened."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import pymupdf

from pincite.errors import DocumentError
from pincite.pipelines.parse.pdf.survey import Survey, survey_page

_SNIFFED_BYTES = 1024


@dataclass
class OpenDocument:
    shown: pymupdf.Document
    all_layers: pymupdf.Document | None

    def survey(self, number: int, *, ocr_figures: bool) -> Survey:
        page = self.shown[number - 1]
        # A sticky note's icon covers a word or two, which should not leave the paper for that.
        for xref, kind, _ in page.annot_xrefs():
            if kind == pymupdf.PDF_ANNOT_TEXT:
                page.load_annot(xref).set_flags(pymupdf.PDF_ANNOT_IS_HIDDEN)
        return survey_page(page, self.all_layers[number - 1] if self.all_layers else None, ocr_figures=ocr_figures)


def open_document(path: Path, file_format: str, passwords: Sequence[str]) -> OpenDocument:
    cv2.setNumThreads(1)
    pymupdf.TOOLS.set_icc(False)  # colour management is slow, and changes no contrast
    if file_format == "image":
        return OpenDocument(_image_as_pdf(path), None)
    shown = _open_pdf(path, passwords)
    if shown.xref_get_key(shown.pdf_catalog(), "OCProperties")[0] == "null":
        return OpenDocument(shown, None)
    all_layers = _open_pdf(path, passwords)
    all_layers.xref_set_key(all_layers.pdf_catalog(), "OCProperties", "null")
    return OpenDocument(shown, pymupdf.open("pdf", all_layers.tobytes()))  # layers are read on opening


def _open_pdf(path: Path, passwords: Sequence[str]) -> pymupdf.Document:
    with path.open("rb") as file:
        head = file.read(_SNIFFED_BYTES)
        file.seek(max(0, path.stat().st_size - 64 * _SNIFFED_BYTES))
        tail = file.read()
    if b"%PDF-" not in head:
        if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
            raise DocumentError("it is a web page (HTML) saved as .pdf, not a PDF; download the paper again")
        raise DocumentError("it is not a PDF, whatever its name says; download it again, or correct its ending")
    try:
        document = pymupdf.open(path, filetype="pdf")
    except pymupdf.FileDataError:
        raise DocumentError("the PDF is truncated or damaged; download it again") from None
    # A PDF cut short can be repaired into one with fewer or emptier pages, which nobody would notice.
    if document.is_repaired and b"%%EOF" not in tail[-_SNIFFED_BYTES:] and b"startxref" not in tail[-_SNIFFED_BYTES:]:
        raise DocumentError("the PDF is truncated, as by an interrupted download; download it again")
    if document.needs_pass and not any(map(document.authenticate, passwords)):
        raise DocumentError("it is encrypted; give its password with `pincite build --password`")
    if not document.page_count:
        raise DocumentError("the PDF is damaged and has no pages; download it again")
    return document


def _image_as_pdf(path: Path) -> pymupdf.Document:
    try:
        with pymupdf.open(path, filetype="png") as image:  # any image type selects the reader for all of them
            return pymupdf.open("pdf", image.convert_to_pdf())
    except (pymupdf.FileDataError, pymupdf.mupdf.FzErrorBase):
        raise DocumentError("the image is damaged, or not a PNG, JPEG or TIFF; save it again") from None
