"""Inside a worker: ending the process when its task stalls or its parent dies."""

import faulthandler
import gc
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from pincite.errors import DocumentError, PinciteError, TransientError

Result = TypeVar("Result")

STALLED_EXIT_CODE = 1  # faulthandler's

_SECONDS_BETWEEN_RESTARTS = 0.1  # each starts a thread

_allowed_seconds: float | None = None
_next_restart = 0.0


def start_worker() -> None:
    # There is a worker for each core, so each keeps to one thread.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false")
    gc.set_threshold(200_000)  # a page is tens of thousands of short-lived objects, none in a cycle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a Python handler would wait for native code to return
    # Libraries print; what matters comes back as a result.
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def run_watched(call: Callable[[], Result], seconds: float) -> Result:
    global _allowed_seconds, _next_restart
    _allowed_seconds, _next_restart = seconds, 0
    progress_made()
    try:
        return call()
    except (DocumentError, PinciteError):
        raise
    except (ImportError, MemoryError, PermissionError, FileNotFoundError) as error:
        raise TransientError(f"this machine could not do the work ({type(error).__name__}: {error})") from None
    except Exception as error:  # a library's own exception types may not survive the trip to the parent
        raise DocumentError(f"it could not be read ({type(error).__name__}: {str(error)[:200]})") from None
    finally:
        _allowed_seconds = None
        faulthandler.cancel_dump_traceback_later()


def progress_made() -> None:
    """Restart the clock. Long tasks call this at each page, so one time limit suits every length."""
    global _next_restart
    if _allowed_seconds and (now := time.monotonic()) >= _next_restart:
        _next_restart = now + _SECONDS_BETWEEN_RESTARTS
        # This timer needs no interpreter lock, so it also ends a hang in native code.
        faulthandler.dump_traceback_later(_allowed_seconds + _SECONDS_BETWEEN_RESTARTS, exit=True, file=2)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
