"""JSON and JSON Lines."""

import io
import json
import re
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice
from typing import Any

import pyarrow as pa

from reporter.inputs import arrow
from reporter.inputs.arrow import Column
from reporter.inputs.table import HEAD_ROWS, INDEX, Table, column_names, refusal

Record = dict[str, Any]


def read_json(data: bytes, shown: str) -> Table:
    if data.startswith(b"```"):  # copied with its code fence
        data = re.sub(rb"(?m)^```\w*", b"", data)
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    first, second = [*islice(filter(bytes.strip, io.BytesIO(data)), 2), b"", b""][:2]
    if first.lstrip().startswith(b"{") and first.rstrip().endswith(b"}") and second:
        return _read_lines(data, shown)
    records, has_index = _records(_parse(data, shown), shown)
    keys = _keys(records, shown)
    return Table(
        shown,
        list(keys),
        load=lambda names, _: [_column(records, keys[name]) for name in names],
        head=lambda name: [_spelt(record.get(keys[name])) for record in records[:HEAD_ROWS]],
        place=lambda row: f"{shown}, record {row + 1}",
        index=[INDEX] if has_index else [],
    )


def _parse(data: bytes, shown: str, line: int = 1) -> Any:
    """Numbers stay as they were typed, so that a long id keeps its digits."""
    try:
        return json.loads(data, parse_int=str, parse_float=str, parse_constant=str, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        where, reason = f"{shown}:{line + error.lineno - 1}", error.msg
    except RecursionError:
        where, reason = shown, "it is nested too deeply"
    except KeyError as error:
        where, reason = f"{shown}:{line}", f"an object has the key {error} twice"
    raise refusal(where, f"this is not valid JSON: {reason}.", "Mend it, or write the file again. Was it cut short?")


def _object(pairs: list[tuple[str, Any]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs):
        keys = [key for key, _ in pairs]
        raise KeyError(next(key for key, kept in zip(keys, [*record, None], strict=False) if key != kept))
    return record


def _flat(record: Record) -> Record:
    """`{"scores": {"cat": 0.9}}` has the column `scores.cat`."""
    flat: Record = {}
    for key, value in record.items():
        flat |= {f"{key}.{inner}": each for inner, each in value.items()} if isinstance(value, dict) else {key: value}
    return flat


def _records(document: Any, shown: str) -> tuple[list[Record], bool]:
    """The rows of any layout that pandas writes, and whether they have its index."""
    if isinstance(document, list):
        return [_flat(row) if isinstance(row, dict) else {"prediction": row} for row in document], False
    if not isinstance(document, dict):
        return [], False
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    if "columns" in lists and "data" in lists and all(isinstance(row, list) for row in lists["data"]):
        lists = dict(zip(map(str, lists["columns"]), map(list, zip(*lists["data"], strict=False)), strict=False))
        lists |= {INDEX: document["index"]} if isinstance(document.get("index"), list) else {}
    elif len(tables := [rows for rows in lists.values() if isinstance(rows[0], dict)]) == 1:
        return _records(tables[0], shown)
    if lists:
        if len(set(map(len, lists.values()))) > 1:
            raise refusal(shown, "holds lists of different lengths.", "Give each column a value for every row.")
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)], INDEX in lists
    if not all(isinstance(value, dict) for value in document.values()):
        return [_flat(document)], False
    inner = list(dict.fromkeys(key for value in document.values() for key in value))
    if _are_row_names(list(document), inner):
        return [{INDEX: key, **_flat(row)} for key, row in document.items()], True
    return [{INDEX: key, **{name: values.get(key) for name, values in document.items()}} for key in inner], True


def _are_row_names(outer: list[str], inner: list[str]) -> bool:
    numbered = [all(map(str.isdigit, keys)) for keys in (outer, inner)]
    return numbered[0] if numbered[0] != numbered[1] else len(outer) > len(inner)


def _keys(records: list[Record], shown: str) -> dict[str, str]:
    """Each column's name, with its key in a record."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    if not keys:
        raise refusal(shown, "holds no rows.", 'Write one object for each case, such as {"y_true": 1, "score": 0.9}.')
    return dict(zip(column_names(keys), keys, strict=True))


def _spelt(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(str(each) for each in value)}]"
    return "" if value is None else str(value)


def _column(records: list[Record], key: str) -> Column:
    return arrow.from_texts([_spelt(record.get(key)) for record in records])


def _numbered_lines(data: bytes) -> Iterator[tuple[int, bytes]]:
    return ((number, line) for number, line in enumerate(io.BytesIO(data), 1) if line.strip())


def _read_lines(data: bytes, shown: str) -> Table:
    def parsed(limit: int | None) -> Iterator[Record]:
        for number, line in islice(_numbered_lines(data), limit):
            record = _parse(line.rstrip(), shown, number)
            if not isinstance(record, dict):
                raise refusal(f"{shown}:{number}", "this line is not a JSON object.", "Write one object on each line.")
            yield _flat(record)

    first = list(parsed(HEAD_ROWS))
    keys = _keys(first, shown)
    everything = cache(lambda: list(parsed(None)))

    def load(names: list[str], numbers: Collection[str]) -> list[Column]:
        wanted = {keys[name]: name in numbers for name in names}
        return _read_with_arrow(data, wanted) or [_column(everything(), key) for key in wanted]

    return Table(
        shown,
        list(keys),
        load,
        head=lambda name: [_spelt(record.get(keys[name])) for record in first],
        place=lambda row: f"{shown}:{next(islice(_numbered_lines(data), row, None), (1,))[0]}",
    )


def _read_with_arrow(data: bytes, is_number: dict[str, bool]) -> list[Column] | None:
    """The fast way, open to files whose every line has the types of the first."""
    import pyarrow.json

    first = json.loads(next(_numbered_lines(data))[1], parse_int=lambda digits: 0)
    types = {key: _arrow_type(first.get(key), numeric) for key, numeric in is_number.items()}
    if None in types.values():
        return None
    options = pyarrow.json.ParseOptions(explicit_schema=pa.schema(types), unexpected_field_behavior="ignore")
    try:
        return list(pyarrow.json.read_json(pa.BufferReader(pa.py_buffer(data)), parse_options=options).columns)
    except pa.ArrowInvalid:
        return None


def _arrow_type(value: Any, is_number: bool) -> Any:
    whole = pa.float64() if is_number else pa.int64()
    return {bool: pa.bool_(), int: whole, float: pa.float64(), str: pa.string(), list: pa.list_(pa.float64())}.get(
        type(value)
    )
