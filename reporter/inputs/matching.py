"""Puts every file's rows in the order of the first model's, and keeps count of those that are incomplete."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reporter.config.text import listed, quoted, suggestion
from reporter.dataset import Array
from reporter.errors import ReporterError
from reporter.inputs import arrow
from reporter.inputs.arrow import Column
from reporter.inputs.categories import matching_rows
from reporter.inputs.ids import Ids, Key, required
from reporter.inputs.requests import Request
from reporter.inputs.table import Table, View, refusal
from reporter.labels import natural_order

_DROP = "set `incomplete_rows: drop` to leave such rows out for every model"
_ABSENT = -1


def filtered(table: Table, request: Request) -> View:
    """The rows that the request's `where` keeps."""
    view = View(table)
    for wanted_name, wanted in request.where.items():
        name = required(table, wanted_name, "where")
        matches, values = matching_rows(view, name, wanted)
        if not matches.any():
            remedy = suggestion(wanted[0] if wanted else "", natural_order(values[:1000]))
            raise refusal(
                table.shown, f"`where` keeps no row: column {quoted(name)} is never {listed(wanted)}.", remedy
            )
        view = view.select(np.flatnonzero(matches))
    return view


@dataclass
class Rows:
    """The test rows: those of the first model's file, in its order."""

    view: View
    keys: list[Key]
    may_drop: bool
    incomplete: Array | None = None
    _without_id: int = 0
    _surplus: list[Column] = field(default_factory=list)  # the ids that only other files have
    _ids: dict[Key, Ids] = field(default_factory=dict)

    @property
    def ids(self) -> Ids | None:
        """Only where there is no doubt that they are ids."""
        return self._own_ids(self.keys[0]) if self.keys and self.keys[0].sure else None

    @property
    def dropped(self) -> int:
        chunks = [chunk for column in self._surplus for chunk in arrow.as_text(column).cast(pa.large_string()).chunks]
        elsewhere = pc.count_distinct(pa.chunked_array(chunks, pa.large_string())).as_py()
        return int(elsewhere + self._without_id + (0 if self.incomplete is None else self.incomplete.sum()))

    def note_blanks(self, view: View, name: str, blank: Array) -> None:
        if blank.any():
            if not self.may_drop:
                raise view.refusal(name, blank, "is blank or missing", f"Fill it in, or {_DROP}.")
            self._leave_out(blank)

    def complete(self, rows: Array) -> Array:
        """Those of the marked rows that are not left out."""
        return rows if self.incomplete is None else rows & ~self.incomplete

    def align(
        self, view: View, keys: list[Key], *, is_truth: bool = False, may_have_more: bool = False
    ) -> tuple[View, Key | None]:
        """The view with a row for each test row, and the id that matched them, if one did."""
        if not (self.keys and keys):
            return self._by_position(view), None
        pairs = [(own, other) for own in self.keys for other in keys if own.is_like(other)]
        is_sure = self.keys[0].sure and keys[0].sure
        own_key, key = next((pair for pair in pairs if pair[0].sure or not is_sure), (self.keys[0], keys[0]))
        if own_key.is_like(key) and _both_count_rows(self.view.table, own_key, view.table, key):
            return self._by_position(view), None
        own, other = self._own_ids(own_key), Ids(view, key)
        if _are_equal(own.column, other.column):
            return view, key
        other = self._without_blank_ids(other, is_truth)
        found = _look_up(own, other)
        is_doubtful = not (own_key.sure and key.sure) and not own_key.is_like(key)
        is_doubtful |= own_key.sure != key.sure
        used = np.zeros(len(other.view) + 1, bool)
        used[found] = True
        lacks_rows, has_more = used[_ABSENT], not used[:-1].all()
        if lacks_rows and is_doubtful and len(view) == len(self.view):
            return view, None
        if lacks_rows or has_more or len(other.view) != len(self.view):
            self._settle_differences(own, other, found, ~used[:-1], is_truth, may_have_more)
        return other.view.select(np.maximum(found, 0)), key

    def _own_ids(self, key: Key) -> Ids:
        return self._ids.setdefault(key, Ids(self.view, key))

    def _leave_out(self, rows: Array) -> None:
        self.incomplete = rows if self.incomplete is None else self.incomplete | rows

    def _by_position(self, view: View) -> View:
        if len(view) != len(self.view):
            what = f"has {len(view):,} rows, but {self.view.table.shown} has {len(self.view):,}."
            remedy = "Without an id in both, rows are matched by position. Add an `id` column, or the missing rows."
            raise refusal(view.table.shown, what, remedy)
        return view

    def _without_blank_ids(self, ids: Ids, is_truth: bool) -> Ids:
        blank = ids.blanks()
        if blank is None or blank.all():
            return ids
        if not self.may_drop:
            self.note_blanks(ids.view, ids.key.names[0], blank)
        self._without_id += 0 if is_truth else int(blank.sum())
        return Ids(ids.view.select(np.flatnonzero(~blank)), ids.key)

    def _settle_differences(
        self, own: Ids, other: Ids, found: Array, surplus: Array, is_truth: bool, may_have_more: bool
    ) -> None:
        if (blank := own.blanks()) is not None:
            self.note_blanks(own.view, own.key.names[0], blank)
        # One true label may serve several rows, as in repeated cross-validation.
        for ids in (other,) if is_truth else (other, own):
            _refuse_repeats(ids)
        absent = found == _ABSENT
        if absent.all():
            what = (
                f"shares no id with {own.view.table.shown}: its column {listed(other.key.names)} starts with"
                f" {other.spelt(0)}, and that one's {listed(own.key.names)} with {own.spelt(0)}."
            )
            remedy = "Name the id with `columns: {id: NAME}`, or match the rows by position with `columns: {id: []}`."
            raise refusal(other.view.table.shown, what, remedy)
        if absent.any():
            if not self.may_drop:
                raise _lacks(other, own, absent)
            self._leave_out(absent)
        if surplus.any() and not may_have_more:
            if not self.may_drop:
                raise _lacks(own, other, surplus)
            self._surplus.append(arrow.take(other.column, np.flatnonzero(surplus)))


