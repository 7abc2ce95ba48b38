"""Frames, arrays and lists from Python."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from reporter.inputs import arrow
from reporter.inputs.arrow import Column
from reporter.inputs.table import HEAD_ROWS, INDEX, Table, column_names, refusal


def read_memory(data: Any, shown: str, bare_name: str, labels: list[str] | None) -> Table:
    """A bare array is one column, `bare_name`. With `labels`, even none, a matrix is a column for each label."""
    columns, index = _columns(data, shown, bare_name, labels)
    if not columns:
        raise refusal(shown, "has no columns.", "Pass a data frame, a dict of arrays or an array.")
    if len({len(values) for _, values in columns}) > 1:
        lengths = ", ".join(f"{name} has {len(values):,}" for name, values in columns[:5])
        raise refusal(shown, f"its columns differ in length: {lengths}.", "Give each column a value for every row.")
    names = column_names(name for name, _ in columns)
    by_name = dict(zip(names, (values for _, values in columns), strict=True))

    def load(wanted: list[str], _: Collection[str]) -> list[Column]:
        return [_to_arrow(by_name[name]) for name in wanted]

    def head(name: str) -> list[str]:
        values = getattr(by_name[name], "iloc", by_name[name])[:HEAD_ROWS]
        return list(arrow.as_text(arrow.plain(_to_arrow(values))).to_pylist())

    def place(row: int) -> str:
        return f"{shown}, row {row + 1}"

    table = Table(shown, names, load, head, place, index=names[len(names) - index :], is_columnar=True)
    table.rows = len(columns[0][1])
    table.has_default_index = table.index == [INDEX] and np.array_equal(by_name[INDEX], np.arange(len(data)))
    return table


def _columns(data: Any, shown: str, bare_name: str, labels: list[str] | None) -> tuple[list[tuple[Any, Any]], int]:
    """The named columns, and how many at the end are a pandas index."""
    if hasattr(data, "iloc"):
        columns = list(data.items()) if data.ndim == 2 else [(bare_name, data)]
        levels = [(name or INDEX, level) for level, name in enumerate(data.index.names)]
        taken = {name for name, _ in columns}
        index = [(name, data.index.get_level_values(level)) for name, level in levels if name not in taken]
        return columns + index, len(index)
    if isinstance(data, Mapping):
        return [(name, _sized(values, shown)) for name, values in data.items()], 0
    if hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):
        return [(name, data[name]) for name in getattr(data, "column_names", data.columns)], 0
    values = _sized(data, shown)
    if isinstance(values, list) and values and all(isinstance(row, Mapping) for row in values):
        keys = dict.fromkeys(key for row in values for key in row)
        return [(key, [row.get(key) for row in values]) for key in keys], 0
    if isinstance(values, np.ndarray) and values.dtype.names:
        return [(name, values[name]) for name in values.dtype.names], 0
    if labels is not None and isinstance(values, list) and values and np.ndim(values[0]) == 2:
        values = _positive_columns(values, shown)
    if labels is not None and _to_arrow(values[:1]).type.num_fields:
        return _label_columns(values, labels, shown), 0
    return [(bare_name, values)], 0


def _positive_columns(pairs: list[Any], shown: str) -> Any:
    """scikit-learn's multilabel `predict_proba` gives a (rows, 2) array for each label."""
    if any(np.shape(pair) != (len(pairs[0]), 2) for pair in pairs):
        remedy = "Pass one array of (rows, labels), with each label's probability of applying."
        raise refusal(shown, "is a list of arrays that do not all have the shape (rows, 2).", remedy)
    return np.column_stack([np.asarray(pair)[:, 1] for pair in pairs])


def _label_columns(rows: Any, labels: list[str], shown: str) -> list[tuple[Any, Any]]:
    widths = set(map(len, rows))
    if len(widths) > 1 or (labels and widths != {len(labels)}):
        remedy = "Check its shape, and list the labels in its order in `classes`."
        raise refusal(shown, "does not have one value for each label on every row.", remedy)
    return list(zip(labels or range(widths.pop()), np.asarray(rows).T, strict=True))


def _sized(values: Any, shown: str) -> Any:
    if isinstance(values, list | tuple | range):
        return list(values)
    if hasattr(values, "iloc") or hasattr(values, "__arrow_c_stream__") or isinstance(values, pa.Array):
        return values
    array = np.asanyarray(values.toarray() if hasattr(values, "toarray") else values)
    if array.ndim not in (1, 2):
        remedy = "Pass a path, a data frame, a dict of arrays, or an array with a value or a row for each case."
        raise refusal(shown, f"a {type(values).__name__} of {array.ndim} dimensions is not a table.", remedy)
    return np.asarray(array).ravel() if array.shape[1:] == (1,) else array


def _to_arrow(values: Any) -> Column:
    if isinstance(values, np.ndarray) and values.ndim == 2:
        flat = _to_arrow(values.reshape(-1) if np.ma.isMaskedArray(values) else np.asarray(values).reshape(-1))
        return pa.chunked_array([pa.FixedSizeListArray.from_arrays(flat.combine_chunks(), max(values.shape[1], 1))])
    if type(values) is np.ndarray and values.dtype.kind in "iuf" and values.dtype.isnative and values.itemsize <= 8:
        return arrow.from_numbers(values)
    try:
        if hasattr(values, "__arrow_c_stream__") and not hasattr(values, "iloc"):
            return pa.chunked_array(values)
        column = pa.array(values, from_pandas=True)
        return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        # Mixed types, such as 1 beside "1".
        return arrow.from_texts(
            ["" if str(value) in ("nan", "<NA>") or value is None else str(value) for value in values]
        )
