"""SHA-256 of files and of values."""

import hashlib
import json
from pathlib import Path


def digest(*values: object) -> str:
    """A hash of JSON-like values (bytes too) that is the same on every machine and in every run."""
    encoded = json.dumps(values, sort_keys=True, default=bytes.hex).encode()
    return hashlib.sha256(encoded).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
