"""What every stage of one build shares. Stages pass data only through the corpus folder."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from pincite.digest import digest
from pincite.files import committing
from pincite.models.encoder import prepare_encoder
from pincite.models.reranker import prepare_reranker
from pincite.net.egress import Purpose
from pincite.net.http import Client
from pincite.pipelines.workers import default_worker_count
from pincite.schemas.manifest import EncoderRecord, RerankerRecord
from pincite.schemas.settings import Settings
from pincite.sources.inventory import Entry, load_inventory
from pincite.warehouse.cache import Record, StageCache
from pincite.warehouse.folder import CorpusFolder

Derived = TypeVar("Derived")


@dataclass(frozen=True)
class Stage(Generic[Record]):
    name: str
    version: int  # raise it whenever the stage's code would give another result
    record_type: type[Record]
    activity: str

    def key(self, *inputs: object) -> str:
        return digest(self.name, self.version, *inputs)


class Tally(NamedTuple):
    """How many of a stage's items were computed, were already there, or could not be done."""

    new: int = 0
    reused: int = 0
    failed: int = 0

    @staticmethod
    def of_one_part(documents: int, written: bool) -> "Tally":
        """For a stage that writes all its documents afresh, or none."""
        return Tally(new=documents) if written else Tally(reused=documents)


@dataclass
class Build:
    folder: CorpusFolder
    settings: Settings
    retry_failed: bool = False
    publish_anyway: bool = False
    accept_changes: bool = False
    # Called from a long stage. `interim` is true while it runs.
    publish_so_far: Callable[["Build"], None] | None = None
    interim: bool = False
    caches: dict[str, StageCache[Any]] = field(default_factory=dict)
    clients: dict[Purpose, Client] = field(default_factory=dict)
    derived: dict[object, tuple[object, Any]] = field(default_factory=dict, init=False)

    def cache(self, stage: Stage[Record]) -> StageCache[Record]:
        if stage.name not in self.caches:
            path = self.folder.cache / f"{stage.name}-v{stage.version}"
            self.caches[stage.name] = StageCache(path, stage.record_type)
        return self.caches[stage.name]

    def client(self, purpose: Purpose) -> Client:
        if purpose not in self.clients:
            self.clients[purpose] = Client(self.settings.network, self.folder.hosts, purpose)
        return self.clients[purpose]

    @cached_property
    def encoder(self) -> tuple[Path, EncoderRecord]:
        model, record = prepare_encoder(self.settings.encoder, self.settings.network.egress)
        if not self.settings.build.scheduler:
            return model, record
        # The corpus folder is all that a cluster's workers are sure to see.
        if not (shared := self.folder.state / f"encoder-{record.revision}").exists():
            with committing(shared) as scratch:
                shutil.copytree(model, scratch)
        return shared, record

    @cached_property
    def reranker(self) -> RerankerRecord | None:
        search = self.settings.search
        return prepare_reranker(search.reranker, self.settings.network.egress)[1] if search.rerank else None

    @cached_property
    def workers(self) -> int:
        return self.settings.build.workers or default_worker_count()

    @cached_property
    def conditions(self) -> str:
        """A failed document is tried again when any of this changes."""
        return digest(self.settings.limits.model_dump(), self.folder.passwords())


def until_work_is_done(*stages: str) -> Callable[[Callable[[Build], Derived]], Callable[[Build], Derived]]:
    """Keep a function's result until one of these stages commits more, or the inventory is taken again."""

    def decorate(derive: Callable[[Build], Derived]) -> Callable[[Build], Derived]:
        @wraps(derive)
        def remembered(build: Build) -> Derived:
            state = [build.caches[stage].commits if stage in build.caches else 0 for stage in stages]
            if derive not in build.derived or build.derived[derive][0] != state:
                build.derived[derive] = state, derive(build)
            result: Derived = build.derived[derive][1]
            return result

        return remembered

    return decorate


@until_work_is_done()
def inventory(build: Build) -> list[Entry]:
    return load_inventory(build.folder)
