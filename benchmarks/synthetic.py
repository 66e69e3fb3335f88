"""Corpora larger than the real text at hand, with the work on each document already in the cache."""

import gzip
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from pincite.models.encoder import load_encoder
from pincite.pipelines.catalog import take_catalog
from pincite.pipelines.claims.stage import CLAIMS, claim_jobs
from pincite.pipelines.context import Build, Stage, inventory
from pincite.pipelines.index.chunks import CHUNK, chunk_jobs
from pincite.pipelines.index.embeddings import EMBED, embed_key
from pincite.pipelines.parse.stage import current_readings
from pincite.pipelines.screen.stage import SCREEN, screen_key
from pincite.pipelines.steps import STEPS
from pincite.sources.edit import add_sources, as_source
from pincite.warehouse.cache import Receipt
from pincite.warehouse.folder import CorpusFolder

REAL_VECTORS = 2000
MIX = np.array([1, 0.6, 0.4], np.float32)


def read_qasper(folder: Path) -> tuple[list[dict], list[str]]:
    """Its papers as records, and its questions."""
    papers = json.loads((folder / "dev.json").read_bytes())
    papers |= json.loads(gzip.decompress((folder / "train.json.gz").read_bytes()))
    records = [
        {"_id": key, "title": paper["title"], "text": "\n\n".join([paper["abstract"], *body])}
        for key, paper in papers.items()
        for body in [[text for section in paper["full_text"] for text in section["paragraphs"]]]
    ]
    return records, [asked["question"] for paper in papers.values() for asked in paper["qas"]]


def write_records(path: Path, records: Iterator[dict] | list[dict]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def open_build(corpus: Path) -> Build:
    folder = CorpusFolder(corpus)
    return Build(folder, folder.settings())


def real_vectors(real: Build) -> np.ndarray:
    cache = real.cache(CHUNK)
    texts = [chunk["text"] for _, found in cache.results(cache.receipts, "chunks.text") for chunk in found["chunks"]]
    return np.array([load_encoder(*real.encoder).encode(text) for text in texts[:: len(texts) // REAL_VECTORS]])


def grow(real: Build, records: list[dict], vectors: np.ndarray, papers: int, corpus: Path) -> None:
    """Copies of the real papers. Each is parsed, given its original's other results, and given made-up vectors."""
    copies = (
        record | {"_id": f"{record['_id']}/{number}", "title": f"{record['title']} {number}"}
        for number, record in enumerate(islice(cycle(records), papers))
    )
    add_sources(CorpusFolder(corpus), [as_source(write_records(corpus.with_suffix(".jsonl"), copies))])
    build = open_build(corpus)
    for step in ("sources", "blobs", "parse"):
        STEPS[step](build)
    _copy(real, build, SCREEN, lambda run: {name: screen_key(run, key) for name, key in current_readings(run).items()})
    _copy(real, build, CHUNK, lambda run: {name: job.key for name, job in chunk_jobs(run).items()})
    _copy(real, build, CLAIMS, lambda run: {job.document_id: job.key for job in claim_jobs(run).documents})
    assert len(take_catalog(build).papers) == papers

    random, chunked, results = np.random.default_rng(0), build.cache(CHUNK), []
    for key, found in chunked.results(chunked.receipts, "count"):
        mixed = np.einsum("k,nkd->nd", MIX, vectors[random.integers(len(vectors), size=(found["count"], len(MIX)))])
        mixed /= np.linalg.norm(mixed, axis=1, keepdims=True)
        results.append((Receipt(embed_key(build, key), "ok", None, key), {"vectors": mixed.astype("<f4").tobytes()}))
        if len(results) == 50:
            build.cache(EMBED).commit(results)
            results.clear()
    build.cache(EMBED).commit(results)


def _copy(real: Build, build: Build, stage: Stage, keys_of: Callable[[Build], dict[str, str]]) -> None:
    real_keys, keys, copies = keys_of(real), keys_of(build), defaultdict(list)
    original = {entry.citekey: real_keys[entry.document_id] for entry in inventory(real)}
    for entry in inventory(build):
        copies[original[entry.citekey.rpartition("/")[0]]].append(keys[entry.document_id])
    results = []
    for key, result in real.cache(stage).results(copies, *stage.record_type.__annotations__):
        results += [(Receipt(copy, "ok", None, copy), result) for copy in copies[key]]
        if len(results) >= 200:
            build.cache(stage).commit(results)
            results.clear()
    build.cache(stage).commit(results)
