"""The Dagster definitions that `pincite build`, `pincite ui` and `dagster dev` all load."""

import dagster as dg

from pincite.assets.evaluation import EVALUATION_ASSETS
from pincite.assets.export import bundle
from pincite.assets.graph import ASSETS, candidate_checks, embeddings, no_worse_on_your_questions
from pincite.assets.refresh import make_schedule, make_sensor, refresh_settings
from pincite.assets.resource import corpus_build

_REFRESH = refresh_settings()
_BUILD = dg.AssetSelection.assets(*ASSETS)

defs = dg.Definitions(
    assets=[*ASSETS, *EVALUATION_ASSETS, bundle],
    asset_checks=[candidate_checks, no_worse_on_your_questions],
    jobs=[
        dg.define_asset_job("build", _BUILD, description="Bring the corpus up to date."),
        dg.define_asset_job(
            "build_keyword_only", _BUILD - dg.AssetSelection.assets(embeddings), description="All but embeddings."
        ),
        dg.define_asset_job("evaluate", EVALUATION_ASSETS, description="Run every suite and write the report."),
        dg.define_asset_job("export", [bundle], description="Write the bundle."),
    ],
    schedules=[make_schedule(_REFRESH)],
    sensors=[make_sensor(_REFRESH)],
    resources={"build": corpus_build},
    # Stages have their own workers, and a process for each step would cost seconds.
    executor=dg.in_process_executor,
)
