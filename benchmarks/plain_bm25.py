"""nDCG@10 of bm25s alone on a BEIR set, to check the harness: `python benchmarks/plain_bm25.py FOLDER`."""

import sys
from pathlib import Path

import bm25s
import ir_measures
from bare import tokenize
from common import read_jsonl

from pincite.pipelines.evaluate.beir import read_questions


def main(folder: Path) -> None:
    papers, questions = read_jsonl(folder / "corpus.jsonl"), read_questions(folder, "test")
    index = bm25s.BM25()
    index.index(tokenize([f"{paper['title']} {paper['text']}" for paper in papers]), show_progress=False)
    found = index.retrieve(tokenize([question.text for question in questions]), k=10, show_progress=False)
    run = {
        question.id: {papers[row]["_id"]: float(score) for row, score in zip(rows, scores, strict=True)}
        for question, rows, scores in zip(questions, *found, strict=True)
    }
    print(ir_measures.calc_aggregate([ir_measures.nDCG @ 10], {one.id: one.expected for one in questions}, run))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
