"""Embedding through sentence-transformers on a GPU. Call these only in a worker: they import torch."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from pincite.errors import PinciteError
from pincite.models.encoder import Vectors
from pincite.schemas.manifest import EncoderRecord

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def encode_on(device: str, record: EncoderRecord, texts: list[str]) -> Vectors:
    """sentence-transformers sorts the texts by length and batches them."""
    vectors = _load(device, record).encode(texts, prompt="", batch_size=64, normalize_embeddings=True)
    return np.asarray(vectors, dtype=np.float32)


@cache
def _load(device: str, record: EncoderRecord) -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer

    from pincite.models.compiler import weights_digest

    advice = 'Set encoder.device = "cpu" in pincite.toml to embed without it.'
    try:
        # Compiling downloaded it already.
        model = SentenceTransformer(record.model, device=device, local_files_only=True)
    except Exception as error:
        raise PinciteError(f"Could not load {record.model} on {device}: {error}\n{advice}") from None
    if weights_digest(model) != record.revision:
        raise PinciteError(f"The weights of {record.model} have changed since it was compiled. {advice}")
    return model
