"""Train the claim classifier: `python training/train_claims.py EVAL_DATA_FOLDER`.

Key claims are learnt from four fifths of NLPContributionGraph's training papers, and kinds from CSAbstruct's
training split. The score is shifted so that 0.5 is where F1 is best in cross-validation.
"""

import json
import sys
import warnings
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from pincite.pipelines.claims import features
from pincite.pipelines.claims.classifier import LEARNT_KINDS, WEIGHTS
from pincite.pipelines.claims.sentences import Sentence, read_sentences, words_of
from pincite.pipelines.evaluate.ncg_data import read_ncg

FOLDS = 5
NETWORKS = 4  # averaged, and stored as one wide one
SMALLEST_WEIGHT = 0.02


def matrix(rows: list[list[int]]) -> csr_matrix:
    values = np.concatenate([np.full(len(row), features.length_scale(row)) for row in rows])
    return csr_matrix((values, np.concatenate(rows), np.cumsum([0, *map(len, rows)])), (len(rows), features.BUCKETS))


def pruned(weights: np.ndarray) -> np.ndarray:
    return np.where(abs(weights) < SMALLEST_WEIGHT, 0, weights.round(2)).astype(np.float16)


def fit_linear(rows: csr_matrix, labels: np.ndarray) -> np.ndarray:
    model = LogisticRegression(C=0.1, solver="liblinear", dual=True, class_weight={1: 3}, random_state=0)
    return pruned(model.fit(rows, labels).coef_[0])


def fit_network(rows: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    scaler = StandardScaler().fit(rows)
    networks = [
        MLPClassifier((32,), alpha=0.03, max_iter=20, random_state=seed).fit(scaler.transform(rows), labels)
        for seed in range(NETWORKS)
    ]
    hidden = np.hstack([network.coefs_[0] for network in networks]) / scaler.scale_[:, None]
    return {
        "hidden": hidden,
        "hidden_bias": np.hstack([network.intercepts_[0] for network in networks]) - scaler.mean_ @ hidden,
        "output": np.hstack([network.coefs_[1][:, 0] for network in networks]) / NETWORKS,
        "output_bias": np.mean([network.intercepts_[1] for network in networks]),
    }


def train_key_claims(data: Path) -> dict[str, np.ndarray]:
    papers = [paper for paper in read_ncg(data / "ncg-train.tar.gz") if not paper.is_left_out]
    by_paper = [
        list(
            read_sentences(
                [{"kind": "paragraph", "section": None, "text": line.strip() or "."} for line in paper.lines]
            )
        )
        for paper in papers
    ]
    sentences = [sentence for own in by_paper for sentence in own]
    labels = np.array([s.ordinal in paper.key_lines for paper, own in zip(papers, by_paper, strict=True) for s in own])
    # Folds keep a research topic's papers together, as far as their sizes allow, since users' topics will be new.
    folds = np.array([number * FOLDS // len(papers) for number, own in enumerate(by_paper) for _ in own])
    words, places = (matrix(list(map(kind, sentences))) for kind in (features.word_buckets, features.place_buckets))

    # The network must learn from logits of sentences that the linear model has not seen.
    by_words, by_place = np.zeros((2, len(sentences)))
    for fold in range(FOLDS):
        weights = fit_linear((words + places)[folds != fold], labels[folds != fold]).astype(float)
        by_words[folds == fold], by_place[folds == fold] = (
            words[folds == fold] @ weights,
            places[folds == fold] @ weights,
        )
    bounds = pairwise(np.cumsum([0, *map(len, by_paper)]))
    context = np.vstack(
        [
            features.in_context(sentences[first:last], by_words[first:last], by_place[first:last])
            for first, last in bounds
        ]
    )

    logits = np.zeros(len(sentences))
    for fold in range(FOLDS):
        network = fit_network(context[folds != fold], labels[folds != fold])
        hidden = np.maximum(context[folds == fold] @ network["hidden"] + network["hidden_bias"], 0)
        logits[folds == fold] = hidden @ network["output"] + network["output_bias"]
    order = np.argsort(-logits)
    f1 = 2 * np.cumsum(labels[order]) / (np.arange(len(order)) + 1 + sum(len(paper.key_lines) for paper in papers))
    print(f"key claims: {len(papers)} papers, F1 in cross-validation {f1.max():.3f}")

    network = fit_network(context, labels)
    network["output_bias"] -= logits[order[f1.argmax()]]
    return {"key": fit_linear(words + places, labels), **network}


def read_abstracts(path: Path) -> tuple[csr_matrix, csr_matrix, list[int]]:
    words, places, labels = [], [], []
    for abstract in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        for index, (text, label) in enumerate(zip(abstract["sentences"], abstract["labels"], strict=True)):
            padded = [*words_of(text), "", ""][: max(2, len(words_of(text)))]
            words.append(features.word_buckets(Sentence(0, 0, 0, padded, "abstract", (), 0)))
            places.append(features.abstract_buckets(index, len(abstract["sentences"])))
            labels.append(LEARNT_KINDS.index(label))
    return matrix(words), matrix(places), labels


def train_kinds(data: Path) -> dict[str, np.ndarray]:
    words, places, labels = read_abstracts(data / "csabstruct" / "train.jsonl")
    # Each sentence is seen with and without its position, since only an abstract's sentences have one.
    model = LogisticRegression(C=0.15, max_iter=200).fit(vstack([words + places, words]), labels * 2)
    weights = pruned(model.coef_.T)
    words, places, labels = read_abstracts(data / "csabstruct" / "test.jsonl")
    right = ((words + places) @ weights.astype(float) + model.intercept_).argmax(axis=1) == labels
    print(f"kinds: accuracy {right.mean():.3f} on CSAbstruct's {len(labels)} test sentences")
    return {"kinds": weights, "kinds_bias": model.intercept_}


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)  # stopping the networks early is what regularises them
    folder = Path(sys.argv[1])
    np.savez_compressed(WEIGHTS, **train_key_claims(folder), **train_kinds(folder))
