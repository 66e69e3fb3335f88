"""Key claims against NLPContributionGraph, on the papers that the classifier never saw."""

from functools import partial

from pincite.pipelines.context import Build
from pincite.pipelines.evaluate.ncg_data import LabelledPaper, read_ncg
from pincite.pipelines.evaluate.results import Measured, Suite
from pincite.pipelines.evaluate.scratch import evaluate_on_records
from pincite.pipelines.evaluate.statistics import precision_and_recall
from pincite.query.corpus import Corpus
from pincite.schemas.evaluations import Evaluation
from pincite.schemas.records import KEY_CLAIM


def evaluate_ncg(build: Build, name: str) -> list[Evaluation]:
    papers = [paper for paper in read_ncg(build.folder.resolve(name)) if paper.is_left_out]
    papers = papers[: build.settings.evaluation.limit]
    suite = Suite(
        "claims/ncg",
        "A line of a paper is found if it holds a key claim, and right if its annotators marked it as a contribution.",
        partial(_measure, papers),
        [(paper.name, sorted(paper.key_lines)) for paper in papers],
    )
    # Each line is a paragraph, and none is empty, so a span's ordinal is its line.
    records = (
        {"_id": paper.name, "text": "\n\n".join(line.strip() or "." for line in paper.lines)} for paper in papers
    )
    return evaluate_on_records(build, [suite], records, embed=False)


def _measure(papers: list[LabelledPaper], corpus: Corpus) -> Measured:
    rows = corpus.sql(
        f"""SELECT citekey, list(ordinal) AS lines FROM claims JOIN spans USING (span_id)
            JOIN documents USING (document_id) JOIN papers USING (paper_id) WHERE score >= {KEY_CLAIM} GROUP BY 1"""
    )
    found = {row["citekey"]: set(row["lines"]) for row in rows}
    counts = [
        (len(lines & paper.key_lines), len(lines), len(paper.key_lines))
        for paper in papers
        for lines in [found.get(paper.name, set())]
    ]
    return Measured(precision_and_recall("claims", "key claims", counts))
