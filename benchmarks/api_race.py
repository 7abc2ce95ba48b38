"""Prints the median seconds of `reporter.evaluate` and of scikit-learn's point metrics, on frames in memory."""

import time
from collections.abc import Callable
from statistics import median

from sklearn import metrics
from synthetic import COSTS, binary_frames

import reporter

FRAMES = list(binary_frames(10_000))
OF_SCORES = (
    metrics.roc_curve,
    metrics.roc_auc_score,
    metrics.precision_recall_curve,
    metrics.average_precision_score,
    metrics.brier_score_loss,
    metrics.log_loss,
)
OF_LABELS = (
    metrics.confusion_matrix,
    metrics.accuracy_score,
    metrics.balanced_accuracy_score,
    metrics.precision_score,
    metrics.recall_score,
    metrics.f1_score,
    metrics.matthews_corrcoef,
    metrics.cohen_kappa_score,
)


def ours() -> None:
    reporter.evaluate({"costs": COSTS, "models": [{"predictions": frame} for frame in FRAMES]})


def theirs() -> None:
    for frame in FRAMES:
        truth, score = frame["y_true"].to_numpy(), frame["score"].to_numpy()
        for metric in OF_SCORES:
            metric(truth, score)
        for metric in OF_LABELS:
            metric(truth, score >= 1 / 6)


def seconds(work: Callable[[], None]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


if __name__ == "__main__":
    turns = [(seconds(ours), seconds(theirs)) for _ in range(12)][1:]  # the first turn imports
    print(*map(median, zip(*turns, strict=True)))
