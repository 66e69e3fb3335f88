"""Embedding one document's chunks, inside a worker."""

from pathlib import Path

import numpy as np

from pincite.models.encoder import load_encoder
from pincite.models.gpu import encode_on
from pincite.schemas.manifest import EncoderRecord
from pincite.schemas.records import Embedded
from pincite.watchdog import progress_made

_GPU_TEXTS_PER_STEP = 1024


def embed_texts(texts: list[str], model: Path, encoder: EncoderRecord, gpu: str | None) -> Embedded:
    step = _GPU_TEXTS_PER_STEP if gpu else 1
    rows = []
    for start in range(0, len(texts), step):
        progress_made()
        batch = [encoder.document_prefix + text for text in texts[start : start + step]]
        rows.append(encode_on(gpu, encoder, batch) if gpu else load_encoder(model, encoder).encode(batch[0]))
    return Embedded(vectors=np.vstack(rows).astype("<f4").tobytes())
