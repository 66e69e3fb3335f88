"""The evaluation assets. Their figures are numeric metadata, which the UI plots over time."""

from collections.abc import Callable

import dagster as dg

from pincite.pipelines.context import Build
from pincite.pipelines.evaluate.report import write_report
from pincite.pipelines.evaluate.stages import evaluate_corpus, evaluate_public
from pincite.schemas.evaluations import Evaluation


def evaluation_asset(
    name: str, stage: Callable[[Build], list[Evaluation]], after: list[str], description: str, group: str
) -> dg.AssetsDefinition:
    @dg.asset(name=name, deps=after, description=description, group_name=group)
    def materialise(build: dg.ResourceParam[Build]) -> dg.MaterializeResult[None]:
        evaluations = stage(build)
        figures = {
            f"{evaluation.suite}: {figure.metric} ({figure.arm})": figure.value
            for evaluation in evaluations
            for figure in evaluation.figures
        }
        stamps = {evaluation.suite: evaluation.stamp.model_dump() for evaluation in evaluations}
        return dg.MaterializeResult(metadata={**figures, "stamps": stamps})

    return materialise


@dg.asset(deps=["corpus_evaluation", "public_evaluation"], group_name="evaluation")
def evaluation_report(build: dg.ResourceParam[Build]) -> dg.MaterializeResult[None]:
    """One HTML file with every current result."""
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(write_report(build.folder))})


EVALUATION_ASSETS = [
    evaluation_asset(
        "corpus_evaluation", evaluate_corpus, ["publish"], "Every suite on the published corpus.", "evaluation"
    ),
    evaluation_asset("public_evaluation", evaluate_public, [], "The public sets that the settings name.", "evaluation"),
    evaluation_report,
]
