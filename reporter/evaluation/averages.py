"""What multiclass and multilabel tasks share: each class against the rest, and averages over the classes."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from reporter.evaluation import samples as measure
from reporter.evaluation.cases import Cases
from reporter.evaluation.samples import RANKING_KEYS, Samples, Wanted
from reporter.stats.catalogue import AVERAGES, CLASS_KEYS
from reporter.stats.counts import Array, Counts, ratio
from reporter.stats.intervals import Sample
from reporter.stats.sweep import Sweep

BRIEF_KEYS = ("recall", "precision", "f1", *RANKING_KEYS)
MOST_CLASSES_IN_FULL = 100


def averaged(keys: Iterable[str]) -> list[str]:
    return [f"{key}_{average}" for key in keys for average in AVERAGES]


def class_count_samples(counts: Counts, cases: Cases, wanted: Wanted) -> Samples:
    """`counts` is (1 + replicates, classes)."""
    if wanted is None and len(cases.classes) > MOST_CLASSES_IN_FULL:
        wanted = CLASS_KEYS
    return measure.count_samples(counts, cases, wanted)


def shown_for_each_class(per_class: Samples, cases: Cases) -> Samples:
    return measure.only(per_class, BRIEF_KEYS if len(cases.classes) > MOST_CLASSES_IN_FULL else None)


def averages(per_class: Samples, counts: Counts, cases: Cases, wanted: Wanted) -> Samples:
    """Over the classes that occur in the truth, which are the same for every model."""
    occurs = counts.positives[0] > 0
    sizes = counts.positives * occurs
    independent = min(float(cases.resampler.support(sizes).sum()), cases.independent)
    pooled = counts[:, occurs].pooled()
    samples = {
        # A row counts once for each class, so these are not proportions of independent cases.
        f"{key}_micro": replace(sample, binomial=False, support=np.minimum(sample.support, independent))
        for key, sample in measure.count_samples(pooled, cases, [key for key in CLASS_KEYS if key in per_class]).items()
    }
    for key in (key for key in (*CLASS_KEYS, *RANKING_KEYS) if key in per_class):
        draws = per_class[key].draws
        # Never predicting a class earns nothing. Any other undefined value says nothing about the model.
        counted = np.isfinite(draws) | (key in ("precision", "npv"))
        values = np.nan_to_num(draws)
        for name, weight in (("macro", (sizes > 0) & counted), ("weighted", sizes * counted)):
            mean = ratio((values * weight).sum(axis=1), weight.sum(axis=1))
            samples[f"{key}_{name}"] = Sample(mean, independent, grain=(key in CLASS_KEYS) / max(independent, 1))
    return measure.only(samples, wanted)


def pooled_ranking(truth: Array, scores: Array, cases: Cases) -> Samples:
    """The micro averages: every score of every class that occurs, ranked together."""
    occurs = cases.class_shares > 0
    if occurs.any() and not occurs.all():
        truth, scores = truth[:, occurs], scores[:, occurs]
    samples = measure.sweep_samples(Sweep.of(truth, scores, cases.resampler), cases)
    return {f"{key}_micro": sample for key, sample in samples.items()}


def wants_pooled(wanted: Wanted) -> bool:
    return wanted is None or any(f"{key}_micro" in wanted for key in RANKING_KEYS)
