"""Whether probabilities come true as often as they say."""

from collections.abc import Sequence

import numpy as np

from reporter.stats.counts import Array, Counts, ratio
from reporter.stats.formulas import log_odds, sigmoid
from reporter.stats.resample import Resampler, chunks

ECE_BINS = 10
WARM_START_ROWS = 50_000
NEWTON_STEPS = 60


def _equal_bins(probability: Array, bins: int) -> Array:
    # The nudge puts 0.29, which is stored as 0.28999…, into the bin that starts at 0.29.
    nudged = probability.astype(float) + 2 * float(np.finfo(probability.dtype).eps)
    return np.asarray(np.minimum((nudged * bins).astype(np.intp), bins - 1))


def calibration_error(outcome: Array, probability: Array, resampler: Resampler) -> tuple[Array, float]:
    """The draws, and how much of the value noise alone may explain: gaps add up whichever way they point."""
    gaps = resampler.tally(
        ECE_BINS,
        lambda rows: _equal_bins(probability[rows], ECE_BINS),
        lambda rows: outcome[rows] - probability[rows].astype(float),
    )
    gaps = ratio(gaps, resampler.total[:, None])
    return np.abs(gaps).sum(axis=1), float(np.nan_to_num(np.abs(gaps[1:] - gaps[0]).sum(axis=1)).mean())


def net_benefit(outcome: Array, probability: Array, resampler: Resampler) -> tuple[Array, Array, Array]:
    """Thresholds from 1% to 99%, and Vickers and Elkin's net benefit of the model and of treating everyone."""
    totals = resampler.totals(200, lambda rows: _equal_bins(probability[rows], 100) + 100 * outcome[rows])
    counts = Counts.along(totals.reshape(2, 100))[99:0:-1]
    thresholds = np.arange(1, 100) / 100
    odds = thresholds / (1 - thresholds)
    model, everyone = counts.tp - odds * counts.fp, counts.positives - odds * counts.negatives
    return thresholds, model / counts.total, everyone / counts.total


def reliability(outcome: Array, probability: Array, resampler: Resampler) -> tuple[Array, Array]:
    """The mean probability and the observed share in each pool of an isotonic fit.

    The rows are first summed into narrow steps of log odds, which are as fine among rare positives as near a half.
    """
    step = np.empty(len(probability), np.int16)
    for rows in chunks(len(step)):
        step[rows] = (log_odds(probability[rows]).clip(-12, 12) + 12) * 16
    per_step = (
        resampler.totals(385, step.__getitem__, values)
        for values in (None, outcome.__getitem__, probability.__getitem__)
    )
    pools: list[tuple[float, float, float]] = []
    for mass, observed, predicted in zip(*(totals.tolist() for totals in per_step), strict=True):
        while mass and pools and pools[-1][1] * mass >= observed * pools[-1][0]:
            earlier = pools.pop()
            mass, observed, predicted = mass + earlier[0], observed + earlier[1], predicted + earlier[2]
        if mass:
            pools.append((mass, observed, predicted))
    masses, outcomes, probabilities = np.array(pools).T
    return probabilities / masses, outcomes / masses


def intercept_and_slope(outcome: Array, probability: Array, resampler: Resampler) -> tuple[Array, Array]:
    """Draws of the two logistic recalibration fits; NaN where the likelihood has no maximum."""
    logit = np.empty(len(probability))
    for rows in chunks(len(logit)):
        logit[rows] = log_odds(probability[rows])
    lowest, highest = _ranges(outcome, logit, resampler.mass)
    undefined = np.full(1 + len(resampler.times_drawn), np.nan)
    if not np.isfinite(lowest).all():
        return undefined, undefined
    intercept = _fit(outcome, logit, resampler, free=1)
    slope = _fit(outcome, logit, resampler, free=2) if lowest.max() < highest.min() else None
    return undefined if intercept is None else intercept[0], undefined if slope is None else slope[1]


def _ranges(outcome: Array, logit: Array, mass: Array | None) -> tuple[Array, Array]:
    """The lowest and the highest logit of each class."""
    lowest, highest = np.full(2, np.inf), np.full(2, -np.inf)
    for rows in chunks(len(logit)):
        counted = slice(None) if mass is None else mass[rows] > 0
        truth, values = outcome[rows][counted].astype(np.intp), logit[rows][counted]
        np.minimum.at(lowest, truth, values)
        np.maximum.at(highest, truth, values)
    return lowest, highest


def _fit(outcome: Array, logit: Array, resampler: Resampler, free: int) -> Array | None:
    """Fits the intercept (`free` = 1), or it and the slope. A replicate is one Newton step from the exact fit."""
    mass, start = resampler.mass, np.array([0.0, 1.0])
    if (stride := len(logit) // WARM_START_ROWS) > 1:
        few = slice(None, None, stride)
        rough = _newton(outcome[few].copy(), logit[few].copy(), None if mass is None else mass[few].copy(), start, free)
        start = start if rough is None else rough[0]
    fit = _newton(outcome, logit, mass, start, free)
    if fit is None:
        return None
    coefficients, information = fit

    def gradient(rows: slice) -> Sequence[Array]:
        residual = outcome[rows] - sigmoid(coefficients[0] + coefficients[1] * logit[rows])
        return [residual] if free == 1 else [residual, residual * logit[rows]]

    steps = np.linalg.solve(information / resampler.total[0], np.nan_to_num(resampler.means(gradient)))
    return np.asarray(coefficients[:free, None] + steps)


def _newton(outcome: Array, logit: Array, mass: Array | None, start: Array, free: int) -> tuple[Array, Array] | None:
    coefficients, step, last = start.copy(), np.zeros(free), np.zeros(free)
    for _ in range(NEWTON_STEPS):
        gradient, information = _derivatives(outcome, logit, mass, coefficients, free)
        if gradient @ step < -0.5 * (last @ step):
            # The step overshot the maximum by far: go back half of it.
            step /= 2
            coefficients[:free] -= step
            continue
        if not np.linalg.cond(information) < 1e14:
            return None
        step, last = np.linalg.solve(information, gradient), gradient
        # Far out, the likelihood is nearly straight and a full step would fly off.
        step /= max(1, np.abs(step).max() / (2 + np.abs(coefficients).max()))
        coefficients[:free] += step
        if np.abs(step).max() < 1e-3:  # each step squares the error, and `_fit` takes one more
            return coefficients, information
    return None


def _derivatives(outcome: Array, logit: Array, mass: Array | None, at: Array, free: int) -> tuple[Array, Array]:
    gradient, information = np.zeros(2), np.zeros((2, 2))
    for rows in chunks(len(logit)):
        x = logit[rows]
        fitted = sigmoid(at[0] + at[1] * x)
        residual, curvature = outcome[rows] - fitted, fitted * (1 - fitted)
        if mass is not None:
            residual, curvature = residual * mass[rows], curvature * mass[rows]
        gradient[0] += residual.sum()
        information[0, 0] += curvature.sum()
        if free == 2:
            curvature *= x
            gradient[1] += np.einsum("i,i", residual, x)
            information[1] += curvature.sum(), np.einsum("i,i", curvature, x)
    information[0, 1] = information[1, 0]
    return gradient[:free], information[:free, :free]
