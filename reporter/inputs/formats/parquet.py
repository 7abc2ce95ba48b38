"""A Parquet file, read column by column."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from reporter.inputs import arrow
from reporter.inputs.arrow import Column
from reporter.inputs.table import HEAD_ROWS, INDEX, Table, column_names, refusal

_UNNAMED_INDEX = "__index_level_0__"


def read_parquet(path: Path, shown: str) -> Table:
    import pyarrow.parquet

    with _refusing_damage(shown):
        metadata = pyarrow.parquet.read_metadata(path)
        schema = metadata.schema.to_arrow_schema()
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        names = column_names(INDEX if name == _UNNAMED_INDEX else name for name in schema.names)
    stored = dict(zip(names, schema.names, strict=True))

    @contextmanager
    def opened() -> Iterator[Any]:
        with _refusing_damage(shown), pyarrow.parquet.ParquetFile(path, metadata=metadata, pre_buffer=False) as file:
            yield file

    def load(wanted: list[str], _: Collection[str]) -> list[Column]:
        with opened() as file:
            table = file.read([stored[name] for name in wanted])
        return [table[stored[name]] for name in wanted]

    def head(name: str) -> list[str]:
        with opened() as file:
            batch = next(file.iter_batches(HEAD_ROWS, columns=[stored[name]]), None)
        return [] if batch is None else list(arrow.as_text(arrow.plain(pa.chunked_array([batch[0]]))).to_pylist())

    return Table(
        shown,
        names,
        load,
        head,
        place=lambda row: f"{shown}, row {row + 1}",
        index=[name for name in names if stored[name] in index],
        is_columnar=True,
        rows=metadata.num_rows,
    )


@contextmanager
def _refusing_damage(shown: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError) as error:
        if isinstance(error, MemoryError):
            raise
        what = f"cannot be read as Parquet: {str(error).splitlines()[0].rstrip('.')}."
        raise refusal(shown, what, "Write it again. It may have been cut short.") from None
