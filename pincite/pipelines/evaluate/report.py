"""The evaluation report: one HTML file that loads nothing else."""

from pathlib import Path

import jinja2

from pincite.files import write_text
from pincite.warehouse import snapshots
from pincite.warehouse.evaluations import load_evaluations
from pincite.warehouse.folder import CorpusFolder


def report_file(folder: CorpusFolder) -> Path:
    return folder.evaluations / "report.html"


def write_report(folder: CorpusFolder) -> Path:
    evaluations = [
        found for found in load_evaluations(folder, snapshots.current(folder)) if found.figures or found.notes
    ]
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined)
    write_text(report_file(folder), template.render(evaluations=evaluations))
    return report_file(folder)
