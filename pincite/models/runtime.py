"""Starting onnxruntime."""

from pathlib import Path
from typing import Any


def one_thread_session(graph: Path | bytes) -> Any:
    """Builds run a worker on each core, so more threads would only compete."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
