"""Which columns name a row, and their values."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter.config.text import quoted, suggestion
from reporter.dataset import Array
from reporter.inputs import arrow
from reporter.inputs.arrow import Column
from reporter.inputs.conventions import SCORE_WORDS, has_word, name_key, role_of, words_of
from reporter.inputs.numbers import parse_number
from reporter.inputs.requests import Request
from reporter.inputs.table import Table, View, refusal

_JOINT = "\x1f"


@dataclass(frozen=True)
class Key:
    """Columns that may be the id. One that is not `sure` counts only as far as the other file bears it out."""

    names: tuple[str, ...]
    sure: bool

    def is_like(self, other: "Key") -> bool:
        return list(map(name_key, self.names)) == list(map(name_key, other.names))


def id_candidates(table: Table, request: Request) -> list[Key]:
    """The likeliest first."""
    if request.columns.id is not None:
        return _configured(table, request.columns.id)
    asked = set(map(table.find, request.names()))
    free = [name for name in dict.fromkeys(table.names) if name not in asked and name not in table.index]
    named = sorted((name for name in [*free, *table.index] if role_of(name) == "id"), key=lambda n: name_key(n) != "id")
    index = [Key(tuple(table.index), not _counts_rows(table, table.index))] if table.index else []
    # `reset_index` turns an index into a column of that name, which is no better an id than it was.
    keys = [Key((name,), name_key(name) != "index" or not _counts_rows(table, [name])) for name in named]
    suffixed = [name for name in free if name not in named and words_of(name)[-1:] == ["id"]]
    suffixed = [name for name in suffixed if not has_word(name, (*SCORE_WORDS, "class", "label"))]
    keys += [Key((name,), True) for name in suffixed if _are_distinct(table.head(name))] + index
    varying = [name for name in suffixed if len(set(table.head(name))) > 1]
    if len(varying) > 1 and _are_distinct(list(map(_JOINT.join, zip(*map(table.head, varying), strict=False)))):
        keys.append(Key(tuple(varying), True))
    if not named and len([name for name in table.names if not request.model or role_of(name) != "truth"]) > 1:
        unknown = [name for name in free[:10] if not (role_of(name) or has_word(name, SCORE_WORDS) or name in suffixed)]
        keys += [Key((name,), False) for name in unknown if _look_like_ids(table.head(name), name == table.names[0])]
        keys += [Key((name,), False) for name in varying]
    return sorted(keys, key=lambda key: (not key.sure, key in index))


def _configured(table: Table, wanted: list[str]) -> list[Key]:
    if not wanted or len(table.names) - len(table.index) == 1 and table.find(wanted[0]) is None:
        return []  # a lone column of values has no id to give
    return [Key(tuple(required(table, name, "id") for name in wanted), True)]


def required(table: Table, wanted: str, key: str) -> str:
    name = table.find(wanted)
    if name is None:
        what = f"has no column {quoted(wanted)}, which the config names for `{key}`."
        raise refusal(table.shown, what, suggestion(wanted, table.names))
    return name


def _are_distinct(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)


def _counts_rows(table: Table, names: list[str]) -> bool:
    cells = table.head(names[0])
    return len(names) == 1 and any(cells == [str(start + row) for row in range(len(cells))] for start in (0, 1))


def _look_like_ids(cells: list[str], is_first_column: bool) -> bool:
    if len(cells) < 3 or not _are_distinct(cells):
        return False
    if all(cell.isdigit() for cell in cells):
        return is_first_column
    return not any(
        parse_number(cell, ".") is not None or re.match(r"[\[(]|\d{4}-\d\d-\d\d.", cell) for cell in cells[:20]
    )


@dataclass(frozen=True, eq=False)
class Ids:
    """The ids of a view's rows. Text is never read as a number here, since 007 is not 7."""

    view: View
    key: Key

    @cached_property
    def column(self) -> Column:
        columns = [_whole_if_possible(self.view.column(name)) for name in self.key.names]
        if len(columns) == 1:
            return columns[0] if columns[0].type == pa.int64() else arrow.as_text(columns[0])
        texts = [pc.utf8_trim_whitespace(arrow.as_text(column)).cast(pa.large_string()) for column in columns]
        return pc.binary_join_element_wise(*texts, arrow.from_texts([_JOINT])[0])

    def blanks(self) -> Array | None:
        if not arrow.is_text(self.column):
            return arrow.to_numpy(self.column.is_null()) if self.column.null_count else None
        lengths, empty = pc.binary_length(self.column), len(self.key.names) - 1
        return arrow.to_numpy(lengths) == empty if pc.min(lengths).as_py() == empty else None

    def spelt(self, row: int) -> str:
        return quoted(str(self.column[int(row)].as_py()).replace(_JOINT, ", "))

    def values(self) -> Array:
        column = self.column if len(self.key.names) == 1 else pc.replace_substring(self.column, _JOINT, ", ")
        return arrow.to_numpy(column)


def _whole_if_possible(column: Column) -> Column:
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        try:
            return column.cast(pa.int64())
        except pa.ArrowInvalid:
            pass
    return column


def ranks(column: Column) -> tuple[Array, Array]:
    """0, 1, ... in the order of the sorted values, whether numbers come as text or not; and which rows are blank."""
    values, codes = arrow.distinct(column)
    text = pc.replace_substring_regex(pc.utf8_trim_whitespace(arrow.as_text(values)), r"^(-?\d+)\.0+$", r"\1")
    lengths = arrow.to_numpy(pc.binary_length(text))
    is_numeric = pc.all(pc.match_substring_regex(text, r"^\d*$")).as_py()
    order = arrow.to_numpy(pc.rank(text, tiebreaker="dense")).astype(np.int64)
    if is_numeric:
        order += lengths.astype(np.int64) * (len(order) + 1)  # a longer number is a larger one
    return np.unique(order, return_inverse=True)[1].astype(np.int32)[codes], (lengths == 0)[codes]
