"""What choosing a threshold on the test rows does to the figures, learnt by choosing it again in every replicate."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from reporter.stats.costs import Ledger
from reporter.stats.counts import Array, Counts
from reporter.stats.intervals import Sample
from reporter.stats.metrics import CountMetric
from reporter.stats.thresholds import Rule, first_least

SHORTFALL = 1.5  # plain replicates find about two thirds of the optimism


@dataclass(frozen=True)
class Tuning:
    flattery: float  # how much less the threshold costs per case on its own rows than on new ones
    own_cost: Array  # each replicate's cost at its own threshold
    wandering: Ledger  # the full sample at each replicate's threshold
    unflattered: Counts  # the confusion matrix with the luck taken out

    @classmethod
    def of(cls, rule: Rule, paired: Ledger, unpaired: Ledger) -> Self:
        """Both ledgers are (1 + replicates, cuts). The flattery is part of a value, so it comes from `unpaired`."""
        chosen, cost = rule.choose(paired), unpaired.cost_per_case
        return cls(
            least_cost_flattery(cost) if rule.name == "least_cost" else _optimism(cost, rule.choose(unpaired)),
            paired.cost_per_case[np.arange(len(chosen)), chosen],
            paired[0][chosen[1:]],
            paired.counts.map(lambda cell: np.maximum(cell[0, chosen[0]] + SHORTFALL * _optimism(cell, chosen), 0)),
        )

    def expected_cost(self, as_tested: Sample) -> Sample:
        draws = np.append(as_tested.value, self.own_cost[1:]) + self.flattery
        return replace(as_tested, draws=draws, drift=self.wandering.cost_per_case)

    def widened(self, metric: CountMetric, sample: Sample, *, decides: bool) -> Sample:
        """The value stays as tested, and its interval reaches further on the side that luck led away from."""
        bias = float(np.nan_to_num(sample.value - metric.formula(self.unflattered)))
        return replace(sample, bias=bias, drift=metric.formula(self.wandering.counts) if decides else None)


def least_cost_flattery(cost: Array) -> float:
    """By how much the least of these costs, (1 + replicates, cuts), understates what its threshold will cost.

    Plain replicates cling to the full sample's lucky minimum and miss a good part of the flattery. So they are made as
    noisy as samples a quarter the size, and the result is scaled back at the rate that it shrinks: size^(-2/3).
    """
    noisy = 2 * cost - cost[0]
    return _optimism(noisy, first_least(noisy)) * float(4 ** (-2 / 3))


def _optimism(draws: Array, chosen: Array) -> float:
    """Efron's optimism: at a replicate's own threshold, the full sample's figure less the replicate's.

    `draws` is (1 + replicates, cuts), and `chosen` each one's cut. The same gap at the full sample's threshold is 0
    on average, so taking it off removes most of the simulation's noise and nothing else.
    """
    gap = draws[0, chosen] - draws[np.arange(len(draws)), chosen] - (draws[0, chosen[0]] - draws[:, chosen[0]])
    gap = gap[1:][np.isfinite(gap[1:])]
    return float(gap.mean()) if gap.size else 0.0
