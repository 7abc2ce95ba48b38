"""Which columns name a row."""

import re
from dataclasses import dataclass

from reporter.inputs.conventions import SCORE_WORDS, binary_pair, has_word, name_key, role_of, words_of
from reporter.inputs.numbers import parse_number
from reporter.inputs.requests import Request
from reporter.inputs.table import Table

_COLUMNS_SEARCHED = 10  # for an id that no name gives away


@dataclass(frozen=True)
class Key:
    """Columns that may be the id. One that is not `sure` counts only as far as the other file bears it out."""

    names: tuple[str, ...]
    sure: bool
    is_index: bool = False

    def is_like(self, other: "Key") -> bool:
        return list(map(name_key, self.names)) == list(map(name_key, other.names))


def id_candidates(table: Table, request: Request) -> list[Key]:
    """The likeliest first."""
    if request.columns.id is not None:
        return _configured(table, request.columns.id)
    # An id is still the id where rows are chosen or clustered by it.
    grouping = {*request.where, request.columns.cluster}
    asked = {table.find(name) for name in request.names() if name not in grouping or not _is_named_id(name)}
    free = [name for name in dict.fromkeys(table.names) if name not in asked and name not in table.index]
    # `reset_index` turns an index into a column of that name, which is no better an id than it was.
    indexes = [[name] for name in free if name_key(name) == "index"] + ([table.index] if table.index else [])
    named = [name for name in [*free, *table.index] if role_of(name) == "id" and name_key(name) != "index"]
    keys = [Key((name,), sure=True) for name in sorted(named, key=lambda name: name_key(name) != "id")]
    keys += _ending_in_id(table, free)
    keys += [Key(tuple(names), sure=not _starts_as_a_count(table, names), is_index=True) for names in indexes]
    others = [name for name in table.names if request.role == "truth" or role_of(name) != "truth"]
    if not named and len(others) - len(table.index) > 1:
        keys += [Key((name,), sure=False) for name in free[:_COLUMNS_SEARCHED] if _looks_like_ids(table, name)]
    return sorted(keys, key=lambda key: (not key.sure, key.is_index))


def _configured(table: Table, wanted: list[str]) -> list[Key]:
    is_lone_column = len(table.names) - len(table.index) == 1
    if not wanted or (is_lone_column and table.find(wanted[0]) is None):
        return []
    return [Key(tuple(table.required(name, "id") for name in wanted), sure=True)]


def _is_named_id(name: str) -> bool:
    return role_of(name) == "id" or words_of(name)[-1:] == ["id"]


def _ending_in_id(table: Table, names: list[str]) -> list[Key]:
    """`customer_id` where it tells the rows apart, or else `user_id` and `item_id` together."""
    names = [name for name in names if _is_named_id(name) and role_of(name) != "id"]
    heads = {name: table.head(name) for name in names if not has_word(name, (*SCORE_WORDS, "class", "label"))}
    heads = {name: cells for name, cells in heads.items() if len(set(cells)) > 1}
    keys = [Key((name,), sure=True) for name, cells in heads.items() if len(set(cells)) == len(cells)]
    rows = list(zip(*heads.values(), strict=False))
    return keys or ([Key(tuple(heads), sure=len(set(rows)) == len(rows))] if heads else [])


def _starts_as_a_count(table: Table, names: list[str]) -> bool:
    cells = table.head(names[0])
    return len(names) == 1 and any(cells == [str(start + row) for row in range(len(cells))] for start in (0, 1))


def _looks_like_ids(table: Table, name: str) -> bool:
    """All different, and either text that is no time or list, or whole numbers in the first column."""
    if role_of(name) or has_word(name, (*SCORE_WORDS, "rank", "id")):
        return False
    cells = table.head(name)
    if len(cells) < 2 or len(set(cells)) < len(cells) or binary_pair(cells):
        return False
    if all(cell.isdigit() for cell in cells):
        return name == table.names[0]
    is_other = (parse_number(cell, ".") is not None or re.match(r"[\[(]|\d{4}-\d\d-\d\d.", cell) for cell in cells[:20])
    return not any(is_other)
