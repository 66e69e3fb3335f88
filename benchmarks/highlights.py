"""Are the words inside an anchor's boxes its quote? `python benchmarks/highlights.py CORPUS`

200 anchors are drawn evenly from passages, claims and citing sentences. The characters under their boxes are read
again from the PDF with PyMuPDF alone, and must be the quote's letters and digits, in order, with no others.
Pages that were read by OCR have no characters to compare with.
"""

import sys

import pymupdf

import pincite
from pincite.text.fold import squeezed

SAMPLE = 200
ANCHORS = """
SELECT anchor FROM (
    SELECT span_id, char_start, char_end, 1 AS pool FROM chunks
    UNION SELECT span_id, char_start, char_end, 2 FROM claims
    UNION SELECT span_id, char_start, char_end, 3 FROM mentions
) JOIN spans USING (span_id) JOIN documents USING (document_id) JOIN pages USING (document_id, page),
  (SELECT format('{}:{}-{}', span_id, char_start, char_end) AS anchor)
WHERE format = 'pdf' AND method IN ('text', 'layout', 'ocr-layer')
ORDER BY row_number() OVER (PARTITION BY pool ORDER BY md5(anchor)), pool
"""


def text_within(page: pymupdf.Page, box: pymupdf.Rect) -> str:
    box = box * page.derotation_matrix
    blocks = page.get_text("rawdict", flags=0, clip=box + (-30, -30, 30, 30))["blocks"]  # noqa: RUF005
    characters = (one for block in blocks for line in block["lines"] for span in line["spans"] for one in span["chars"])
    return "".join(one["c"] for one in characters for at in [pymupdf.Rect(one["bbox"])] if (at.tl + at.br) / 2 in box)


def main(folder: str, sample: int = SAMPLE) -> None:
    with pincite.open(folder) as corpus:
        passages = corpus.passages([row["anchor"] for row in corpus.sql(f"{ANCHORS} LIMIT {int(sample)}")])
        right = 0
        for passage in passages:
            with pymupdf.open(corpus.folder.blob(passage["document_id"])) as document:
                found = " ".join(
                    text_within(
                        document[line["page"] - 1], pymupdf.Rect(line["x0"], line["y0"], line["x1"], line["y1"])
                    )
                    for line in passage["lines"]
                )
            if squeezed(found) == squeezed(passage["text"]):
                right += 1
            else:
                print(f"{passage['anchor']}\n  quote: {passage['text']!r}\n  boxes: {found!r}")
    print(f"{right} of {len(passages)} anchors have exactly their quote in their boxes")


if __name__ == "__main__":
    main(*sys.argv[1:])
