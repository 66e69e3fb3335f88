"""Measuring the candidate, and deciding whether it may replace the current snapshot."""

from contextlib import suppress

import duckdb

from pincite.errors import PinciteError
from pincite.pipelines.context import Build
from pincite.pipelines.evaluate.questions import expected_papers, questions_suite, read_questions
from pincite.pipelines.evaluate.results import evaluate
from pincite.pipelines.evaluate.statistics import difference
from pincite.pipelines.evaluate.unlabelled import COVERAGE
from pincite.pipelines.plan import make_plan
from pincite.pipelines.publish.checks import CHECKS, NEVER_OVERRIDDEN, check_candidate, failed_checks
from pincite.pipelines.publish.withdrawals import withdrawn_documents
from pincite.query.corpus import Corpus
from pincite.schemas.evaluations import Evaluation
from pincite.warehouse import snapshots
from pincite.warehouse.snapshots import Snapshot

_METRIC = "nDCG@10"
_OVERRIDE = "To publish it all the same, run: pincite build --publish-anyway"


def evaluate_candidate(build: Build) -> list[Evaluation]:
    candidate = make_plan(build).snapshot
    if any(check_candidate(build).values()):
        return []
    evaluations = [evaluate(build, candidate, COVERAGE)]
    # A fault in the questions is for the publish step to report, after it has applied removals.
    with suppress(PinciteError):
        if suite := questions_suite(build):
            evaluations.append(evaluate(build, candidate, suite))
    return evaluations


def baseline(build: Build) -> Snapshot | None:
    """The snapshot that a candidate must not be worse than. There is none without questions."""
    current = snapshots.current(build.folder)
    return current if build.settings.evaluation.questions and current and current.complete_file.exists() else None


def objection(build: Build, candidate: Snapshot) -> str | None:
    """Why the candidate may not be published, and what to do about it."""
    failed = failed_checks(candidate)
    can_be_overridden = NEVER_OVERRIDDEN not in failed
    if build.publish_anyway and can_be_overridden:
        return None
    if failed:
        return "\n".join(
            [
                "it has not passed these checks:",
                *(f"  {name}: {CHECKS[name][0]}" for name in failed),
                "Run `pincite build`; if that fails too, delete the corpus's cache folder and build again.",
                _OVERRIDE if can_be_overridden else f"Nothing overrides {NEVER_OVERRIDDEN}.",
            ]
        )
    return (problem := quality_objection(build, candidate)) and f"{problem}\n{_OVERRIDE}"


def quality_objection(build: Build, candidate: Snapshot) -> str | None:
    current = baseline(build)
    if not current or current == candidate or failed_checks(candidate) or not _opens(current):
        return None
    try:
        suite = questions_suite(build)
        assert suite, "there is no baseline without questions"
        before, after = (evaluate(build, snapshot, suite).scores for snapshot in (current, candidate))
    except PinciteError as error:
        return f"your questions could not be put to it: {error}"
    # Like is compared with like: a build without vectors is judged by its keywords.
    counts = [snapshot.manifest().counts for snapshot in (current, candidate)]
    has_vectors = all(0 < count["vectors"] == count["chunks"] for count in counts)
    arm = ("reranked" if build.settings.search.rerank else "fused") if has_vectors else "keyword"
    excused = _about_withdrawn_papers(build, current)
    old = {line: score for line, score in before.get(arm, {}).get(_METRIC, {}).items() if line not in excused}
    new = {line: after.get(arm, {}).get(_METRIC, {}).get(line, 0.0) for line in old}
    if not old or (change := difference(arm, _METRIC, new, old)).ci_high >= 0:
        return None
    worst = sorted((line for line in old if new[line] < old[line]), key=lambda line: new[line] - old[line])[:10]
    return (
        f"it is worse on your {change.n} questions: {arm} {_METRIC} changes by {change.value:.3f} (95% interval "
        f"{change.ci_low:.3f} to {change.ci_high:.3f}), most on lines {', '.join(worst)} of "
        f"{build.settings.evaluation.questions}."
    )


def _about_withdrawn_papers(build: Build, current: Snapshot) -> set[str]:
    withdrawn = {row["paper_id"] for row in withdrawn_documents(build, current)}
    questions = read_questions(build.folder.resolve(str(build.settings.evaluation.questions)))
    with Corpus(build.folder, build.settings, current) as corpus:
        return {str(asked.line) for asked in questions if withdrawn.intersection(expected_papers(corpus, asked)[0])}


def _opens(snapshot: Snapshot) -> bool:
    """A damaged snapshot must not stand in the way of the build that repairs it."""
    try:
        snapshot.connect().close()
    except duckdb.Error:
        return False
    return True
