"""From a file to rows of text cells. The limits on size live here."""

import csv
import io
import re
import zipfile
from collections import Counter
from pathlib import Path

from mra.errors import InputError

MAX_BYTES = 100_000_000
MAX_CELLS = 10_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5_000
WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}

Rows = list[list[str]]


def check_size(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(
            f"The table spans {rows:,} rows and {columns:,} columns. The limits are {MAX_ROWS:,} "
            f"rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells: keep only what you need."
        )


def text_rows(path: Path) -> tuple[Rows, str]:
    """The rows of a CSV or TSV file, and its separator."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)  # not its size on disk, so that a pipe works too
    if len(data) > MAX_BYTES:
        raise _too_large(path)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path.name} is not UTF-8 text (see line {line}). "
            "Save it as 'CSV UTF-8', or as an Excel workbook named *.xlsx."
        ) from None
    separator = _separator(text[:1_000_000])
    lines = max(text.count("\n"), text.count("\r"), 1)
    check_size(lines, text.count(separator) // lines + 1)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    rows: Rows = []
    try:
        rows.extend(reader)
    except csv.Error:
        raise _open_quote(len(rows) + 1) from None
    # A quote that is never closed swallows the rest of the file into the last cell.
    if rows and rows[-1] and rows[-1][-1].count("\n") > 1 and text.count('"') % 2:
        raise _open_quote(len(rows))
    return rows, separator


def _separator(sample: str) -> str:
    """The separator that cuts the most lines into the same number of cells."""
    lines = [line[:100_000] for line in sample.splitlines()[:500] if line.strip()]

    def agreement(separator: str) -> int:
        cut = (next(csv.reader([line], delimiter=separator)) for line in lines)
        return max(Counter(len(cells) for cells in cut if len(cells) > 1).values(), default=0)

    best = max("\t;,", key=agreement)  # a tie goes to the first: commas may be decimal marks
    return " " if agreement(best) <= 1 and agreement(" ") > len(lines) / 2 else best


def workbook_rows(path: Path) -> tuple[Rows, list[str]]:
    """The rows of the first sheet that holds a table of numbers, and a note on the others."""
    from python_calamine import CalamineError, CalamineWorkbook

    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path)
    sheets: dict[str, Rows] = {}
    try:
        if zipfile.is_zipfile(path):
            _check_unpacked_size(path)
        with CalamineWorkbook.from_path(path) as workbook:
            names = workbook.sheet_names
            for name in names:
                sheet = workbook.get_sheet_by_name(name)
                last_row, last_column = sheet.end or (0, 0)
                check_size(last_row + 1, last_column + 1)
                cells = sheet.to_python(skip_empty_area=False)
                sheets[name] = [[_as_text(cell) for cell in row] for row in cells]
                if sum(any(isinstance(cell, float) for cell in row) for row in cells[:200]) > 2:
                    break
            else:
                name = max(sheets, key=lambda name: len(sheets[name]))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{path.name} cannot be opened as a workbook ({error}). Save it again without "
            "a password or, if it is a text file, name it *.csv."
        ) from None
    others = ", ".join(repr(other) for other in names if other != name)
    return sheets[name], [f"Read the sheet {name!r} and not {others}."] if others else []


def _check_unpacked_size(path: Path) -> None:
    """A small workbook can unpack to gigabytes, and one stray cell can span a vast sheet."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > 3 * MAX_BYTES:
            raise _too_large(path)
        for name in archive.namelist():
            with archive.open(name) as member:
                span = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            if span:
                columns = sum((letter - 64) * 26**i for i, letter in enumerate(span[1][::-1]))
                if columns * int(span[2]) > 3 * MAX_CELLS:  # formatting alone widens the span
                    check_size(int(span[2]), columns)


def _as_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    # With an exponent, a stored number is never taken for one typed with a thousands mark.
    return str(int(cell)) if cell.is_integer() else f"{cell:.17e}"


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path.name} is too large: the limit is {MAX_BYTES // 10**6} MB. "
        "Keep only the rows and columns that you need."
    )


def _open_quote(row: int) -> InputError:
    return InputError(f'Row {row} has a cell that never ends. Close or remove its quote (").')
