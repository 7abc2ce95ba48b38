"""Counts at every threshold that matters, from one pass that places each row on a step of the curve."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reporter.stats.counts import Array, Counts, ratio
from reporter.stats.resample import PerRow, Resampler, chunks


def _places(edges: Array, scores: Array) -> Array:
    """The step of each score. Sorted queries make the search several times faster, even counting the sort."""
    order = np.argsort(scores)
    step = np.empty(len(scores), np.int32)
    step[order] = np.searchsorted(edges, scores[order], side="right") - 1
    return step


@dataclass(frozen=True)
class Sweep:
    """Cut 0 flags no one, cut i flags scores from the i-th highest edge up, and the last cut flags everyone.

    Each positive's score has a step to itself and the negatives between two of them share one, which loses nothing:
    ROC and precision-recall curves turn, and costs are least, only at a positive's score.
    """

    edges: Array  # rising
    cell: Array  # 2 * step + truth; (rows, classes) where all classes are pooled
    resampler: Resampler

    @classmethod
    def of(cls, truth: Array, scores: Array, resampler: Resampler, thresholds: Array | None = None) -> Self:
        """`thresholds` are further places where the curve must be exact."""
        positives = np.unique(scores[truth])
        extra = () if thresholds is None else (thresholds,)
        edges = np.unique(np.concatenate([positives, np.nextafter(positives, np.inf), [-np.inf], *extra]))
        cell = np.empty(scores.shape, np.int32)
        for rows in chunks(len(scores), scores[0].size, size=1 << 18):
            cell[rows] = 2 * _places(edges, scores[rows].ravel()).reshape(truth[rows].shape) + truth[rows]
        return cls(edges, cell, resampler)

    def cut_at(self, thresholds: Array | float) -> Array:
        return np.asarray(len(self.edges) - np.searchsorted(self.edges, thresholds))

    def threshold_at(self, cuts: Array | int) -> Array:
        return np.where(np.equal(cuts, 0), np.inf, self.edges[-np.asarray(cuts)])

    def exact(self, values: PerRow | None = None) -> Counts:
        """Counts, or sums of `values`, at every cut."""
        totals = self.resampler.totals(2 * len(self.edges), self.cell.__getitem__, values)
        return Counts.along(totals.reshape(-1, 2).T)

    def draws(self, cuts: Array, values: PerRow | None = None, *, paired: bool = True) -> Counts:
        """The same with replicates, at a few rising `cuts` that include the first and the last."""
        bins = len(cuts) - 1
        bin_of_step = np.repeat(np.arange(bins, dtype=np.int16), np.diff(cuts)[::-1])
        bin_of_cell = np.stack([bin_of_step, bin_of_step + bins], axis=1).ravel()
        tally = self.resampler.tally if paired else self.resampler.tally_unpaired
        draws = tally(2 * bins, lambda rows: bin_of_cell.take(self.cell[rows]), values)
        return Counts.along(draws.reshape(-1, 2, bins))

    def influence(self, exact: Counts, count: Array | None) -> Array:
        """Each row's share in the error of the AUC: DeLong's covariance of two models is the dot product of theirs."""
        positives, negatives = exact.tp[-1], exact.fp[-1]
        table = np.empty((len(self.edges), 2), np.float32)
        for truth, own, other in ((0, exact.fp, exact.tp), (1, exact.tp, exact.fp)):
            above = (other[1:] + other[:-1]) / (2 * other[-1])
            centred = above - np.diff(own) @ above / own[-1]
            cases = (positives if truth else negatives) / (self.resampler.case_mass or 1)
            table[::-1, truth] = (-centred if truth else centred) / np.sqrt(cases * (cases - 1))
        influence = np.empty(len(self.cell), np.float32)
        for rows in chunks(len(self.cell)):
            influence[rows] = table.take(self.cell[rows]) * (1 if count is None else np.sqrt(count[rows]))
        return influence


def spread_cuts(counts: Counts, number: int) -> Array:
    """About `number` cuts that trace the curve: evenly along it, and evenly among the positives."""
    last = len(counts.tp) - 1
    if last <= number:
        return np.arange(last + 1)
    recall = np.nan_to_num(ratio(counts.tp, counts.tp[-1]))
    along = recall + np.nan_to_num(ratio(counts.fp, counts.fp[-1]))
    marks = [np.searchsorted(path, np.linspace(0, path[-1], number // 2)) for path in (recall, along)]
    return np.unique(np.concatenate([*marks, [last]]))
