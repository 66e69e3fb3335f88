"""How a build's time and memory grow with a document's length: `python benchmarks/long_pdf.py PDFS`.

The long PDF is the short one's 100 pages ten times over, so that the two are equally hard.
"""

import sys
import tempfile
from pathlib import Path

import pymupdf
from common import pincite


def main(pdfs: Path) -> None:
    pages = pymupdf.open()
    for path in sorted(pdfs.glob("*.pdf")):
        if pages.page_count < 100:
            pages.insert_pdf(pymupdf.open(path), to_page=99 - pages.page_count)
    with tempfile.TemporaryDirectory() as scratch:
        for copies in (1, 10):
            document, path = pymupdf.open(), Path(scratch) / f"{copies}.pdf"
            for _ in range(copies):
                document.insert_pdf(pages)
            document.save(path)
            built, again = (
                pincite("build", path, "--keyword-only", "--corpus", path.with_suffix("")) for _ in range(2)
            )
            size = path.stat().st_size / 1e6
            print(
                f"{document.page_count} pages, {size:.0f} MB: {built.seconds:.1f} s, peak {built.peak_mb:.0f} MB; "
                f"again with nothing new: {again.seconds:.1f} s"
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
