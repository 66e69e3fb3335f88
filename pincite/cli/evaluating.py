"""`pincite eval`."""

from pathlib import Path
from typing import Annotated

import tomlkit
import typer

from pincite.cli.jobs import materialise
from pincite.cli.options import CorpusOption, JsonOption
from pincite.cli.output import note, print_json, print_rows, say
from pincite.errors import PinciteError
from pincite.warehouse.folder import CorpusFolder


def evaluate(
    questions: Annotated[
        Path | None,
        typer.Option(help="Your own questions, as CSV or JSON Lines. They are remembered, and gate later builds."),
    ] = None,
    beir: Annotated[list[str] | None, typer.Option(help="A BEIR folder, or a set's name to download.")] = None,
    split: Annotated[str | None, typer.Option(help="Which of its qrels to use. Default: test.")] = None,
    qasper: Annotated[list[Path] | None, typer.Option(exists=True, dir_okay=False, help="A QASPER file.")] = None,
    pairs: Annotated[
        list[Path] | None, typer.Option(exists=True, file_okay=False, help="A folder of NAME.pdf with NAME.xml.")
    ] = None,
    ncg: Annotated[
        list[Path] | None, typer.Option(exists=True, dir_okay=False, help="NLPContributionGraph's tar archive.")
    ] = None,
    answers: Annotated[
        bool, typer.Option("--answers", help="Also measure `ask` on the public sets, and any model in [ask.chat].")
    ] = False,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Use this many of a public set's questions or papers.")
    ] = None,
    as_json: JsonOption = False,
    corpus: CorpusOption = None,
) -> None:
    """Measure the corpus, and pincite on any public sets that are named. Writes an HTML report."""
    from pincite.pipelines.evaluate.report import report_file
    from pincite.warehouse import snapshots
    from pincite.warehouse.evaluations import evaluation_rows, load_evaluations

    folder = CorpusFolder.locate(corpus)
    public = {
        "beir": [str(Path(name).resolve()) if Path(name).is_dir() or "/" in name else name for name in beir or []],
        "qasper": [str(path.resolve()) for path in qasper or []],
        "pairs": [str(path.resolve()) for path in pairs or []],
        "ncg": [str(path.resolve()) for path in ncg or []],
    }
    if any(public.values()):
        folder.create()
    settings = folder.settings().evaluation
    if not (snapshots.current(folder) or any(public.values()) or any(settings.model_dump(include={*public}).values())):
        raise PinciteError("There is nothing to measure yet. Run `pincite build`, or name a public set.")
    if questions:
        _remember(folder, questions)
    options = {**public, "split": split, "answers": answers, "limit": limit}
    materialise("evaluate", folder, evaluation={name: value for name, value in options.items() if value})

    evaluations = load_evaluations(folder, snapshots.current(folder))
    if as_json:
        print_json(evaluation_rows(evaluations))
    for evaluation in evaluations:
        if evaluation.figures and not as_json:
            say(f"\n{evaluation.suite}", "bold")
            say(evaluation.about)
            print_rows(
                [
                    {
                        "metric": figure.metric,
                        "arm": figure.arm,
                        "value": f"{figure.value:.3f}",
                        "95% interval": f"{figure.ci_low:.3f} to {figure.ci_high:.3f}",
                        "n": figure.n,
                    }
                    for figure in evaluation.figures
                ]
            )
        for remark in evaluation.notes:
            note(remark, "yellow")
    note(f"\nReport: {report_file(folder)}")


def _remember(folder: CorpusFolder, questions: Path) -> None:
    from pincite.pipelines.evaluate.questions import read_questions

    read_questions(questions)
    with folder.editing(folder.settings_file) as document:
        document.setdefault("evaluation", tomlkit.table())["questions"] = str(questions.resolve())
    note("From now on, a build that is worse on these questions is not published (evaluation.questions).")
