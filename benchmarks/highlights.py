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


def characters(page: pymupdf.Page) -> list[tuple[pymupdf.Point, str]]:
    lines = (line for block in page.get_text("rawdict", flags=0)["blocks"] for line in block["lines"])
    boxes = ((pymupdf.Rect(one["bbox"]), one["c"]) for line in lines for span in line["spans"] for one in span["chars"])
    return [((box.tl + box.br) / 2 * page.rotation_matrix, character) for box, character in boxes]


def readings(document: pymupdf.Document, lines: list[dict]) -> list[str]:
    """In the order drawn, and from left to right in each box. A character under two boxes counts once."""
    pages, found = {number: characters(document[number - 1]) for number in {line["page"] for line in lines}}, {}
    for number, line in enumerate(lines):
        for place, (centre, character) in enumerate(pages[line["page"]]):
            if line["x0"] <= centre.x <= line["x1"] and line["y0"] <= centre.y <= line["y1"]:
                found.setdefault((line["page"], place), (number, centre.x, character))
    return ["".join(character for *_, character in order) for order in (found.values(), sorted(found.values()))]


def main(folder: str, sample: int = SAMPLE) -> None:
    with pincite.open(folder) as corpus:
        passages = corpus.passages([row["anchor"] for row in corpus.sql(f"{ANCHORS} LIMIT {int(sample)}")])
        right = 0
        for passage in passages:
            with pymupdf.open(corpus.folder.blob(passage["document_id"])) as document:
                found = readings(document, passage["lines"])
            if squeezed(passage["text"]) in map(squeezed, found):
                right += 1
            else:
                print(f"{passage['anchor']}\n  quote: {passage['text']!r}\n  boxes: {found[0]!r}")
    print(f"{right} of {len(passages)} anchors have exactly their quote in their boxes")


if __name__ == "__main__":
    main(*sys.argv[1:])
