"""The recipe that most people would write: `python benchmarks/stock.py PDFS OUTPUT`.

It also leaves pymupdf4llm's text and CPU time in OUTPUT, so that one run serves as the peer for parsing too.
"""

import os
import sys
import time
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import bm25s
import lancedb
import pymupdf4llm
from sentence_transformers import SentenceTransformer

CHUNK_WORDS = 150


def main(pdfs: Path, output: Path) -> None:
    output.mkdir()
    chunks = []
    started = time.process_time()
    for path in sorted(pdfs.glob("*.pdf")):
        text = pymupdf4llm.to_markdown(str(path), use_ocr=False)
        (output / f"{path.stem}.txt").write_text(text, encoding="utf-8")
        words = text.split()
        chunks += [" ".join(words[start : start + CHUNK_WORDS]) for start in range(0, len(words), CHUNK_WORDS)]
    (output / "cpu-seconds").write_text(str(time.process_time() - started))

    vectors = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(chunks)
    keywords = bm25s.BM25()
    keywords.index(bm25s.tokenize(chunks))
    keywords.save(output / "bm25")
    lancedb.connect(output).create_table(
        "chunks", [{"text": text, "vector": vector} for text, vector in zip(chunks, vectors, strict=True)]
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
