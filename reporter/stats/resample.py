"""The one resampling mechanism: a bootstrap over sums of rows.

Rows are summed once into blocks, and all replicates are then one matrix product. Every result has the exact sum at
index 0 of its first axis and the replicates after it, so one formula gives an estimate and its uncertainty. Models
that share a `Resampler` are paired.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import factorial
from typing import Self

import numpy as np

from reporter.stats.counts import Array, ratio

PerRow = Callable[[slice], Array]
MOST_BLOCKS = 500
UNPAIRED_REPLICATES = 300  # they serve a mean, which needs fewer than a variance
CHUNK = 1 << 16  # values at a time: temporaries then stay in the processor's cache


def chunks(rows: int, width: int = 1, size: int = CHUNK) -> Iterator[slice]:
    step = max(1, size // width)
    return (slice(start, start + step) for start in range(0, rows, step))


def _poisson(random: np.random.Generator, shape: tuple[int, int]) -> Array:
    """Poisson(1) by table look-up, which is ten times as fast as the generator's own."""
    cumulative = np.cumsum([np.exp(-1) / factorial(k) for k in range(8)])
    table = np.repeat(np.arange(9.0), np.diff(np.rint(cumulative * 4096).astype(int), prepend=0, append=4096))
    return np.asarray(table[random.integers(4096, size=shape, dtype=np.uint16)])


def _multinomial(random: np.random.Generator, shape: tuple[int, int]) -> Array:
    replicates, blocks = shape
    picks = random.integers(blocks, size=shape, dtype=np.int32)
    picks += np.arange(0, replicates * blocks, blocks, dtype=np.int32)[:, None]
    drawn = np.zeros(replicates * blocks)
    np.add.at(drawn, picks.ravel(), 1.0)
    return drawn.reshape(shape)


@dataclass(frozen=True)
class Resampler:
    block: Array  # of each row
    times_drawn: Array  # (replicates, blocks)
    mass: Array | None  # weight times count
    leverage: Array | None  # by how much a row's mass varies between replicates
    case_mass: float | None  # of one case, where all cases are independent and weigh the same
    clustered: bool
    seed: int

    @classmethod
    def of(
        cls,
        rows: int,
        *,
        replicates: int,
        seed: int,
        weight: Array | None = None,
        count: Array | None = None,
        cluster: Array | None = None,
    ) -> Self:
        random = np.random.default_rng(seed)
        units = rows if cluster is None else int(cluster.max()) + 1
        if units <= replicates:
            block, times_drawn = np.arange(units, dtype=np.int16), _poisson(random, (replicates, units))
        else:
            # A fixed number of draws, so that what all blocks have in common adds no variance.
            blocks = min(replicates, MOST_BLOCKS)
            block = random.integers(blocks, size=units, dtype=np.int16)
            times_drawn = _multinomial(random, (replicates, blocks))
        mass = leverage = weight
        if count is not None:
            each = 1.0 if weight is None else weight
            mass = each * count
            # n independent cases vary by √n; within a cluster they move as one.
            leverage = each * np.sqrt(count) if cluster is None else mass
        case_mass = 1.0 if weight is None else float(weight[0]) if np.ptp(weight) == 0 else None
        if cluster is not None:
            block, case_mass = block[cluster], None
        return cls(block, times_drawn, mass, leverage, case_mass, cluster is not None, seed)

    @property
    def rows(self) -> int:
        return len(self.block)

    @cached_property
    def total(self) -> Array:
        """The mass of all rows, and its replicates."""
        return self.tally(1, lambda rows: np.zeros_like(self.block[rows]))[:, 0]

    def totals(self, size: int, cell: PerRow, values: PerRow | None = None) -> Array:
        """The exact mass in each of `size` cells, or the weighted sum of `values`."""
        return self._add_up(size, cell, values, self.mass)

    def tally(self, size: int, cell: PerRow, values: PerRow | None = None) -> Array:
        """`totals`, followed by its replicates: (1 + replicates, size)."""

        def block_and_cell(rows: slice) -> Array:
            cells = cell(rows)
            return np.asarray(_like(self.block[rows].astype(np.intp) * size, cells) + cells)

        blocks = self.times_drawn.shape[1]
        sums = self._add_up(blocks * size, block_and_cell, values, self.leverage).reshape(blocks, size)
        return self._replicate(sums, None if self.leverage is self.mass else self.totals(size, cell, values))

    def tally_unpaired(self, size: int, cell: PerRow, values: PerRow | None = None) -> Array:
        """Like `tally`, but each cell varies on its own, so the result does not depend on the order of the rows."""
        if self.clustered:
            return self.tally(size, cell, values)
        exact = squares = self.totals(size, cell, values)
        if self.leverage is not None or values is not None:
            leverage = None if self.leverage is None else self.leverage**2
            squares = self._add_up(size, cell, values and (lambda rows: values(rows) ** 2), leverage)
        draws, swing = _poisson(np.random.default_rng(self.seed), (1 + UNPAIRED_REPLICATES, size)), np.sqrt(squares)
        np.copysign(swing, exact, out=swing)
        draws *= swing
        draws += exact - swing
        draws[0] = exact
        return draws

    def means(self, values: Callable[[slice], Sequence[Array]], width: int = 1) -> Array:
        """Weighted means of several per-row quantities: (quantities, 1 + replicates)."""
        blocks = self.times_drawn.shape[1]
        sums, exact = np.zeros((1, 1)), np.zeros(1)
        for rows in chunks(self.rows, width):
            block = self.block[rows].astype(np.intp)
            columns = values(rows)
            if self.mass is not None and self.leverage is not None:
                exact = exact + [self.mass[rows] @ column for column in columns]
                columns = [self.leverage[rows] * column for column in columns]
            sums = sums + np.stack([np.bincount(block, column, blocks) for column in columns], axis=1)
        draws = self._replicate(sums, None if self.leverage is self.mass else exact).T
        return ratio(draws, self.total)

    def support(self, mass: Array) -> Array:
        """How many independent cases of equal weight would pin down a mass as well as its replicates show."""
        if self.case_mass is not None:
            return np.asarray(mass[0] / self.case_mass)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.asarray(np.nan_to_num(mass[0] ** 2 / mass[1:].var(axis=0)).clip(max=1e15))

    def _replicate(self, sums: Array, exact: Array | None) -> Array:
        draws = np.empty((1 + len(self.times_drawn), sums.shape[1]))
        draws[0] = sums.sum(axis=0)
        np.matmul(self.times_drawn, sums, out=draws[1:])
        if exact is not None:
            draws[1:] += exact - draws[0]
            draws[0] = exact
        return np.asarray(draws)

    def _add_up(self, size: int, cell: PerRow, values: PerRow | None, weight: Array | None) -> Array:
        sums = np.zeros(size)
        for rows in chunks(self.rows, cell(slice(1)).size):
            cells = cell(rows)
            amount: Array | float = 1.0 if values is None else values(rows)
            if weight is not None:
                amount = amount * weight[rows]
            if isinstance(amount, np.ndarray):
                amount = np.broadcast_to(_like(amount, cells), cells.shape).astype(float, copy=False).ravel()
            np.add.at(sums, cells.ravel(), amount)
        return sums


def _like(per_row: Array, cells: Array) -> Array:
    """A row may fall into one cell for each class."""
    return per_row[:, None] if cells.ndim == 2 else per_row
