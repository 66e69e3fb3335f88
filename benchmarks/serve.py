"""Eight clients search for a minute while a build publishes: `python benchmarks/serve.py CORPUS`

It works on a copy of the corpus. The peer is the same search called from Python, with no server and no build.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np
import requests

import pincite

CLIENTS, SECONDS = 8, 60
PINCITE = [sys.executable, "-m", "pincite"]


def searching(url: str, queries: list[str], rerank: bool, goes_on) -> list[tuple[float, bool]]:
    results, waiting = [], cycle(queries)
    with requests.Session() as session:
        while goes_on():
            started = time.monotonic()
            reply = session.get(f"{url}/api/search", params={"q": next(waiting), "rerank": rerank})
            results.append((time.monotonic() - started, reply.ok and bool(reply.json())))
    return results


def under_load(url: str, corpus: Path, queries: list[str], rerank: bool, clients: int, seconds: int) -> None:
    before, end, build = requests.get(f"{url}/ready").json(), time.monotonic() + seconds, None
    if clients > 1:
        record = corpus.with_name(f"{rerank}.jsonl")
        record.write_text(json.dumps({"_id": record.stem, "text": f"One more paper: {rerank}."}))
        build = subprocess.Popen(
            [*PINCITE, "build", record, "--corpus", corpus], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )

    def goes_on() -> bool:
        return time.monotonic() < end or bool(build and build.poll() is None)

    with ThreadPoolExecutor(clients) as threads:
        runs = threads.map(lambda first: searching(url, queries[first::clients], rerank, goes_on), range(clients))
        times, good = np.array([result for run in runs for result in run]).T
    p50, p95 = np.percentile(times, [50, 95]) * 1000
    published = requests.get(f"{url}/ready").json() != before
    print(f"  {clients=} {published=}: {len(good)} requests, {sum(good == 0)} errors, {p50=:.0f} ms, {p95=:.0f} ms")


def main(source: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        corpus = Path(shutil.copytree(source, Path(scratch) / "corpus"))
        opened = pincite.open(source)
        queries = [paper["title"] for paper in opened.papers() if paper["title"]][:40]
        command = [*PINCITE, "serve", "--port", "0", "--corpus", corpus]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            url = re.search(r"http://\S+(?=/)", server.stderr.readline())[0]
            requests.get(f"{url}/ready")
            for rerank in (False, True):
                times = []
                for query in queries:
                    started = time.monotonic()
                    opened.search(query, rerank=rerank)
                    times.append(time.monotonic() - started)
                print(f"{rerank=}: from Python, p50={np.median(times) * 1000:.0f} ms")
                under_load(url, corpus, queries, rerank, 1, 10)
                under_load(url, corpus, queries, rerank, CLIENTS, SECONDS)
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
