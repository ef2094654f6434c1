"""What a cell means: a number in either notation, a missing value, or a name."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from mra.errors import InputError

MISSING = {
    *("", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "nan", "<na>", "null", "none"),
    *("nd", "n.d.", "missing", "undetermined", "undet.", "no ct", "no cq"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"),
}
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

_ONES = str.maketrans("23456789", "11111111")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff\u00ad]")
_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ufffe\uffff]+")
_NOTATIONS = {
    point: re.compile(
        rf"[+-]?(\d+|[1-9]\d{{0,2}}([{group} '’]\d{{3}})+|(?=[{point}]\d))([{point}]\d*)?"
        r"([eE][+-]?\d+)?"
    )
    for point, group in (".,", ",.")
}


def clean(cell: Any) -> str:
    """A cell as a name: one line, without stray spaces, accents composed, 1.0 as '1'."""
    if not isinstance(cell, str):
        if pd.isna(cell) is True:
            return ""
        return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
    text = _BLANKS.sub(" ", _INVISIBLE.sub("", unicodedata.normalize("NFC", cell))).strip()
    # `to_csv` guards a name that looks like a formula with an apostrophe.
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text


def meanings(text: str) -> dict[str, float]:
    """The value of a clean cell under each decimal mark that fits it. Empty for a word.

    '1,5' gives {',': 1.5}; '1,234' gives {'.': 1234.0, ',': 1.234}; 'NA' gives NaN for both.
    """
    if text.casefold() in MISSING:
        return dict.fromkeys(".,", math.nan)
    text = text.replace("−", "-")
    if text.casefold().lstrip("+-") in ("inf", "infinity"):
        return dict.fromkeys(".,", float(text))
    digits, unit = (text[:-1].rstrip(), 100) if text.endswith("%") else (text, 1)
    return {
        point: float(re.sub(rf"[^\deE+\-{point}]", "", digits).replace(",", ".")) / unit
        for point, notation in _NOTATIONS.items()
        if notation.fullmatch(digits)
    }


def is_value(cell: str) -> bool:
    """Whether a cell holds a number, or says that one is missing."""
    return _is_value(_shape(cell))


@lru_cache(maxsize=1024)
def _is_value(shape: str) -> bool:
    text = clean(shape)
    return bool(text and meanings(text))


def _shape(text: str) -> str:
    """With 1 for every digit but 0. A table has few shapes, so they are quick to examine."""
    return text.translate(_ONES)


def parse_columns(
    columns: dict[str, Sequence[str]], rows: Sequence[Any], *, plain_points: bool = True
) -> dict[str, Any]:
    """Each column as floats if all its cells are numbers or missing, else as clean text.

    Whether 1,234 is about one or about a thousand is settled by the other cells of its column,
    or else of the table; if they do not settle it, it is refused. With `plain_points`, a table
    that has no comma in its numbers reads 1.234 as about one.
    """
    parsed: dict[str, Any] = {}
    marks: dict[str, set[str]] = {}
    for name, cells in columns.items():
        try:
            parsed[name], marks[name] = _floats(cells)
        except ValueError:
            texts = {cell: clean(cell) for cell in set(cells)}
            if all(map(meanings, texts.values())):
                parsed[name], marks[name] = None, _decimal_marks(texts.values())
            else:
                parsed[name] = [texts[cell] or None for cell in cells]
    in_table = set().union(*marks.values())
    if plain_points and not any("," in "".join(columns[name]) for name in marks):
        in_table = {"."}
    for name, proven in marks.items():
        if parsed[name] is None or (
            not proven and in_table != {"."} and "." in "".join(columns[name])
        ):
            parsed[name] = _settle(columns[name], proven or in_table, name, rows)
    return parsed


def _floats(cells: Sequence[str]) -> tuple[np.ndarray, set[str]]:
    """A column in one plain notation, read in bulk, and the decimal mark that it proves."""
    text = "\0".join(cells)
    if "_" in text or text.count("\0") >= len(cells):  # Python would read the label 1_2 as twelve
        raise ValueError
    marks = _decimal_marks(cells[:100])
    if marks == {","} and "." not in text:
        cells = text.replace(",", ".").split("\0")
    try:
        values = np.fromiter(map(float, cells), float, len(cells))
    except ValueError:  # only now is it worth looking for missing values
        values = np.array([math.nan if cell.lower() in MISSING else float(cell) for cell in cells])
    return values, marks or _decimal_marks(cells)


def _decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell proves: 0,5 and 1.234,5 both prove a comma."""
    shapes = set(_shape("\0".join(cells)).split("\0"))
    options = (meanings(clean(shape)) for shape in shapes if "e" not in shape.lower())
    return {mark for option in options if len(option) == 1 for mark in option}


def _settle(cells: Sequence[str], marks: set[str], name: str, rows: Sequence[Any]) -> np.ndarray:
    mark = next(iter(marks)) if len(marks) == 1 else None
    values = []
    for cell, row in zip(cells, rows, strict=True):
        option = meanings(clean(cell))
        low, high = min(option.values()), max(option.values())
        if low < high and mark is None:
            raise InputError(
                f"{clean(cell)!r} in row {row}, column {name!r}, could be {low:g} or {high:g}. "
                "Save the table without thousands separators and with decimal points, "
                "separated by commas, or as an Excel workbook of numbers."
            )
        values.append(option.get(mark or ".", low))
    return np.array(values)


def check_names(names: Sequence[str]) -> None:
    repeated = pd.Index(names)[pd.Index(names).duplicated()]
    if len(repeated):
        raise InputError(
            f"More than one column is named {repeated[0]!r}. Give each column its own name; "
            "repeated measurements go in rows of their own."
        )


def numeric_columns(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The columns of any DataFrame that hold numbers, as floats, and notes on the others.

    A word among numbers is refused, lest one typing slip remove a whole variable.
    """
    names = [clean(name) for name in frame.columns]
    check_names(names)
    columns = dict(zip(names, (column for _, column in frame.items()), strict=True))
    texts: dict[str, Sequence[str]] = {
        name: [_exact_text(cell) for cell in column]
        for name, column in columns.items()
        if column.dtype.kind not in "iuf"
    }
    parsed = parse_columns(texts, frame.index)
    numbers, notes = {}, []
    for name, column in columns.items():
        values = parsed[name] if name in parsed else column.to_numpy(float, na_value=np.nan)
        if not isinstance(values, list):
            numbers[name] = values
            continue
        kinds = {text: meanings(text) for text in set(values) if text}
        words = [(row, text) for row, text in zip(frame.index, values, strict=True) if text]
        count = sum(any(map(math.isfinite, kinds[text].values())) for _, text in words)
        words = [(row, text) for row, text in words if not kinds[text]]
        if 3 * count >= len(words):
            raise InputError(
                f"Column {name!r} holds numbers, but row {words[0][0]} has {words[0][1][:40]!r}. "
                "Write a plain number there, or NA if it is missing; units go in the header."
            )
        notes.append(f"Left out the column {name!r}: it holds text, such as {words[0][1][:40]!r}.")
    return pd.DataFrame(numbers, index=frame.index), notes


def _exact_text(cell: Any) -> str:
    return f"{cell:.17e}" if isinstance(cell, float) else clean(cell)
