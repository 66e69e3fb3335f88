"""The embedding stage."""

from collections.abc import Iterator
from functools import partial

from pincite.models.gpu import best_device
from pincite.pipelines.cluster import has_gpu_worker
from pincite.pipelines.context import Build, Stage, Tally
from pincite.pipelines.index.chunker import indexed_text
from pincite.pipelines.index.chunks import CHUNK, chunk_jobs
from pincite.pipelines.index.embedder import embed_texts
from pincite.pipelines.runner import pending_keys, run_stage
from pincite.pipelines.workers import Task, run_tasks
from pincite.schemas.records import Embedded

EMBED = Stage("embed", 1, Embedded, "Embedding")

_CHUNKS_WORTH_A_GPU = 1000  # the CPU embeds fewer than this in about the time that torch takes to load


def embed_key(build: Build, chunk_key: str) -> str:
    _, encoder = build.encoder
    return EMBED.key(encoder.revision, encoder.document_prefix, build.cache(CHUNK).receipts[chunk_key].digest)


def embed_documents(build: Build) -> Tally:
    chunked = build.cache(CHUNK)
    ready = [job.key for job in chunk_jobs(build).values() if chunked.succeeded(job.key)]
    counts = {key: result["count"] for key, result in chunked.results(ready, "count") if result["count"]}
    chunk_keys = {embed_key(build, key): key for key in counts}
    work = {key: counts[chunk_key] for key, chunk_key in chunk_keys.items()}
    gpu = _choose_gpu(build, sum(work[key] for key in pending_keys(build, EMBED, work)))

    def tasks(keys: list[str]) -> Iterator[Task[Embedded]]:
        for chunk_key, result in chunked.results((chunk_keys[key] for key in keys), "chunks"):
            texts = [indexed_text(chunk["context"], chunk["text"]) for chunk in result["chunks"]]
            yield Task(embed_key(build, chunk_key), partial(embed_texts, texts, *build.encoder, gpu))

    return run_stage(build, EMBED, work, tasks, slow=True, place="gpu" if gpu else "workers")


def _choose_gpu(build: Build, chunks_to_embed: int) -> str | None:
    device: object = build.settings.encoder.device
    if device == "auto" and chunks_to_embed and build.settings.build.scheduler:
        device = "cuda" if has_gpu_worker(build.settings) else "cpu"
    elif device == "auto" and chunks_to_embed >= _CHUNKS_WORTH_A_GPU:
        ticks = run_tasks([Task("device", best_device)], 1, build.settings.limits.seconds)
        (device,) = (result for finished in ticks for result in finished.values())
    return str(device) if device in ("cuda", "mps") else None
