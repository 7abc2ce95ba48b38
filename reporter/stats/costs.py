"""What decisions cost, and what they would cost under another balance of classes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from reporter.stats.counts import Array, Counts, ratio
from reporter.stats.resample import PerRow


class Prices(NamedTuple):
    """The cost of each outcome: a number, or one for each row. A gain is a negative cost."""

    tp: float | Array
    fp: float | Array
    fn: float | Array
    tn: float | Array

    def take(self, rows: Array) -> "Prices":
        return Prices(*(price[rows] if isinstance(price, np.ndarray) else price for price in self))

    def of(self, truth: Array, flagged: Array) -> Array:
        return np.where(truth, np.where(flagged, self.tp, self.fn), np.where(flagged, self.fp, self.tn))


@dataclass(frozen=True)
class Mix:
    """The share of positives in deployment. A slice is restated by the whole test set's `observed` share."""

    prevalence: float
    observed: float | None = None

    def factors(self, counts: Counts) -> tuple[Array, Array]:
        observed = ratio(counts.positives, counts.total) if self.observed is None else self.observed
        return ratio(1 - self.prevalence, 1 - observed), ratio(self.prevalence, observed)


@dataclass(frozen=True)
class Ledger:
    """How many cases fall into each cell, and what they cost."""

    counts: Counts
    spent: Counts
    if_found: Array  # what the missed cases would have cost, had they been flagged

    @classmethod
    def of(cls, add_up: Callable[[PerRow | None], Counts], prices: Prices) -> Self:
        counts = add_up(None)

        def priced(cell: str, price: float | Array) -> Array:
            if isinstance(price, np.ndarray):
                return np.asarray(getattr(add_up(price.__getitem__), cell))
            # Right answers usually cost nothing, and a curve may have millions of cuts.
            return np.asarray(getattr(counts, cell) * price if price else np.broadcast_to(0.0, counts.tp.shape))

        return cls(counts, Counts(*map(priced, prices._fields, prices)), priced("fn", prices.tp))

    def __getitem__(self, index: Any) -> "Ledger":
        return Ledger(self.counts[index], self.spent[index], self.if_found[index])

    @cached_property
    def cost_per_case(self) -> Array:
        return ratio(self.spent.total, self.counts.total)

    @cached_property
    def miss_cost(self) -> Array:
        """Per case, what the misses cost over the right answer."""
        return ratio(self.spent.fn - self.if_found, self.counts.total)

    def cost_if(self, miss_factor: float) -> Array:
        """The cost per case if a miss cost that many times as much."""
        return np.asarray(self.cost_per_case + (miss_factor - 1) * self.miss_cost)

    def restated(self, mix: Mix | None) -> "Ledger":
        if mix is None:
            return self
        factors = mix.factors(self.counts)
        return Ledger(self.counts.scaled(*factors), self.spent.scaled(*factors), self.if_found * factors[1])
