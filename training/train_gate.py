"""Fit the evidence gate of `pincite ask`: `python training/train_gate.py SCIFACT_FOLDER CORPUS`.

CORPUS is a build of SciFact's corpus.jsonl. Each evidence claim of the train split is asked with its sources
present and then removed, and a logistic regression learns to tell which. The threshold is the one that leaves
the same room above both aims, under cross-validation.
"""

import json
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

import pincite
from pincite.pipelines.evaluate.beir import read_questions, with_evidence
from pincite.pipelines.evaluate.declining import source_ids, without_papers
from pincite.query.answers.evidence import GATE_FILE, Signals, gather_evidence
from pincite.query.tools.scope import Scope

AIM_ANSWERED, AIM_DECLINED = 0.75, 0.80
NAMES = list(Signals.__annotations__)


def signals(corpus, questions) -> np.ndarray:
    found = (gather_evidence(Scope(corpus), question.text).signals for question in questions)
    return np.array([[one[name] for name in NAMES] for one in found], float)


def fit(present: np.ndarray, removed: np.ndarray, groups: list[str]) -> dict[str, float]:
    rows, labels = np.vstack([present, removed]), np.repeat([1, 0], len(present))
    model = LogisticRegression(C=3, max_iter=2000)
    scores = cross_val_predict(model, rows, labels, groups=groups * 2, cv=GroupKFold(5), method="decision_function")

    def rates(threshold: float) -> tuple[float, float]:
        return np.mean(scores[labels == 1] >= threshold), np.mean(scores[labels == 0] < threshold)

    threshold = max(scores, key=lambda one: min(np.subtract(rates(one), (AIM_ANSWERED, AIM_DECLINED))))
    print("Cross-validated: {:.3f} answered, {:.3f} declined".format(*rates(threshold)))
    model.fit(rows, labels)
    weights = {"bias": model.intercept_[0] - threshold, **dict(zip(NAMES, model.coef_[0], strict=True))}
    return {name: round(float(weight), 3) for name, weight in weights.items()}


def main(folder: Path, corpus_folder: Path) -> None:
    questions = with_evidence(folder, read_questions(folder, "train"))
    with pincite.open(corpus_folder) as corpus:
        sources = [source_ids(corpus, question) for question in questions]
        with without_papers(corpus, set().union(*sources)) as rest:
            weights = fit(signals(corpus, questions), signals(rest, questions), list(map(min, sources)))
    GATE_FILE.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
