"""A build that kills itself just before the first commit that no earlier such build has reached."""

import multiprocessing
import os
import re
import signal
from pathlib import Path

from helpers import build

from pincite.pipelines.pools import stop_spare_pools
from pincite.warehouse.cleanup import delete_scratch
from pincite.warehouse.folder import CorpusFolder


def build_until_killed(corpus, log):
    """Returns the exit code. The slow imports are made once, in the fork server."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pincite.pipelines.steps", "lance_namespace", "pandas", "pytest", "bm25s"])
    process = context.Process(target=_build, args=(corpus, log))
    process.start()
    process.join()
    return process.exitcode


def _build(corpus, log):
    rename = Path.replace

    def dying_rename(source, target):
        step = re.sub(r"\.tmp-\w+", "old snapshot", str(target.relative_to(corpus)))
        if step not in log.read_text().splitlines():
            log.write_text(f"{log.read_text()}{step}\n")
            os.kill(os.getpid(), signal.SIGKILL)
        return rename(source, target)

    Path.replace = dying_rename
    delete_scratch(CorpusFolder(corpus))
    build(corpus, embed=True)
    stop_spare_pools()  # a forked process skips atexit
