"""The evaluations that `pincite eval` runs on request. Those of every build are in publish/gate.py."""

from pincite.pipelines.context import Build
from pincite.pipelines.evaluate.beir import evaluate_beir
from pincite.pipelines.evaluate.fidelity import evaluate_pairs, own_pairs_suite
from pincite.pipelines.evaluate.guards import GUARDS
from pincite.pipelines.evaluate.ncg import evaluate_ncg
from pincite.pipelines.evaluate.qasper import evaluate_qasper
from pincite.pipelines.evaluate.questions import answer_suites, questions_suite
from pincite.pipelines.evaluate.results import evaluate
from pincite.pipelines.evaluate.unlabelled import ANCHORS, COVERAGE, KNOWN_ITEMS
from pincite.schemas.evaluations import Evaluation
from pincite.warehouse import snapshots


def evaluate_corpus(build: Build) -> list[Evaluation]:
    if not (snapshot := snapshots.current(build.folder)):
        return []
    suites = [
        COVERAGE,
        ANCHORS,
        KNOWN_ITEMS,
        GUARDS,
        own_pairs_suite(build),
        questions_suite(build),
        *answer_suites(build),
    ]
    return [evaluate(build, snapshot, suite) for suite in suites if suite]


def evaluate_public(build: Build) -> list[Evaluation]:
    settings = build.settings.evaluation
    wanted = [
        (evaluate_beir, settings.beir),
        (evaluate_qasper, settings.qasper),
        (evaluate_pairs, settings.pairs),
        (evaluate_ncg, settings.ncg),
    ]
    return [evaluation for run, names in wanted for name in names for evaluation in run(build, name)]
