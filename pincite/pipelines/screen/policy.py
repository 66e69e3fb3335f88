"""What follows from a document's scores and the user's reviews. Changing either recomputes nothing."""

from collections.abc import Mapping
from typing import NamedTuple

from pincite.digest import digest
from pincite.pipelines.context import Build
from pincite.pipelines.screen.stage import second_look_key
from pincite.schemas.decisions import Verdict
from pincite.schemas.records import Mark
from pincite.schemas.tables import Action
from pincite.text.clean import page_ranges
from pincite.text.fold import squeezed


class Finding(NamedTuple):
    mark: Mark
    score: float
    action: Action | None  # None: visible, and cleared
    fingerprint: str  # names this text in this paper, however the file is saved


def judge(
    build: Build, marks: list[Mark], text_hash: str, opinions: Mapping[str, float], reviews: Mapping[str, Verdict]
) -> list[Finding]:
    settings = build.settings.screen
    findings = []
    for mark in marks:
        key = second_look_key(build, mark)
        score = opinions.get(key, 1.0) if key else mark["score"]  # a second look that failed clears nothing
        fingerprint = digest(text_hash, squeezed(mark["text"]))
        action: Action | None
        if mark["technique"] == "visible":
            action = "flagged" if score >= settings.flag_at else None
        elif score < settings.hold_at:
            action = "dropped"
        else:
            action = "released" if reviews.get(fingerprint) == "release" else "held"
        findings.append(Finding(mark, score, action, fingerprint))
    return findings


def hold_reason(findings: list[Finding], reviews: Mapping[str, Verdict]) -> str | None:
    """Describes the finding without quoting it, and without blame: venues insert such text too."""
    held = [finding for finding in findings if finding.action == "held"]
    if not held:
        return None
    pages = [page for finding in held if (page := finding.mark["page"])]
    techniques = ", ".join(sorted({finding.mark["technique"] for finding in held}))
    where = f" on {page_ranges(pages)}" if pages else ""
    next_step = "it was dropped in review" if is_dropped(held, reviews) else "`pincite review` shows it"
    return f"text that a reader cannot see{where} ({techniques}) seems addressed to a language model; {next_step}"


def is_dropped(findings: list[Finding], reviews: Mapping[str, Verdict]) -> bool:
    return any(reviews.get(finding.fingerprint) == "drop" for finding in findings)
