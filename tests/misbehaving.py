"""Tasks for workers. Run as a script, it is a parent whose worker hangs in native code."""

import ctypes
import os
import re
import sys
import time
from functools import partial
from pathlib import Path

from pincite.pipelines.workers import Task, run_tasks
from pincite.watchdog import progress_made


def hang(mark=None):
    if mark:
        Path(mark).write_text(str(os.getpid()))
    ctypes.PyDLL(None).sleep(600)  # keeps the interpreter lock, as MuPDF does


def segfault():
    ctypes.string_at(0)


def bloat():
    return time.sleep(len(b"x" * 600_000_000))


def fail():
    re.compile("(")


def plod():
    for _ in range(12):
        progress_made()
        time.sleep(0.3)
    return "done"


if __name__ == "__main__":
    list(run_tasks([Task("hang", partial(hang, sys.argv[1]))], 1, 3))
