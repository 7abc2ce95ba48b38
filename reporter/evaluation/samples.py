"""Each kind of metric as a Sample: its exact value with its replicates."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from math import inf

import numpy as np

from reporter.evaluation.cases import Cases
from reporter.stats import calibration, formulas
from reporter.stats.catalogue import count_metrics, metric
from reporter.stats.costs import Ledger, Mix, Prices
from reporter.stats.counts import Array, Counts, ratio
from reporter.stats.intervals import Sample
from reporter.stats.metrics import METRICS, CountMetric, CurveMetric
from reporter.stats.resample import Resampler
from reporter.stats.sweep import Sweep, spread_cuts

Samples = dict[str, Sample]
Wanted = Collection[str] | None  # metric keys; None for all

CURVE_METRICS = tuple(declared for declared in METRICS if isinstance(declared, CurveMetric))
RANKING_KEYS = tuple(declared.key for declared in CURVE_METRICS)
LOSS_KEYS = ("brier", "log_loss")
CALIBRATION_KEYS = ("ece", "calibration_intercept", "calibration_slope")


def wants(wanted: Wanted, keys: Iterable[str]) -> bool:
    """Whether one of `keys`, or an average of it, is asked for."""
    return wanted is None or not {metric(key).key for key in wanted}.isdisjoint(keys)


def decisions(truth: Array, flagged: Array, prices: Prices, resampler: Resampler) -> Ledger:
    """The confusion matrix of yes-or-no decisions, with its replicates."""
    cell = truth.view(np.int8) * np.int8(2) + flagged
    return Ledger.of(
        lambda values: Counts.along(resampler.tally(4, cell.__getitem__, values).reshape(-1, 2, 2))[:, 1], prices
    )


def count_sample(declared: CountMetric, counts: Counts, cases: Cases, *, swapped: bool = False) -> Sample:
    """`swapped` gives the metric of the negative class."""

    def formula(counts: Counts, mix: Mix | None) -> Array:
        counts = counts if mix is None else counts.scaled(*mix.factors(counts))
        return declared.formula(counts.swapped() if swapped else counts)

    support = cases.resampler.support(declared.out_of(counts.swapped() if swapped else counts))
    if declared.span[1] == inf:
        # A ratio is undefined in the very replicates that would show its spread, so it takes them in small doses.
        draws = formula(counts.map(lambda cell: cell[0] + (cell - cell[0]) / 1024), cases.mix)
        return Sample(draws[0] + (draws - draws[0]) * 1024, support, declared.span)
    draws = formula(counts, cases.mix)
    binomial = declared.proportion and cases.resampler.case_mass is not None
    if binomial and cases.mix is not None:
        # Only a share of one class, which restating leaves as it is, stays binomial.
        binomial = np.allclose(draws, formula(counts, None), equal_nan=True)
    # Where the few errors happen to weigh little, their variance understates what heavier ones could do.
    most_cases = support if declared.proportion and cases.weight is not None and cases.cluster is None else inf
    grain = 1 / max(float(np.max(support)), 1)
    return Sample(draws, support, declared.span, binomial, grain, most_cases=most_cases)


def count_samples(counts: Counts, cases: Cases, wanted: Wanted = None, *, swapped: bool = False) -> Samples:
    declarations = (declared for declared in count_metrics(cases.config.beta) if wants(wanted, [declared.key]))
    return {declared.key: count_sample(declared, counts, cases, swapped=swapped) for declared in declarations}


def cost_sample(per_case: Array, cases: Cases, dearest_error: float) -> Sample:
    span = (-inf if cases.has_gains else 0, inf)
    return Sample(per_case, cases.independent, span, grain=dearest_error / cases.independent)


def label_cost(ledger: Ledger, prices: Prices, cases: Cases, *, restate: bool = True) -> Sample:
    mix = cases.mix if restate else None
    negative, positive = (1, 1) if mix is None else mix.factors(ledger.counts[0])
    false_alarm, miss = negative * _typical(prices.fp - prices.tn), positive * _typical(prices.fn - prices.tp)
    return cost_sample(ledger.restated(mix).cost_per_case, cases, float(max(false_alarm, miss)))


def _typical(price: float | Array) -> float:
    """Weighted by size: where a few rows carry most of the cost, the next error that matters is one of those."""
    if not isinstance(price, np.ndarray):
        return price
    return float(np.nan_to_num(ratio(price @ price, np.abs(price).sum())))


def cost_samples(per_case: Sample, expected: Sample, cases: Cases, flattery: float = 0) -> Samples:
    mass = float(cases.resampler.total[0])
    per_case = replace(per_case, bias=-flattery)
    total = replace(per_case, draws=per_case.draws * mass, grain=per_case.grain * mass, bias=-flattery * mass)
    # Rounding off the last bits gives a whole total back from its mean.
    total.draws[0] = float(f"{total.draws[0]:.15g}")
    return {"expected_cost": expected, "cost_per_case": per_case, "total_cost": total}


def ranking_samples(exact: Counts, draws: Counts, cases: Cases) -> Samples:
    """Exact values from every cut, and their spread from the replicates at a few."""
    ends = draws[:, -1]
    support = np.minimum(cases.resampler.support(ends.tp), cases.resampler.support(ends.fp))
    exact_fp, drawn_fp = exact.fp, draws.fp
    if cases.mix is not None:
        # Only the ratio of the classes matters to a curve, so scaling the negatives restates it.
        odds = ratio(*cases.mix.factors(ends)).reshape(-1, 1)
        exact_fp, drawn_fp = exact_fp * odds[0], drawn_fp * odds
    samples = {}
    for declared in CURVE_METRICS:
        value, binned = declared.formula(exact.tp, exact_fp), declared.formula(draws.tp, drawn_fp)
        binned += value - binned[0]
        binned[0] = value
        samples[declared.key] = Sample(binned, support)
    return samples


def sweep_samples(sweep: Sweep, cases: Cases, weight: Array | None = None) -> Samples:
    values = None if weight is None else weight.__getitem__
    exact = sweep.exact(values)
    return ranking_samples(exact, sweep.draws(spread_cuts(exact, cases.effort.cuts), values), cases)


def mean_sample(key: str, draws: Array, cases: Cases) -> Sample:
    """A mean over the rows: a loss, or the share of rows of which something is true."""
    if (span := metric(key).span) != (0, 1):
        return Sample(draws, cases.independent, span)
    return Sample(draws, cases.independent, span, cases.resampler.case_mass is not None, grain=1 / cases.independent)


def loss_samples(outcome: Array, probability: Array, cases: Cases) -> Samples:
    """With a column for each label, the mean over the labels that occur."""

    def losses(rows: slice) -> list[Array]:
        said = probability[rows].astype(float, copy=False)
        each = [formulas.squared_error(outcome[rows], said), formulas.surprise(np.abs(~outcome[rows] - said))]
        return each if said.ndim == 1 else [loss[:, cases.class_shares > 0].sum(axis=1) for loss in each]

    means = cases.resampler.means(losses, probability[0].size)
    if probability.ndim == 2:
        means = ratio(means, np.count_nonzero(cases.class_shares))
    return {key: mean_sample(key, draws, cases) for key, draws in zip(LOSS_KEYS, means, strict=True)}


def calibration_samples(outcome: Array, probability: Array, cases: Cases, wanted: Wanted = None) -> Samples:
    resampler = cases.resampler
    draws, noise = calibration.calibration_error(outcome, probability, resampler)
    samples = {"ece": Sample(draws, cases.independent, bias=noise)}
    if wants(wanted, CALIBRATION_KEYS[1:]):
        rarer = min(cases.independent, *map(cases.number, (outcome, ~outcome)))
        fits = calibration.intercept_and_slope(outcome, probability, resampler)
        samples |= {key: Sample(fit, rarer, (-inf, inf)) for key, fit in zip(CALIBRATION_KEYS[1:], fits, strict=True)}
    return samples


def stacked(per_class: list[Samples]) -> Samples:
    """The classes become the last axis."""
    return {
        key: replace(
            first,
            draws=np.stack([samples[key].draws for samples in per_class], axis=-1),
            support=np.array([samples[key].support for samples in per_class]),
        )
        for key, first in per_class[0].items()
    }


def only(samples: Mapping[str, Sample], wanted: Wanted) -> Samples:
    return {key: sample for key, sample in samples.items() if wanted is None or key in wanted}
