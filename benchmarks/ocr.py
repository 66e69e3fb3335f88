"""OCR beside RapidOCR's stock settings, on rasterised pages: `python benchmarks/ocr.py PDFS [PAGES]`.

One page is drawn at random from each PDF, at 200 dpi. Both sides use one thread and are warmed up first.
Recall is the share of the visible words of the page's own text layer that OCR finds.
"""

import random
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import pymupdf

from pincite.pipelines.parse.options import ReadOptions
from pincite.pipelines.parse.pdf.ocr import recognise_page
from pincite.pipelines.parse.pdf.survey import survey_page
from pincite.text.fold import fold, folded_words


def count_words(texts: list[str]) -> Counter[str]:
    """A raised or lowered character is part of its word, as it is in a text layer."""
    return Counter(folded_words(re.sub(r"[\^_{}]", "", fold(" ".join(texts)))))


def main(pdfs: Path, pages: int) -> None:
    from rapidocr import RapidOCR

    stock = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1, "Global.log_level": "error"})
    readers = {
        "pincite": lambda image: [word["text"] for word in recognise_page(image, "image", 1, ReadOptions())["words"]],
        "stock": lambda image: stock(image).txts or [],
    }
    chance, seconds, found, total = random.Random(0), Counter(), Counter(), 0
    with tempfile.TemporaryDirectory() as scratch:
        image = Path(scratch) / "page.png"
        for index, path in enumerate(chance.sample(sorted(pdfs.glob("*.pdf")), pages)):
            document = pymupdf.open(path)
            page = document[chance.randrange(document.page_count)]
            page.get_pixmap(dpi=200).save(image)
            shown = survey_page(page, None, ocr_figures=False).lines
            truth = count_words([line.text for line in shown])
            total += truth.total()
            for name, read in readers.items():
                if not index:
                    read(image)
                started = time.process_time()
                words = count_words(read(image))
                seconds[name] += time.process_time() - started
                found[name] += (truth & words).total()
                print(
                    f"{path.stem} page {page.number + 1}, {name}: {(truth & words).total()} of {truth.total()}",
                    file=sys.stderr,
                )
    for name in readers:
        print(f"{name}: recall {found[name] / total:.4f} of {total} words, {seconds[name] / pages:.1f} CPU s a page")
    print(f"{seconds['stock'] / seconds['pincite']:.2f} times as fast")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 12)
