"""Find the table in a file: its header, its rows and its columns."""

import os
from collections.abc import Sequence
from itertools import islice, zip_longest
from pathlib import Path

import pandas as pd

from mra.errors import InputError
from mra.tables.cells import check_names, clean, is_value, parse_columns
from mra.tables.files import WORKBOOKS, check_size, text_rows, workbook_rows

SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average", "median", "sd", "sem"}

Numbered = dict[int, list[str]]  # the rows of a file by their number, from 1


def read_table(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read a CSV, TSV or Excel file.

    Columns of numbers come as floats, with NaN where a value is missing; the rest stay text.
    The index is each row's number in the file, so that later messages can point to it, and
    `frame.attrs["notes"]` lists whatever was skipped.
    """
    path = Path(path)
    notes: list[str] = []
    separator = None
    try:
        if path.suffix.lower() in WORKBOOKS:
            cells, notes = workbook_rows(path)
        else:
            cells, separator = text_rows(path)
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror or error}. Give the path of a CSV, TSV or "
            "Excel file."
        ) from None
    check_size(len(cells), max(map(len, cells), default=0))
    rows = {number: row for number, row in enumerate(cells, 1) if "".join(row).strip()}
    if len(rows) < 2:
        raise InputError(f"{path.name} has no data. It needs a header and a row per sample.")

    header_number = _find_header(rows)
    header = [clean(cell) for cell in rows[header_number]]
    body = _body(rows, header_number, notes)
    if not body:
        raise InputError(f"{path.name} has no data under its header, row {header_number}.")
    _check_row_lengths(body, header, notes)
    columns = _named_columns(body, header, notes)
    # Where semicolons separate the cells, a point may well separate thousands.
    parsed = parse_columns(columns, list(body), plain_points=separator != ";")
    frame = pd.DataFrame(parsed, index=list(body))
    frame.attrs["notes"] = notes
    return frame


def _filled(row: list[str]) -> list[str]:
    return [text for text in map(clean, row) if text]


def _find_header(rows: Numbered) -> int:
    """The number of the fullest row above the first row of numbers."""
    top = dict(islice(rows.items(), 200))
    values = {number: sum(map(is_value, row[:50])) for number, row in top.items()}
    usual = sorted(values.values())[len(values) * 3 // 4]
    first = next((number for number in top if 2 * values[number] > usual), min(top))
    width = len(_filled(top[first]))
    above = {number: len(set(_filled(top[number]))) for number in top if number < first}
    titles = [number for number in above if 2 * len(_filled(top[number])) <= width]
    if len(titles) < len(above):
        return max(above, key=lambda number: (number not in titles, above[number]))
    # No row of words: accept numbered variables, but never a row of measurements.
    names = _filled(top[first])
    numbers = [name for name in names if is_value(name)]
    counted = any(numbers == [str(i + start) for i in range(len(numbers))] for start in (0, 1))
    if counted or (len(numbers) < len(names) and all(map(str.isdigit, numbers))):
        return first
    if above:
        return max(above)
    raise InputError(f"Row {first} holds numbers, not names. Add a header that names each column.")


def _body(rows: Numbered, header_number: int, notes: list[str]) -> Numbered:
    """The rows of data: not titles, comments, repeats of the header, totals or footnotes."""
    header = rows[header_number]
    skipped = {
        number: "above the header" if number < header_number else "not data"
        for number, row in rows.items()
        if number < header_number
        or (number > header_number and row == header)
        or (number > header_number and row[0].startswith("#") and len(_filled(row)) == 1)
    }
    for number in reversed(rows):
        first, *rest = _filled(rows[number]) or [""]
        is_footnote = not rest and not is_value(first) and len(_filled(header)) > 1
        is_summary = first.casefold().rstrip(":") in SUMMARIES
        if number == header_number or not (is_footnote or is_summary):
            break
        skipped[number] = "below the data"
    for number in sorted(skipped)[:5]:
        notes.append(f"Skipped row {number}, {skipped[number]}: {_quote(rows[number])}.")
    if len(skipped) > 5:
        notes.append(f"Skipped {len(skipped) - 5:,} more rows that are not data.")
    return {n: row for n, row in rows.items() if n > header_number and n not in skipped}


def _check_row_lengths(body: Numbered, header: list[str], notes: list[str]) -> None:
    width = max((i + 1 for i, name in enumerate(header) if name), default=0)
    for number, row in body.items():
        if len(row) > len(header) and _filled(row[len(header) :]):
            raise InputError(
                f"Row {number} has {len(row)} cells but the header has {len(header)}: "
                f"{_quote(row)}. Name every column, and quote any cell that holds the separator."
            )
    short = [number for number, row in body.items() if len(row) < width]
    if short:
        notes.append(
            f"{len(short):,} row(s) are shorter than the header, first row {short[0]}. "
            "Their last cells count as missing: check that no cell has slipped to the left."
        )


def _named_columns(body: Numbered, header: list[str], notes: list[str]) -> dict[str, Sequence[str]]:
    check_names([name for name in header if name])
    columns: dict[str, Sequence[str]] = {}
    transposed = zip_longest(header, *body.values(), fillvalue="")
    for position, (name, *cells) in enumerate(transposed, 1):
        if name:
            columns[name] = cells
        elif filled := _filled(cells):
            is_row_count = not columns and all(map(str.isdigit, filled))
            if any(map(is_value, filled)) and not is_row_count:
                raise InputError(
                    f"Column {position} holds numbers but has no name. "
                    "Name it in the header, or delete it."
                )
            notes.append(f"Skipped column {position}, which has no name: {_quote(filled[:3])}.")
    return columns


def _quote(row: list[str]) -> str:
    text = ", ".join(_filled(row))
    return repr(text if len(text) <= 60 else text[:57] + "...")
