"""A real Dask scheduler and two worker processes, on loopback."""

import os
import threading
from functools import partial

import misbehaving
import psutil
import pytest
from distributed import LocalCluster
from helpers import PROSE, build, configure, contents, paper

import pincite
from pincite import PinciteError
from pincite.pipelines.cluster import run_on_cluster
from pincite.pipelines.workers import Task
from pincite.schemas.settings import Settings


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as running:
        yield running


def test_a_hang_and_a_crash_each_fail_one_task(cluster):
    settings = Settings(build={"scheduler": cluster.scheduler_address}, limits={"seconds": 2})
    tasks = [Task("hang", misbehaving.hang), Task("crash", misbehaving.segfault), Task("fine", partial(abs, -1))]
    results = {key: result for tick in run_on_cluster(tasks, settings, None, gpu=False) for key, result in tick.items()}
    assert "timed out" in str(results["hang"]) and "crashed" in str(results["crash"]) and results["fine"] == 1


def test_killing_a_worker_loses_nothing_and_the_snapshot_equals_a_local_one(cluster, corpus, papers, tmp_path):
    for number in range(12):
        paper(f"Study number {number} of the damp", f"Dish {number} was dry. {PROSE}").save(papers / f"{number}.pdf")
    configure(corpus, build={"scheduler": cluster.scheduler_address})
    killed, finished = [], threading.Event()

    def kill_a_busy_worker():
        while not (killed or finished.wait(0.01)):
            for worker in list(cluster.scheduler.workers.values()):
                if worker.processing and not killed:
                    killed.append(worker.pid)
                    psutil.Process(worker.pid).kill()

    threading.Thread(target=kill_a_busy_worker, daemon=True).start()
    build(corpus, papers, embed=True)
    finished.set()
    build(tmp_path / "local", papers, embed=True)
    assert killed and killed != [os.getpid()]
    assert contents(corpus) == contents(tmp_path / "local")
    with pincite.open(corpus) as one, pincite.open(tmp_path / "local") as other:
        assert one.search("dry dish", mode="dense") == other.search("dry dish", mode="dense")


def test_an_unusable_address_is_named(corpus, papers):
    (papers / "a.txt").write_text("A note.")
    configure(corpus, build={"scheduler": "nonsense://127.0.0.1:1"})
    with pytest.raises(PinciteError, match="No Dask scheduler"):
        build(corpus, papers)
