"""Means and shares with their 95% intervals."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from pincite.schemas.evaluations import Figure

_Z = 1.959964
_RESAMPLES = 2000


def share(arm: str, metric: str, count: int, n: int) -> Figure:
    """With Wilson's interval, which stays honest at 0 and 1, where a bootstrap has no width."""
    centre = (count + _Z**2 / 2) / (n + _Z**2)
    margin = _Z * math.sqrt(count * (n - count) / n + _Z**2 / 4) / (n + _Z**2)
    low, high = (centre - margin if count else 0), (centre + margin if count < n else 1)
    return Figure(arm=arm, metric=metric, value=count / n, n=n, ci_low=low, ci_high=high)


def mean(arm: str, metric: str, values: Sequence[float]) -> Figure:
    if set(values) <= {0, 1}:
        return share(arm, metric, round(sum(values)), len(values))
    return ratio(arm, metric, [(value, 1) for value in values], len(values))


def difference(arm: str, metric: str, first: Mapping[str, float], second: Mapping[str, float]) -> Figure:
    """The mean of `first` less `second`, item by item, with a paired bootstrap."""
    return ratio(arm, metric, [(first[item] - second[item], 1) for item in first], len(first))


def ratio(arm: str, metric: str, groups: Sequence[tuple[float, float]], n: int) -> Figure:
    """One sum over another. Whole groups are resampled, since the sentences of one paper fail together."""
    parts = np.array(groups, dtype=float)
    random = np.random.default_rng(0)
    sums = np.array([parts[random.integers(len(parts), size=len(parts))].sum(axis=0) for _ in range(_RESAMPLES)])
    sums = sums[sums[:, 1] > 0]
    low, high = np.percentile(sums[:, 0] / sums[:, 1], [2.5, 97.5])
    return Figure(arm=arm, metric=metric, value=parts[:, 0].sum() / parts[:, 1].sum(), n=n, ci_low=low, ci_high=high)


def shares_by_paper(arm: str, counts: Mapping[str, Sequence[tuple[int, int]]]) -> list[Figure]:
    """For each metric, how many were right of how many in each paper."""
    return [
        ratio(arm, metric, groups, n) if len(groups) > 1 and 0 < right < n else share(arm, metric, right, n)
        for metric, groups in counts.items()
        for right, n in [(sum(group[0] for group in groups), sum(group[1] for group in groups))]
        if n
    ]


def precision_and_recall(arm: str, name: str, papers: Sequence[tuple[int, int, int]]) -> list[Figure]:
    """From how many were right, found and wanted in each paper. F1's n is the number wanted."""
    counts = {
        f"{name}: precision": [(right, found) for right, found, _ in papers],
        f"{name}: recall": [(right, wanted) for right, _, wanted in papers],
    }
    halves = [(2 * right, found + wanted) for right, found, wanted in papers]
    n = sum(wanted for *_, wanted in papers)
    return [*shares_by_paper(arm, counts), *([ratio(arm, f"{name}: F1", halves, n)] if n else [])]