def _both_count_rows(table: Table, key: Key, other_table: Table, other_key: Key) -> bool:
    """Two default indexes say nothing about which row is which."""
    pairs = ((table, key), (other_table, other_key))
    return all(not key.sure and (list(key.names) == table.index or key.names == ("index",)) for table, key in pairs)


def _same_type(own: Column, other: Column) -> tuple[Column, Column]:
    if own.type == other.type:
        return own, other
    return arrow.as_text(own).cast(pa.large_string()), arrow.as_text(other).cast(pa.large_string())


def _are_equal(own: Column, other: Column) -> bool:
    return len(own) == len(other) and bool(pa.ChunkedArray.equals(*_same_type(own, other)))


def _index_in(own: Column, other: Column) -> Array:
    return arrow.to_numpy(arrow.filled(pc.index_in(own, value_set=other.combine_chunks(), skip_nulls=True), _ABSENT))


def _look_up(own: Ids, other: Ids) -> Array:
    """Each test row's place in the other file. Ids that a spreadsheet has respelt match where none then collide."""
    found = _index_in(*_same_type(own.column, other.column))
    if found.min() != _ABSENT:
        return found
    loose = [_loosely_spelt(ids.column) for ids in (own, other)]
    distinct = [pc.count_distinct(column).as_py() for column in (*loose, own.column, other.column)]
    return _index_in(*loose) if distinct[:2] == distinct[2:] else found


def _loosely_spelt(column: Column) -> Column:
    text = pc.utf8_trim_whitespace(arrow.as_text(column).cast(pa.large_string()))
    return pc.replace_substring_regex(text, r"(^|\x1f)0*(\d+)(?:\.0+)?(\x1f|$)", r"\1\2\3")


def _refuse_repeats(ids: Ids) -> None:
    first = _index_in(ids.column, ids.column)
    repeats = first != np.arange(len(first))
    if (blank := ids.blanks()) is not None:
        repeats &= ~blank
    if repeats.any():
        row = int(repeats.argmax())
        what = f"the id {ids.spelt(row)} is also at {ids.view.place(first[row])}, so the rows cannot be matched."
        remedy = (
            "Remove the repeats, keep one set of rows with `where`, or name all the columns that tell rows apart:"
            f" `columns: {{id: [{', '.join(ids.key.names)}, OTHER]}}`."
        )
        raise refusal(ids.view.place(row), what, remedy)


def _lacks(lacking: Ids, having: Ids, rows: Array) -> ReporterError:
    row, count = int(rows.argmax()), int(rows.sum())
    more = f", and {count - 1:,} more" if count > 1 else ""
    what = f"lacks the row with id {having.spelt(row)}, which is at {having.view.place(row)}{more}."
    return refusal(lacking.view.table.shown, what, f"Add what is missing, or {_DROP}.")
