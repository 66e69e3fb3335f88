"""The Dagster definitions that `pincite build`, `pincite ui` and `dagster dev` all load."""

import dagster as dg

from pincite.assets.graph import ASSETS, candidate_checks, embeddings
from pincite.assets.resource import corpus_build

defs = dg.Definitions(
    assets=ASSETS,
    asset_checks=[candidate_checks],
    jobs=[
        dg.define_asset_job("build", description="Bring the corpus up to date."),
        dg.define_asset_job(
            "build_keyword_only",
            dg.AssetSelection.all() - dg.AssetSelection.assets(embeddings),
            description="Everything but embeddings.",
        ),
    ],
    resources={"build": corpus_build},
    # Stages have their own workers, and a process for each step would cost seconds.
    executor=dg.in_process_executor,
)
