"""The schedule and the sensor, which the daemon runs under `pincite ui`."""

import json

import dagster as dg
import tzlocal

from pincite.digest import digest
from pincite.errors import PinciteError
from pincite.schemas.settings import RefreshSettings
from pincite.sources.scan import file_stamps
from pincite.warehouse.folder import CorpusFolder
from pincite.warehouse.lock import is_building

_JOB = "build"
_NIGHTLY = "0 3 * * *"


def refresh_settings() -> RefreshSettings:
    try:
        return CorpusFolder.locate().settings().refresh
    except PinciteError:  # the definitions must load without a corpus; a build then says what is wrong
        return RefreshSettings()


def make_schedule(settings: RefreshSettings) -> dg.ScheduleDefinition:
    try:
        return dg.ScheduleDefinition(
            name="refresh",
            description="Builds at the times that refresh.cron gives.",
            job_name=_JOB,
            cron_schedule=settings.cron or _NIGHTLY,
            execution_timezone=str(settings.timezone or tzlocal.get_localzone_name() or "UTC"),
            default_status=dg.DefaultScheduleStatus.RUNNING if settings.cron else dg.DefaultScheduleStatus.STOPPED,
        )
    except dg.DagsterInvalidDefinitionError:
        raise PinciteError('Fix refresh.cron in pincite.toml. "0 3 * * *" means each night at three.') from None


def make_sensor(settings: RefreshSettings) -> dg.SensorDefinition:
    @dg.sensor(
        job_name=_JOB,
        minimum_interval_seconds=settings.watch_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING if settings.watch else dg.DefaultSensorStatus.STOPPED,
    )
    def watch_sources(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Builds when a local source has changed, and has then been still for one look."""
        folder = CorpusFolder.locate()
        try:
            now = digest(list(file_stamps(folder, folder.settings())))
        except (OSError, PinciteError) as error:
            return dg.SkipReason(str(error))
        seen, built = json.loads(context.cursor or '["", ""]')
        is_due = seen == now != built and not is_building(folder)
        context.update_cursor(json.dumps([now, now if is_due else built]))
        return dg.RunRequest() if is_due else dg.SkipReason("Nothing is new, or it is still being written or built.")

    return watch_sources
