"""How much of a paper survives being read from its PDF, judged by the publisher's JATS."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from pincite.digest import file_digest
from pincite.errors import PinciteError
from pincite.pipelines.context import Build
from pincite.pipelines.evaluate import jats
from pincite.pipelines.evaluate.bibliography import reference_figures
from pincite.pipelines.evaluate.results import Measured, Suite
from pincite.pipelines.evaluate.scratch import evaluate_on_files
from pincite.pipelines.evaluate.statistics import shares_by_paper
from pincite.query.corpus import Corpus
from pincite.schemas.evaluations import Evaluation
from pincite.schemas.formats import FORMATS
from pincite.text.fold import fold, squeezed

_ABOUT = "PDFs against their publishers' JATS. A sentence or row is intact if its words stand together and in order."

Twins = Mapping[str, Path]  # by the PDF's document id, its JATS


def evaluate_pairs(build: Build, name: str) -> list[Evaluation]:
    folder = build.folder.resolve(name)
    files = {(path.stem, FORMATS.get(path.suffix.lower())): path for path in sorted(folder.glob("*"))}
    pairs = [
        (path, files[stem, "jats"]) for (stem, kind), path in files.items() if kind == "pdf" and (stem, "jats") in files
    ]
    pairs = pairs[: build.settings.evaluation.limit]
    if not pairs:
        raise PinciteError(f"{folder} holds no NAME.pdf with a NAME.xml beside it.")
    twins = {file_digest(pdf): xml for pdf, xml in pairs}
    suite = Suite(f"pairs/{folder.name}", _ABOUT, partial(_measure, twins), [file_digest(xml) for _, xml in pairs])
    return evaluate_on_files(build, [suite], [pdf for pdf, _ in pairs], embed=False)


def own_pairs_suite(build: Build) -> Suite:
    """For the papers that the corpus itself holds in both forms."""

    def measure(corpus: Corpus) -> Measured:
        pairs = corpus.sql(
            """SELECT pdf.document_id AS pdf, xml.document_id AS xml
               FROM documents pdf JOIN documents xml USING (paper_id)
               WHERE pdf.format = 'pdf' AND pdf.role = 'main' AND xml.format = 'jats' AND xml.role = 'version'"""
        )
        twins = {pair["pdf"]: xml for pair in pairs if (xml := build.folder.blob(pair["xml"])).exists()}
        return Measured(shares_by_paper("parse", _count_intact(twins, corpus)))

    return Suite("fidelity", _ABOUT, measure)


def _measure(twins: Twins, corpus: Corpus) -> Measured:
    return Measured([*shares_by_paper("parse", _count_intact(twins, corpus)), *reference_figures(twins, corpus)])


def _count_intact(twins: Twins, corpus: Corpus) -> dict[str, list[tuple[int, int]]]:
    counts = defaultdict(list)
    for document_id, xml in twins.items():
        article = jats.read_jats(xml)
        spans = corpus.sql(f"SELECT kind, text FROM spans WHERE document_id = '{document_id}' ORDER BY ordinal")
        prose = _letters(" ".join(span["text"] for span in spans))
        rows = "\n".join(
            squeezed(line) for span in spans if span["kind"] == "table" for line in span["text"].split("\n")
        )
        for metric, marks in (
            ("sentences intact", [_letters(sentence) in prose for sentence in jats.sentences(article)]),
            ("table rows intact", [row in rows for row in map(squeezed, jats.table_rows(article)) if len(row) > 5]),
            (
                "titles right",
                [squeezed(jats.title(article)) in [squeezed(s["text"]) for s in spans if s["kind"] == "title"]],
            ),
        ):
            counts[metric].append((sum(marks), len(marks)))
    return counts


def _letters(text: str) -> str:
    """Citation numbers, punctuation and the marks of raised and lowered text do not count."""
    return " ".join(re.findall(r"[^\W\d_]+", re.sub(r"[_^{}]", "", fold(text))))
