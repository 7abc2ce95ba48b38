"""Finds the header of delimited text. It is the line that holds the columns we look for, which settles the separator."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from reporter.inputs.conventions import name_key, role_of

SEPARATORS = ",\t;| "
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
    candidates = [
        header
        for separator in dict.fromkeys([*present, separators[0]])
        for header in _candidates(lines, separator, wanted)
    ]
    return max(candidates, key=_merit, default=None)


def _merit(header: Header) -> tuple[object, ...]:
    is_split = len(header.cells) > 1
    is_prose = header.separator == " " and not header.fits
    is_filled = 2 * sum(map(bool, header.cells)) > len(header.cells) or bool(header.cells[-1])
    known = 0 if is_prose else header.known
    return known, header.fits, is_split and header.separator != " ", is_filled, -header.lines_before_rows, is_split


def _candidates(lines: list[str], separator: str, wanted: Collection[str]) -> Iterator[Header]:
    records = list(_records(lines, separator))
    widths = Counter(len(cells) for _, cells in records[1:])
    for position, (line, cells) in enumerate(records[:_SEARCHED_ROWS]):
        rows = [row for _, row in records[position + 1 :]]
        if position and rows:
            widths[len(cells)] -= 1
        if _holds_data(cells):
            if not position and all(len(row) == len(cells) for row in rows) and all(map(_is_number, cells)):
                yield Header(
                    [f"column {n + 1}" for n in range(len(cells))], separator, line - 1, [cells, *rows], 0, True
                )
            continue
        known = len({name_key(cell) for cell in cells if role_of(cell) or name_key(cell) in wanted})
        # Without a known name, only a title may stand above the header: anything else would be a row that is lost.
        above = [other for _, other in records[:position] if len(other) == len(cells) and all(other[1:]) and other[-1]]
        if known or not (above or cells in rows):
            width = widths.most_common(1)[0][0] if rows else len(cells)
            cells = _fitted(cells, rows, width, separator, lines[line] if line < len(lines) else "")
            yield Header(cells, separator, line, rows, known, len(cells) == width)


def _records(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the number of its last line."""
    reader = csv.reader(map(squeezed, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith(("```", "sep=")):
                yield reader.line_num, cells
    except csv.Error:
        return  # a field too long to be one: this is not the separator


def squeezed(line: str) -> str:
    """A line whose fields are set apart by any white space."""
    return line.strip().replace("\t", " ") + "\n"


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
    has_row_names = next_line.startswith('"') or separator in "\t "
    if len(cells) == width - 1 > 1 and has_row_names and len({row[0] for row in rows}) == len(rows):
        return ["", *cells]
    return cells
