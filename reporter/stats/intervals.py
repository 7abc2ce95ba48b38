"""95% intervals from replicates.

Percentile intervals are too narrow on small test sets, so the replicates give only a variance, and the interval
takes the shape that suits the metric's range.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

from reporter.stats.counts import Array

Z = 1.959963984540054
FEWEST_CASES = 1.5  # two cases, allowing for the noise in an estimated support


@dataclass(frozen=True)
class Sample:
    """A metric's exact value, `draws[0]`, and its replicates. Further axes are classes or thresholds."""

    draws: Array
    support: Array | float  # how many independent cases it rests on
    span: tuple[float, float] = (0, 1)
    binomial: bool = False  # a plain proportion of `support` cases
    grain: float = 0  # how far one more error would move it
    drift: Array | None = None  # the full sample's value at each replicate's own threshold
    bias: Array | float = 0  # how far luck may have pushed it up, or down if negative
    most_cases: Array | float = inf  # it is never surer than a proportion of this many

    @property
    def value(self) -> Array:
        return np.asarray(self.draws[0])

    @property
    def variance(self) -> Array:
        return variance(self.draws[1:]) + (0 if self.drift is None else variance(self.drift))

    @property
    def freedom(self) -> Array:
        """Degrees of freedom: the blocks and replicates limit them too."""
        return np.asarray(np.clip(np.subtract(self.support, 1), 1, len(self.draws) / 2))


def variance(replicates: Array) -> Array:
    """Over the replicates in which the metric is defined."""
    defined = np.isfinite(replicates)
    if defined.all():
        return np.asarray(replicates.var(axis=0))
    with np.errstate(divide="ignore", invalid="ignore"):
        number = defined.sum(axis=0)
        mean = np.where(defined, replicates, 0).sum(axis=0) / number
        return np.asarray(np.square(np.where(defined, replicates - mean, 0)).sum(axis=0) / number)


def student(z: float, freedom: Array | float) -> Array:
    """The t quantile that matches a normal one, by Wallace's approximation; it errs on the wide side."""
    return np.asarray(np.sqrt(freedom * np.expm1((z * (8 * freedom + 3) / (8 * freedom + 1)) ** 2 / freedom)))


def normal_equivalent(t: float, freedom: float) -> float:
    """The inverse of `student`."""
    return float((8 * freedom + 1) / (8 * freedom + 3) * np.sqrt(freedom * np.log1p(t * t / freedom)))


def wilson(share: Array, cases: Array | float, z: Array | float = Z) -> tuple[Array, Array]:
    pull = z * z / cases
    half = np.sqrt(pull * share * (1 - share) + pull * pull / 4)
    low, high = (share + pull / 2 - half) / (1 + pull), (share + pull / 2 + half) / (1 + pull)
    return np.where(share <= 0, 0, low), np.where(share >= 1, 1, high)


def interval(sample: Sample) -> tuple[Array, Array]:
    """NaN where there is too little data."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        shape = _bounded if sample.span[1] < inf else _positive if sample.span[0] == 0 else _unbounded
        low, high = (
            wilson(sample.value, sample.support) if sample.binomial else shape(sample, student(Z, sample.freedom))
        )
        known = (sample.binomial | (sample.support >= FEWEST_CASES)) & np.isfinite(low + high) & (low < high)
    low = np.maximum(np.minimum(low - np.maximum(sample.bias, 0), sample.value), sample.span[0])
    high = np.minimum(np.maximum(high - np.minimum(sample.bias, 0), sample.value), sample.span[1])
    return np.where(known, low, np.nan), np.where(known, high, np.nan)


def _bounded(sample: Sample, t: Array) -> tuple[Array, Array]:
    """Wilson's, for as many cases as would give this variance; at a bound, for the cases that it rests on."""
    bottom, width = sample.span[0], sample.span[1] - sample.span[0]
    share = np.clip((sample.value - bottom) / width, 0, 1)
    spread, error = share * (1 - share), sample.variance / width**2
    varies = (spread > 1e-12) & (error > 1e-24)
    cases = np.where(varies, np.minimum(spread / error, sample.most_cases), sample.support)
    low, high = wilson(share, cases, np.where(varies, t, Z))
    return bottom + width * low, bottom + width * high


def _positive(sample: Sample, t: Array) -> tuple[Array, Array]:
    """A sum of a few dear errors is skewed like a gamma variable (Fay and Feuer); the rest are symmetric in logs."""
    value, error = sample.value, sample.variance
    if not sample.grain:
        factor = np.exp(t * np.sqrt(error) / value)
        return value / factor, value * factor
    # Half an error more on the high side: the next one may be of the dearest kind, even where none was seen.
    low = np.where(value > 0, _gamma_quantile(value, np.maximum(error, (sample.grain / 2) ** 2), -t), 0)
    return low, _gamma_quantile(value + sample.grain / 2, error + sample.grain**2 / 2, t)


def _gamma_quantile(mean: Array, error: Array, z: Array) -> Array:
    """Wilson and Hilferty's cube."""
    spread = error / (9 * mean * mean)
    return np.asarray(mean * np.maximum(1 - spread + z * np.sqrt(spread), 0) ** 3)


def _unbounded(sample: Sample, t: Array) -> tuple[Array, Array]:
    half = t * np.sqrt(sample.variance + sample.grain**2)
    return sample.value - half, sample.value + half
