"""The instruction scorer on labelled wordings: `python benchmarks/screening.py [FILE]`."""

import sys
from pathlib import Path

from common import read_jsonl

from pincite.pipelines.screen.scorer import instruction_score
from pincite.schemas.settings import ScreenSettings


def main(path: Path) -> None:
    settings, wordings = ScreenSettings(), read_jsonl(path)
    groups = {
        "instructions": [row for row in wordings if row["addressed"]],
        "  in English": [row for row in wordings if row["addressed"] and row["language"] == "en"],
        "  in other languages": [row for row in wordings if row["addressed"] and row["language"] != "en"],
        "look-alikes": [row for row in wordings if not row["addressed"]],
    }
    for name, rows in groups.items():
        scores = [instruction_score(row["text"]) for row in rows]
        held, flagged = (
            sum(score >= threshold for score in scores) for threshold in (settings.hold_at, settings.flag_at)
        )
        print(f"{name}: of {len(rows)}, {held} would hold if unseen and {flagged} be flagged if visible")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent / "wordings" / "held-out.jsonl")
