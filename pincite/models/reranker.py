"""Scoring passages against a query with a cross-encoder, on the CPU, with onnxruntime alone."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np

from pincite.models.encoder import load_tokenizer
from pincite.models.runtime import one_thread_session
from pincite.models.store import GRAPH_FILE, RECORD_FILE, compiled
from pincite.schemas.manifest import RerankerRecord
from pincite.schemas.settings import Egress

_MAX_THREADS = 8


def prepare_reranker(model: str, egress: Egress) -> tuple[Path, RerankerRecord]:
    folder = compiled("reranker", model, egress)
    return folder, reranker_record(folder)


def reranker_record(folder: Path) -> RerankerRecord:
    return RerankerRecord.model_validate_json((folder / RECORD_FILE).read_bytes())


class Reranker:
    """One pair to a thread, so that a passage's score does not depend on the others."""

    def __init__(self, folder: Path, record: RerankerRecord) -> None:
        self._session = one_thread_session(folder / GRAPH_FILE)
        self._tokenizer = load_tokenizer(folder)
        self._tokenizer.enable_truncation(record.window)

    def score(self, query: str, passages: Sequence[str]) -> list[float]:
        """Logits: the higher, the better the passage answers the query."""

        def one(passage: str) -> float:
            pair = self._tokenizer.encode(query, passage)
            inputs = {"input_ids": np.array([pair.ids, pair.type_ids], dtype=np.int64)}
            return float(self._session.run(None, inputs)[0].item())

        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as threads:
            return list(threads.map(one, passages))


@cache
def load_reranker(folder: Path, record: RerankerRecord) -> Reranker:
    return Reranker(folder, record)
