"""For servers: the current snapshot, opened again whenever a build publishes another."""

import threading

from pincite.errors import PinciteError
from pincite.query.corpus import Corpus
from pincite.schemas.settings import Settings
from pincite.warehouse import snapshots
from pincite.warehouse.folder import CorpusFolder


class Follower:
    def __init__(self, folder: CorpusFolder) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._corpus: Corpus | None = None

    def current(self) -> Corpus:
        """A request keeps the one that it was given. The last to let go of an old one closes it."""
        with self._lock:
            if not self._corpus:
                self._corpus = Corpus(self._folder)
            elif not self._folder.is_bundle and snapshots.current(self._folder) != self._corpus.snapshot:
                self._corpus = Corpus(self._folder, self._settings_now(self._corpus))
            return self._corpus

    def _settings_now(self, corpus: Corpus) -> Settings:
        try:
            return self._folder.settings()
        except PinciteError:  # they are being edited
            return corpus.settings
