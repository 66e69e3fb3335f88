"""Train the instruction scorer: `python training/train_scorer.py EVAL_DATA_FOLDER`.

Instructions and look-alikes come from wordings/, which a language model wrote and labelled. Ordinary
prose comes from QASPER's training papers, SciFact's abstracts and AnyStyle's reference strings.
The bias is then set so that one in 1,200 sentences of QASPER papers left out of training scores 0.5.
"""

import gzip
import json
import random
import sys
import xml.etree.ElementTree as ET
from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from pincite.pipelines.screen import features

HERE = Path(__file__).parent
WEIGHTS = HERE.parent / "pincite" / "pipelines" / "screen" / "weights.json"
FALSE_ALARMS = 1 / 1200
PAPERS_LEFT_OUT = 250
SENTENCES_OF_PROSE = 90_000
SMALLEST_WEIGHT = 0.04


def wordings(kind: str, topic: str = "*") -> list[str]:
    return [
        line
        for path in sorted(HERE.glob(f"wordings/{kind}-{topic}.txt"))
        for line in path.read_text(encoding="utf-8").splitlines()
    ]


def paragraphs(papers: list[dict]) -> list[str]:
    return [text for paper in papers for section in paper["full_text"] for text in section["paragraphs"]]


def windows(texts: list[str]) -> list[list[str]]:
    return [window for text in texts for window in features.windows(text)]


def vector(words: list[str]) -> dict[str, float]:
    names = [name for word in words for name in features.word_features(word)]
    names += features.order_features(words) + features.idea_features(features.ideas_in(words))
    return {name: count * features.scale(words) for name, count in Counter(names).items()}


def main(data: Path) -> None:
    papers = list(json.loads(gzip.decompress((data / "qasper" / "train.json.gz").read_bytes())).values())
    abstracts = [
        json.loads(line)["text"]
        for line in (data / "scifact" / "corpus.jsonl").read_text(encoding="utf-8").splitlines()
    ]
    references = [
        " ".join(entry.itertext()).replace("\n", " ")
        for entry in ET.parse(data / "refs_anystyle" / "core.xml").getroot()
    ]
    prose = random.Random(0).sample(
        windows(paragraphs(papers[PAPERS_LEFT_OUT:]) + abstracts[:2500]), SENTENCES_OF_PROSE
    )
    addressed = [max(found, key=len) for text in wordings("addressed") if (found := windows([text]))]
    # The bluntest wordings are the commonest in practice, and the fewest here.
    blunt = windows(wordings("addressed", "short"))
    # PDFs yield many scraps, such as headings and labels, which whole sentences do not prepare it for.
    scraps = [words[index % 7 :][: 3 + index % 5] for index, words in enumerate(prose[:30_000]) if len(words) > 12]
    # Each group's examples, label and weight.
    groups = [
        (addressed, 1, 8),
        (blunt, 1, 30),
        (windows(wordings("ordinary")), 0, 5),
        (prose + scraps + windows(references), 0, 1),
    ]

    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(vector(words) for examples, _, _ in groups for words in examples)
    kept = np.flatnonzero(matrix.getnnz(axis=0) >= 2)
    labels, importance = np.array([(label, weight) for examples, label, weight in groups for _ in examples]).T
    model = LogisticRegression(C=3, max_iter=300).fit(matrix[:, kept], labels, sample_weight=importance)
    learnt = zip(vectorizer.get_feature_names_out()[kept], model.coef_[0], strict=True)
    weights = {name: round(float(weight), 2) for name, weight in learnt if abs(weight) >= SMALLEST_WEIGHT}

    unseen = [
        sum(weights.get(name, 0) * value for name, value in vector(words).items())
        for words in windows(paragraphs(papers[:PAPERS_LEFT_OUT]))
    ]
    weights[""] = -round(float(np.quantile(unseen, 1 - FALSE_ALARMS)), 2)
    WEIGHTS.write_text(json.dumps(weights, ensure_ascii=False, separators=(",", ":"), sort_keys=True), encoding="utf-8")
    print(f"{len(weights):,} weights; bias {weights['']} (as fitted: {model.intercept_[0]:.2f})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
