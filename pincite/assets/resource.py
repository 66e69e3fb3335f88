"""The resource that gives a run its corpus, and holds the build lock while the run lasts."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from pincite.files import write_text
from pincite.pipelines.context import Build
from pincite.pipelines.publish.release import publish_so_far
from pincite.schemas.settings import EvaluationSettings
from pincite.warehouse.cleanup import delete_scratch
from pincite.warehouse.folder import CorpusFolder
from pincite.warehouse.lock import build_lock


@dg.resource(
    description="The corpus being built.",
    config_schema={
        "corpus": dg.Field(str, default_value="", description="Empty: $PINCITE_CORPUS, or ./corpus."),
        "retry_failed": dg.Field(bool, default_value=False, description="Try failed documents again."),
        "publish_anyway": dg.Field(bool, default_value=False, description="Override the checks and the gate."),
        "accept_changes": dg.Field(bool, default_value=False, description="Take downloads that differ from the lock."),
        "evaluation": dg.Field(dict, default_value={}, description="Overrides `[evaluation]` settings."),
    },
)
def corpus_build(context: dg.InitResourceContext) -> Iterator[Build]:
    config = context.resource_config
    folder = CorpusFolder.locate(config["corpus"])
    with build_lock(folder):
        delete_scratch(folder)
        with _marked_as_running(context, folder):
            settings = folder.settings()
            evaluation = EvaluationSettings(**settings.evaluation.model_dump() | config["evaluation"])
            settings = settings.model_copy(update={"evaluation": evaluation})
            options = {name: config[name] for name in ("retry_failed", "publish_anyway", "accept_changes")}
            yield Build(folder, settings, publish_so_far=publish_so_far, **options)


@contextmanager
def _marked_as_running(context: dg.InitResourceContext, folder: CorpusFolder) -> Iterator[None]:
    """A killed run would show as started for ever. It leaves its mark, and the next run closes it."""
    mark = folder.state / "running"
    if context.instance and mark.exists():
        killed = context.instance.get_run_by_id(mark.read_text())
        if killed and not killed.is_finished:
            context.instance.report_run_failed(killed, "Its process was killed. Finished work was kept.")
    write_text(mark, context.run.run_id if context.run else "")
    try:
        yield
    finally:
        mark.unlink()
