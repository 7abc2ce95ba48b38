"""Thresholds in the user's own terms."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from reporter.stats.counts import Array
from reporter.stats.thresholds import shortest_between

QUANTILES = 2000
GRID_STEPS = 40


@dataclass(frozen=True)
class Scale:
    """A model's scores in rising order. `sign` is -1 where the file's scores fall with the class."""

    ordered: Array
    sign: int

    @classmethod
    def of(cls, scores: Array, *, lower_is_positive: bool) -> Self:
        return cls(np.sort(scores), -1 if lower_is_positive else 1)

    def inward(self, threshold: float) -> float:
        return self.rounded(self.sign * threshold)

    def rounded(self, threshold: float) -> float:
        """As the scores are, so that a single-precision 0.7 is at a threshold of 0.7."""
        with np.errstate(over="ignore"):
            return float(self.ordered.dtype.type(threshold))

    def written(self, score: float) -> float:
        """A single-precision score differs from the decimal that it is written as."""
        return float(str(self.ordered.dtype.type(score)))

    def around(self, threshold: float) -> tuple[float, float]:
        """The highest score that is not flagged and the lowest that is; infinite where there is none."""
        nearest = self.ordered.dtype.type(threshold)
        place = int(np.searchsorted(self.ordered, nearest, side="left" if float(nearest) >= threshold else "right"))
        below = float(self.ordered[place - 1]) if place else -np.inf
        return below, float(self.ordered[place]) if place < len(self.ordered) else np.inf

    def text(self, threshold: float) -> str | None:
        """The shortest threshold, in the file's direction, that flags the same cases; None for no one."""
        below, lowest = self.around(threshold)
        return None if lowest == np.inf else self.shortest(below, lowest)

    def shortest(self, below: float, lowest: float) -> str:
        # A reader may compare the scores as stored or as written.
        text = shortest_between(max(below, self.written(below)), min(lowest, self.written(lowest)))
        return text if self.sign == 1 or text == "0" else text[1:] if text.startswith("-") else f"-{text}"

    def quantiles(self) -> Array:
        """The lowest score among the top 0.05% of rows, the top 0.1%, and so on."""
        top = np.arange(1, QUANTILES + 1) * len(self.ordered) // QUANTILES
        return self.ordered[-top[top > 0]].astype(float)

    def grid(self, *, probabilities: bool) -> Array:
        """Evenly spaced thresholds, rising."""
        if probabilities:
            return np.sort([self.inward(step / GRID_STEPS) for step in range(GRID_STEPS + 1)])
        lowest, highest = float(self.ordered[0]), float(self.ordered[-1])
        return np.linspace(lowest, highest if highest > lowest else lowest + max(1, abs(lowest)), GRID_STEPS + 1)
