"""The asset that exports the published corpus."""

import dagster as dg

from pincite.pipelines.context import Build
from pincite.pipelines.export.stage import export_corpus


@dg.asset(deps=["publish"], group_name="export")
def bundle(build: dg.ResourceParam[Build]) -> dg.MaterializeResult[None]:
    """The corpus as one file, as the `[export]` settings say."""
    target = build.folder.resolve(build.settings.export.file)
    papers = export_corpus(build.folder, target, build.settings.export)
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(target), "papers": papers})
