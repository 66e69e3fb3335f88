"""Running a job in this process, recorded in the corpus's own Dagster instance."""

import dagster as dg

from pincite.errors import PinciteError
from pincite.warehouse.folder import CorpusFolder

# Capturing output would take the terminal away from the progress bars.
_UNCAPTURED = {
    "compute_logs": {"module": "dagster._core.storage.noop_compute_log_manager", "class": "NoOpComputeLogManager"}
}


def run_job(defs: dg.Definitions, job: str, folder: CorpusFolder, **options: object) -> None:
    config = {
        "resources": {"build": {"config": {"corpus": str(folder.root), **options}}},
        "loggers": {"console": {"config": {"log_level": "CRITICAL"}}},
    }
    with folder.locked("dagster"):  # two processes must not both create Dagster's databases
        instance = dg.DagsterInstance.local_temp(str(folder.prepare_dagster_home()), _UNCAPTURED)
    try:
        with instance:
            defs.resolve_job_def(job).execute_in_process(config, instance)
    except dg.DagsterExecutionInterruptedError:
        raise KeyboardInterrupt from None
    except dg.DagsterUserCodeExecutionError as error:
        raise error.user_exception from None
    except dg.DagsterError as error:
        raise PinciteError(f"The build stopped, and nothing new was published: {error}") from None
