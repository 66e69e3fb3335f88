"""The olmOCR-Bench sample's checks, for pincite and pymupdf4llm: `python benchmarks/olmocr.py FOLDER`.

The checks are scored here, not by olmOCR's own harness. That compares formulas by rendering them; here a
formula passes if it is present once TeX markup is set aside. pymupdf4llm runs with its OCR on.
"""

import re
import sys
import unicodedata
from collections import Counter
from pathlib import Path

from common import as_text, read_fully, read_jsonl
from rapidfuzz import fuzz

PLAIN = str.maketrans("‘’“”–—−‐", "''\"\"----")
TEX = {
    r"\pi": "π",
    r"\int": "∫",
    r"\nabla": "∇",
    r"\times": "×",
    r"\partial": "∂",
    r"\lambda": "λ",
    r"\sum": "∑",
    r"\in": "∈",
}


def plain(text: str) -> str:
    text = re.sub(r"\*\*|__|</?(?:b|i|u|sup|sub|mark)>|(?<!\w)[*_]|[*_](?!\w)", "", text.replace("<br>", " "))
    return " ".join(unicodedata.normalize("NFC", text).translate(PLAIN).split())


def position(check: dict, field: str, text: str) -> int | None:
    wanted = plain(check[field])
    if not check.get("case_sensitive", True):
        wanted, text = wanted.lower(), text.lower()
    cutoff = 100 * (1 - check.get("max_diffs", 0) / len(wanted))
    match = fuzz.partial_ratio_alignment(wanted, text, score_cutoff=cutoff) if len(text) >= len(wanted) else None
    return match.dest_start if match else None


def table_passes(check: dict, markdown: str) -> bool:
    def same(wanted: str, cell: str) -> bool:
        return fuzz.ratio(plain(wanted), cell) >= 100 * (1 - check.get("max_diffs", 0) / len(wanted))

    for block in re.findall(r"(?m)(?:^\|.*\n?)+", markdown):
        rows = [
            [plain(cell) for cell in line.strip()[1:-1].split("|")]
            for line in block.splitlines()
            if not re.fullmatch(r"[-|: ]+", line)
        ]
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                column = [other[x] if x < len(other) else "" for other in rows]
                around = {
                    "up": column[:y][-1:],
                    "down": column[y + 1 : y + 2],
                    "left": row[:x][-1:],
                    "right": row[x + 1 : x + 2],
                    "top_heading": column[:y],
                    "left_heading": row[:x],
                }
                if same(check["cell"], cell) and all(
                    any(same(check[side], other) for other in cells)
                    for side, cells in around.items()
                    if check.get(side)
                ):
                    return True
    return False


def bare_formula(text: str) -> str:
    text = re.sub(r"\\[a-zA-Z]+", lambda command: TEX.get(command[0], ""), text)
    return re.sub(r"[\s{}^_$]", "", unicodedata.normalize("NFKC", text))


def passes(check: dict, markdown: str) -> bool:
    text = plain(markdown)[-(check.get("last_n") or 0) :]
    match check["type"]:
        case "present" | "absent":
            return (position(check, "text", text) is not None) == (check["type"] == "present")
        case "order":
            before, after = position(check, "before", text), position(check, "after", text)
            return before is not None and after is not None and before < after
        case "table":
            return table_passes(check, markdown)
        case "math":
            return bare_formula(check["math"]) in bare_formula(text)
        case _:
            return len(text) <= check["max_length"]


def main(folder: Path) -> None:
    import pymupdf4llm

    checks = [check for path in sorted(folder.glob("*.jsonl")) for check in read_jsonl(path)]
    readers = {
        "pincite": lambda path: as_text(read_fully(path)),
        "pymupdf4llm": lambda path: pymupdf4llm.to_markdown(str(path), header=False, footer=False),
    }
    totals = Counter(check["type"] for check in checks)
    for name, read in readers.items():
        texts = {pdf: read(folder / "pdfs" / pdf) for pdf in {check["pdf"] for check in checks}}
        passed = Counter(check["type"] for check in checks if passes(check, texts[check["pdf"]]))
        print(
            name,
            ", ".join(f"{kind} {passed[kind]}/{count}" for kind, count in totals.items()),
            f"total {passed.total()}/{len(checks)}",
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
