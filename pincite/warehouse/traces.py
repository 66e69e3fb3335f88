"""The log of model and tool calls: JSON Lines files that only ever grow."""

import json
import uuid
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Literal

from pincite.schemas.calls import TRACE_FORMAT, Call, CallRow
from pincite.text.clean import storable
from pincite.warehouse.folder import CorpusFolder


def start_trace(folder: CorpusFolder, purpose: Literal["claims", "ask"]) -> tuple[str, Callable[[Call], None]]:
    """A new run's id, and the function that logs one of its calls. Threads may share it."""
    run_id = uuid.uuid4().hex[:12]

    def log(call: Call) -> None:
        created = datetime.now(UTC).isoformat(timespec="milliseconds")
        row = {"format": TRACE_FORMAT, "run_id": run_id, "purpose": purpose, "created": created, **call}
        folder.traces.mkdir(exist_ok=True)
        with (folder.traces / f"{created[:10]}-{run_id}.jsonl").open("ab", buffering=0) as file:
            file.write(f"{storable(json.dumps(row, ensure_ascii=False))}\n".encode())

    return run_id, log


def load_calls(folder: CorpusFolder) -> Iterator[CallRow]:
    for path in sorted(folder.traces.glob("*.jsonl")):
        for line in path.read_bytes().splitlines():
            with suppress(ValueError):  # a killed run can leave half a line
                yield json.loads(line)
