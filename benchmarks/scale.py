"""Indexing and searching at each size, beside the bare libraries: `python benchmarks/scale.py QASPER [CHUNKS...]`."""

import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import bm25s
import lancedb
import numpy as np
from bare import tokenize
from common import measure, pincite
from synthetic import grow, open_build, read_qasper, real_vectors, write_records

from pincite import open as open_corpus
from pincite.files import files_in
from pincite.models.encoder import load_encoder
from pincite.query.corpus import Corpus
from pincite.query.indexes import probes
from pincite.query.ranking import CANDIDATES
from pincite.warehouse.snapshots import VECTOR_TABLE

QUERIES = 100


def latency(name: str, search: Callable[[str], object], queries: list[str]) -> float:
    for query in queries[:10]:
        search(query)
    times = []
    for query in queries:
        started = time.perf_counter()
        search(query)
        times.append(1000 * (time.perf_counter() - started))
    print(f"  {name}: p50 {np.median(times):.1f} ms, p95 {np.percentile(times, 95):.1f} ms")
    return float(np.median(times))


def compare_searches(corpus: Corpus, bare: Path, queries: list[str]) -> None:
    keywords, table = bm25s.BM25.load(bare / "keywords"), lancedb.connect(bare / "vectors").open_table(VECTOR_TABLE)
    encoder, rows = load_encoder(*corpus.searcher.encoder_files), table.count_rows()

    def near(query: str) -> lancedb.query.LanceVectorQueryBuilder:
        search = table.search(encoder.encode(query)).distance_type("cosine").select(["chunk_id", "_distance"])
        return search.limit(CANDIDATES)

    def by_keyword(query: str) -> object:
        return keywords.retrieve(tokenize([query]), k=CANDIDATES, show_progress=False)

    def by_vector(query: str) -> object:
        return near(query).nprobes(probes(rows, rows)).refine_factor(1).to_arrow()

    peers = {"keyword": by_keyword, "dense": by_vector, "hybrid": lambda query: (by_keyword(query), by_vector(query))}
    for mode, peer in peers.items():
        ours = latency(mode, partial(corpus.search, mode=mode, rerank=False), queries)
        print(f"  {mode}: {ours / latency(f'bare {mode}', peer, queries):.2f} times the bare libraries")
    latency("reranked", corpus.search, queries[:20])
    latency("bare exact dense", lambda query: near(query).bypass_vector_index().to_arrow(), queries[:20])

    indexes = corpus.searcher.indexes
    for every in (1, 10, 50, 1000):
        papers, recalls = list(indexes.papers)[::every] if every > 1 else None, []
        for query in queries[:25]:
            exact = near(query).bypass_vector_index().limit(10)
            exact = exact.where(f"paper_id IN ({', '.join(map(repr, papers))})", prefilter=True) if papers else exact
            found = list(indexes.by_vector(encoder.encode(query), CANDIDATES, papers))[:10]
            recalls.append(len(set(found).intersection(exact.to_arrow()["chunk_id"].to_pylist())) / 10)
        print(f"  recall@10 within 1/{every} of the papers: {np.mean(recalls):.3f}")


def megabytes(folder: Path) -> str:
    return f"{sum(path.stat().st_size for path in files_in(folder)) / 1e6:,.0f} MB"


def main(qasper: Path, sizes: list[int], scratch: Path) -> None:
    records, questions = read_qasper(qasper)
    for name, some in (("tenth", records[::10]), ("real", records)):
        cost = pincite(
            "build", write_records(scratch / f"{name}.jsonl", some), "--keyword-only", "--corpus", scratch / name
        )
        print(f"{len(some)} real papers, keyword-only: {cost}")
    real = open_build(scratch / "real")
    with open_corpus(scratch / "real") as corpus:
        chunks_in_a_paper = corpus.status()["counts"]["chunks"] / len(records)
    vectors = real_vectors(real)
    for size in sizes:
        folder, bare = scratch / f"grown-{size}", scratch / "bare"
        grow(real, records, vectors, round(size / chunks_in_a_paper), folder)
        print(f"about {size:,} chunks\n  indexes, tables and checks: {pincite('build', '--corpus', folder)}")
        one = write_records(scratch / "one.jsonl", [records[0] | {"title": "One more"}])
        print(f"  adding one paper: {pincite('build', one, '--corpus', folder)}")
        with open_corpus(folder) as corpus:
            counts, snapshot = corpus.status()["counts"], corpus.snapshot.path
            print(f"  {counts['papers']:,} papers, {counts['chunks']:,} chunks, {counts['claims']:,} claims")
            print(f"  disk: snapshot {megabytes(snapshot)}, whole corpus {megabytes(folder)}")
            cost = measure(sys.executable, Path(__file__).with_name("bare.py"), snapshot, bare)
            print(f"  bare indexes: {cost}, {megabytes(bare)}")
            compare_searches(corpus, bare, questions[:QUERIES])
        shutil.rmtree(bare)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1]), list(map(int, sys.argv[2:])) or [10_000, 100_000, 1_000_000], Path(name))
