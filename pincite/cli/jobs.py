"""Running a Dagster job for a command. Dagster is imported only then."""

from pincite.cli.output import note
from pincite.warehouse.folder import CorpusFolder


def materialise(job: str, folder: CorpusFolder, **options: object) -> None:
    from pincite.assets.launch import run_job
    from pincite.definitions import defs

    try:
        run_job(defs, job, folder, **options)
    except KeyboardInterrupt:
        note("Stopped. Finished work is kept, and the next run goes on from it.")
        raise
