"""Finds the header of delimited text: the line that holds the columns we look for. That settles the separator."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from reporter.inputs.conventions import name_key, role_of

SEPARATORS = ",;\t| "
_SEARCHED_ROWS = 50
_DECIMAL = re.compile(r"[+-]?\d*[.,]\d+(e[+-]?\d+)?%?", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    cells: list[str]  # as many as a row has
    separator: str
    lines_before_rows: int
    rows: list[list[str]]  # the first few
    known: int  # how many of its names we look for
    fits: bool  # whether the rows are as wide as it


def find_header(lines: list[str], wanted: Collection[str], separators: str = SEPARATORS) -> Header | None:
    """`wanted` holds the keys of the names in the config."""
    present = [separator for separator in separators if any(separator in line for line in lines)]
    # A single column shows no separator. Below a header, `0,9` in it is a number.
    has_decimal_comma = any(line.startswith("0,") for line in lines) and "," not in lines[0]
    unseen = separators[:2] if has_decimal_comma else ","
    candidates = [header for each in dict.fromkeys([*present, *unseen]) for header in _candidates(lines, each, wanted)]
    return max(candidates, key=_merit, default=None)


def _merit(header: Header) -> tuple[object, ...]:
    is_split = len(header.cells) > 1
    is_prose = header.separator == " " and not header.fits
    is_filled = 2 * sum(map(bool, header.cells)) > len(header.cells) or bool(header.cells[-1])
    known = 0 if is_prose else header.known
    return known, header.fits, is_split and header.separator != " ", is_filled, -header.lines_before_rows, is_split


def _candidates(lines: list[str], separator: str, wanted: Collection[str]) -> Iterator[Header]:
    records = list(_records(lines, separator))
    table = [cells for _, cells in records]
    for position, (line, cells) in enumerate(records[:_SEARCHED_ROWS]):
        rows = table[position + 1 :]
        if _holds_data(cells):
            if not position and all(map(_is_number, cells)) and all(len(row) == len(cells) for row in rows):
                names = [f"column {number + 1}" for number in range(len(cells))]
                yield Header(names, separator, line - 1, table, known=0, fits=True)
            continue
        if all(map(_is_number, cells)) and not (rows and _holds_data(rows[0])):
            continue  # classes as column names have scores below them
        known = {cell for cell in cells if role_of(cell) or name_key(cell) in wanted}
        # A line below others of its shape may be a row, whose labels happen to be words such as `true` or `target`.
        if above := [row for row in table[:position] if len(row) == len(cells) and all(row[1:]) and row[-1]]:
            elsewhere = {cell for row in rows if row != cells or len(known) < 2 for cell in row} if known else set()
            known = {cell for cell in known - elsewhere if name_key(cell) not in ("true", "y", "p")}
        if known or not (above or cells in rows):
            width = Counter(map(len, rows or [cells])).most_common(1)[0][0]
            cells = _fitted(cells, rows, width, separator, "".join(lines[line : line + 1]))
            yield Header(cells, separator, line, rows, len(known), fits=len(cells) == width)


def split_rows(lines: Iterable[str], separator: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the number of its last line."""
    reader = csv.reader(lines, delimiter=separator, **dialect)
    while True:
        usual_limit = csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document
        try:
            cells = next(reader, None)
        finally:
            csv.field_size_limit(usual_limit)
        if cells is None:
            return
        yield reader.line_num, cells


def unpadded_rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    return split_rows(lines, separator, skipinitialspace=True)


def _records(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    for line, row in unpadded_rows(lines, separator):
        cells = [cell.strip() for cell in row]
        if any(cells) and not cells[0].startswith(("```", "sep=")):
            yield line, cells


def _holds_data(cells: list[str]) -> bool:
    """Classes such as 0.0 and 1.0 may be column names, but then some other name is not a number."""
    decimals = [cell for cell in cells[:100] if _DECIMAL.fullmatch(cell)]
    is_whole = all(re.fullmatch(r"-?\d+\.0", cell) for cell in decimals)
    return bool(decimals) and (not is_whole or all(map(_is_number, cells)))


def _is_number(cell: str) -> bool:
    return bool(_DECIMAL.fullmatch(cell) or re.fullmatch(r"[+-]?\d+(e[+-]?\d+)?", cell))


def _fitted(cells: list[str], rows: list[list[str]], width: int, separator: str, next_line: str) -> list[str]:
    """The header with a name, even if an empty one, for each field of a row."""
    if cells[0] == "#" and len(cells) == width + 1:
        return cells[1:]
    if len(cells) > width and not any(cells[width:]):
        return cells[:width]
    if len(cells) < width and not any(cell for row in rows for cell in row[len(cells) :]):
        return cells + [""] * (width - len(cells))
    # R leaves its row names without a header cell. Between commas, the surplus field may be half of a number.
    has_row_names = next_line.startswith('"') or (separator in "\t " and len(cells) > 1)
    if len(cells) == width - 1 and has_row_names and len({row[0] for row in rows}) == len(rows):
        return ["", *cells]
    return cells
