"""The per-user cache of compiled models, shared by every corpus."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Literal

import platformdirs
from filelock import FileLock

from pincite.digest import digest
from pincite.errors import PinciteError
from pincite.files import committing, files_in
from pincite.net.egress import hub_variables
from pincite.schemas.settings import Egress

GRAPH_FILE = "model.onnx"
TOKENIZER_FILE = "tokenizer.json"
RECORD_FILE = "record.json"

Kind = Literal["encoder", "reranker"]

_COMPILER_VERSION = 2


def compiled(kind: Kind, model: str, egress: Egress) -> Path:
    """The folder that holds the compiled model. The first call downloads and compiles it."""
    root = Path(os.environ.get("PINCITE_MODEL_CACHE") or platformdirs.user_cache_path("pincite") / "models")
    folder = root / f"{Path(model).name}-{digest(_COMPILER_VERSION, kind, model, _local_state(model))[:12]}"
    if not folder.exists():
        with FileLock(root / f"{folder.name}.lock"):
            if not folder.exists():
                _compile(kind, model, folder, egress)
    return folder


def _local_state(model: str) -> list[tuple[str, int]]:
    """What changes when a model in a folder is trained again."""
    if not Path(model).is_absolute():
        return []
    return [(str(path), path.stat().st_mtime_ns) for path in files_in(Path(model))]


def _compile(kind: Kind, model: str, folder: Path, egress: Egress) -> None:
    print(f"Downloading and compiling {model}. This happens once on each machine.", file=sys.stderr)
    with committing(folder) as scratch:
        # In a process of its own, so that torch and its memory never enter this one.
        command = [sys.executable, "-P", "-m", "pincite.models.compiler", kind, model, str(scratch)]
        result = subprocess.run(
            command,
            env=os.environ | hub_variables(egress),
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if result.returncode:
            cause = result.stdout.strip() or result.stderr.strip().rpartition("\n")[2]
            raise PinciteError(
                f"Could not prepare the model {model}: {cause}\n"
                "Check its name in pincite.toml. The first use of a model needs a network connection, "
                'and network.egress other than "off".'
            )
