"""Turning text into unit vectors on the CPU, with onnxruntime alone."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from pincite.models.runtime import one_thread_session
from pincite.models.store import GRAPH_FILE, RECORD_FILE, TOKENIZER_FILE, compiled
from pincite.schemas.manifest import EncoderRecord
from pincite.schemas.settings import Egress, EncoderSettings

Vectors = NDArray[np.float32]


def prepare_encoder(settings: EncoderSettings, egress: Egress) -> tuple[Path, EncoderRecord]:
    """The compiled model's folder, and its record with the user's prefixes applied."""
    folder = compiled("encoder", settings.model, egress)
    record = EncoderRecord.model_validate_json((folder / RECORD_FILE).read_bytes())
    overrides = settings.model_dump(include={"query_prefix", "document_prefix"}, exclude_none=True)
    return folder, record.model_copy(update=overrides)


def load_tokenizer(folder: Path) -> Tokenizer:
    """The model's tokenizer, without the padding and truncation that its file may ask for."""
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


class Encoder:
    """One text at a time, on one thread.

    That wastes nothing on padding, and a text's vector cannot depend on its neighbours in a batch,
    as it would under dynamic quantisation. Builds use one encoder for each core.
    """

    def __init__(self, folder: Path, record: EncoderRecord) -> None:
        self._session = one_thread_session(folder / GRAPH_FILE)
        self._tokenizer = load_tokenizer(folder)
        self._tokenizer.enable_truncation(record.window)  # for queries; chunks are cut to fit

    def encode(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        vector: Vectors = self._session.run(None, {"input_ids": ids})[0][0]
        return vector / np.linalg.norm(vector)


@cache
def load_encoder(folder: Path, record: EncoderRecord) -> Encoder:
    return Encoder(folder, record)
