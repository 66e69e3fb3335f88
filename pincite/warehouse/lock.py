"""The operating-system lock that lets one build at a time change a corpus. Readers never take it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import Timeout

from pincite.warehouse.folder import CorpusFolder


@contextmanager
def build_lock(folder: CorpusFolder) -> Iterator[None]:
    folder.require()
    lock = folder.locked("build")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print("Another build of this corpus is running. Waiting for it; Ctrl-C gives up.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def is_building(folder: CorpusFolder) -> bool:
    try:
        with folder.locked("build").acquire(blocking=False):
            return False
    except Timeout:
        return True
