"""NLPContributionGraph's papers: a sentence on each line, and the numbers of the lines that state a contribution."""

import tarfile
import zlib
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pincite.errors import PinciteError

_TEXT_ENDING = "-Stanza-out.txt"
_LABELS = "sentences.txt"


class LabelledPaper(NamedTuple):
    name: str
    lines: list[str]
    key_lines: set[int]  # from 0

    @property
    def is_left_out(self) -> bool:
        """A fifth of the papers, which the shipped classifier never saw."""
        return zlib.crc32(self.name.encode()) % 5 == 0


def read_ncg(path: Path) -> list[LabelledPaper]:
    try:
        with tarfile.open(path) as archive:
            files = {
                PurePosixPath(member.name): file.read().decode()
                for member in archive
                if member.name.endswith((_TEXT_ENDING, _LABELS)) and (file := archive.extractfile(member))
            }
        papers = [
            LabelledPaper(
                "/".join(name.parent.parts[-2:]),
                text.rstrip("\n").split("\n"),
                {int(number) - 1 for number in files[name.with_name(_LABELS)].split()},
            )
            for name, text in sorted(files.items())
            if name.name != _LABELS
        ]
    except (EOFError, KeyError, ValueError, tarfile.TarError):
        papers = []
    if not papers:
        raise PinciteError(
            f"{path} is not a tar archive of NLPContributionGraph's *{_TEXT_ENDING} and {_LABELS} files."
        )
    return papers
