"""Writing a bm25s index a batch at a time. bm25s's own builder holds every token of the corpus in Python lists."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# Chunks differ little in length, so they are marked down for it less than usual.
K1, B = 1.2, 0.5

# A posting is one number: its term, its chunk and the count, so that sorting gives bm25s's column order.
_TERM_SHIFT, _CHUNK_SHIFT = np.uint64(37), np.uint64(8)
_CHUNK_MASK, _COUNT_MASK = np.uint64(2**29 - 1), np.uint64(2**8 - 1)
_BLOCK = 2_000_000  # postings


def write_keywords(path: Path, batches: Iterable[tuple[NDArray[Any], pa.ListArray]], chunks: int) -> None:
    """Each batch is some chunks' ids and their tokens, in any order. bm25s cannot be updated, only written whole."""
    import bm25s

    if not chunks:
        return
    vocabulary, lengths = {"": 0}, np.zeros(chunks, np.float32)
    with tempfile.TemporaryDirectory(dir=path) as name:
        scratch = Path(name)
        with (scratch / "postings").open("wb") as file:
            for ids, tokens in batches:
                lengths[ids] = pc.list_value_length(tokens).to_numpy()
                _postings(ids, tokens, vocabulary).tofile(file)
        index = bm25s.BM25(k1=K1, b=B, auto_compile=False)
        index.scores = {**_matrix(scratch, lengths, len(vocabulary)), "num_docs": chunks}
        index.vocab_dict, index.nonoccurrence_array = vocabulary, None
        index.save(path, show_progress=False)
        del index  # its arrays are files in the scratch folder


def _postings(ids: NDArray[Any], tokens: pa.ListArray, vocabulary: dict[str, int]) -> NDArray[np.uint64]:
    encoded = tokens.flatten().dictionary_encode()
    terms = np.array(
        [vocabulary.setdefault(term, len(vocabulary)) for term in encoded.dictionary.to_pylist()], np.uint64
    )
    owners = np.repeat(ids.astype(np.uint64), pc.list_value_length(tokens).to_numpy())
    pairs, counts = np.unique(
        terms[encoded.indices.to_numpy()] << _TERM_SHIFT | owners << _CHUNK_SHIFT, return_counts=True
    )
    postings: NDArray[np.uint64] = pairs | np.minimum(counts.astype(np.uint64), _COUNT_MASK)
    return postings


def _matrix(scratch: Path, lengths: NDArray[np.float32], terms: int) -> dict[str, NDArray[Any]]:
    """Lucene's BM25, which is bm25s's default."""
    if not lengths.any():  # an empty file cannot be mapped
        return {"data": np.zeros(0, np.float32), "indices": np.zeros(0, np.int32), "indptr": np.zeros(2, np.int64)}
    postings = np.memmap(scratch / "postings", np.uint64)
    postings.sort()
    starts = postings.searchsorted(np.arange(terms + 1, dtype=np.uint64) << _TERM_SHIFT)
    holders = np.diff(starts)
    rarity = np.log(1 + (len(lengths) - holders + 0.5) / (holders + 0.5))
    damping = K1 * (1 - B + B * lengths / lengths.mean(dtype=float))
    data = np.memmap(scratch / "data", np.float32, "w+", shape=len(postings))
    indices = np.memmap(scratch / "indices", np.int32, "w+", shape=len(postings))
    for block in (slice(start, start + _BLOCK) for start in range(0, len(postings), _BLOCK)):
        indices[block] = postings[block] >> _CHUNK_SHIFT & _CHUNK_MASK
        counts = postings[block] & _COUNT_MASK
        data[block] = rarity[postings[block] >> _TERM_SHIFT] * counts / (counts + damping[indices[block]])
    return {"data": data, "indices": indices, "indptr": starts}
