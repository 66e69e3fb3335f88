"""An export is written afresh from the published snapshot, so that nothing of what it leaves out lingers in it."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from pincite.digest import digest
from pincite.errors import PinciteError
from pincite.files import committing, delete, scratch_beside, write_text
from pincite.models.store import GRAPH_FILE, RECORD_FILE, TOKENIZER_FILE
from pincite.pipelines.export.selection import chosen_documents
from pincite.pipelines.export.tables import write_files
from pincite.pipelines.publish.subset import write_subset, write_tables
from pincite.query.corpus import Corpus
from pincite.schemas.evaluations import Evaluation
from pincite.schemas.manifest import EncoderRecord, RerankerRecord
from pincite.schemas.settings import ExportSettings
from pincite.schemas.tables import DocumentRow
from pincite.warehouse.bundles import is_bundle_file, pack
from pincite.warehouse.evaluations import save_evaluation
from pincite.warehouse.folder import CorpusFolder
from pincite.warehouse.snapshots import DATABASE_FILE, SEAL_FILE, Snapshot

_FOLDERS_OF_A_PATH = re.compile(r'(?<![^\s"])(?:[A-Za-z]:)?[/\\][^"@]*[/\\]')


def export_corpus(folder: CorpusFolder, target: Path, settings: ExportSettings) -> int:
    """Returns how many papers it holds."""
    if target.exists() and not (settings.format == "bundle" and is_bundle_file(target)):
        raise PinciteError(f"{target} exists, and is not a bundle to replace. Delete it, or choose another name.")
    with Corpus(folder) as corpus:
        documents = chosen_documents(corpus, settings)
        with _workshop(target) as workshop:
            if settings.format == "bundle":
                bundle = Snapshot(workshop / digest(corpus.snapshot.path.name, documents)[:16])
                _fill(bundle, corpus, documents, with_sources=settings.sources)
                search = corpus.settings.search
                pack(bundle.path, search.model_copy(update={"reranker": _public_name(search.reranker)}), target)
            else:
                write_tables(corpus.snapshot, documents, workshop)
                with committing(target) as scratch:
                    write_files(workshop / DATABASE_FILE, scratch, settings.format)
    return len({document["paper_id"] for document in documents})


@contextmanager
def _workshop(target: Path) -> Iterator[Path]:
    (path := scratch_beside(target)).mkdir(parents=True)
    try:
        yield path
    finally:
        delete(path)


def _fill(bundle: Snapshot, corpus: Corpus, documents: list[DocumentRow], *, with_sources: bool) -> None:
    write_subset(corpus.snapshot, bundle, documents)
    manifest = bundle.manifest()
    encoder = manifest.encoder.model_copy(update={"model": _public_name(manifest.encoder.model)})
    write_text(
        bundle.manifest_file, manifest.model_copy(update={"encoder": encoder, "skipped": {}}).model_dump_json(indent=1)
    )
    for seal in bundle.path.glob(f"*/{SEAL_FILE}"):
        seal.unlink()
    if manifest.counts["vectors"]:
        _copy_model(*corpus.searcher.encoder_files, bundle.models / "encoder")
    if corpus.settings.search.rerank:
        _copy_model(*corpus.searcher.reranker_files, bundle.models / "reranker")
    for evaluation in corpus.evaluations():
        save_evaluation(bundle.evaluations, _figures_alone(evaluation))
    for name in (document["document_id"] for document in documents if with_sources):
        if (blob := corpus.folder.blob(name)).exists():
            with committing(CorpusFolder(bundle.path).blob(name), durable=False) as scratch:
                shutil.copyfile(blob, scratch)


def _copy_model(source: Path, record: EncoderRecord | RerankerRecord, target: Path) -> None:
    write_text(target / RECORD_FILE, record.model_copy(update={"model": _public_name(record.model)}).model_dump_json())
    for name in (GRAPH_FILE, TOKENIZER_FILE):
        shutil.copyfile(source / name, target / name)


def _figures_alone(evaluation: Evaluation) -> Evaluation:
    """Notes and scores can name questions, and papers that were left out."""
    stamp = {name: _FOLDERS_OF_A_PATH.sub("", value) for name, value in evaluation.stamp}
    return evaluation.model_copy(update={"notes": [], "scores": {}, "stamp": evaluation.stamp.model_copy(update=stamp)})


def _public_name(model: str) -> str:
    return PurePath(model).name if PurePath(model).is_absolute() else model
