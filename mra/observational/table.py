"""From a user's table to numbers that the tests can trust, with a note on all that is left out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mra.errors import InputError, check_choice, listing
from mra.observational.correlation import correlation, covariance
from mra.tables import numeric_columns

MIN_ROWS, MAX_ROWS, MAX_COLUMNS, MAX_CELLS = 10, 1_000_000, 1_000, 20_000_000
COLLINEAR, NEARLY_COLLINEAR = 1e-9, 1e-5  # variance of a combination of standardised columns
EXTREME = 10  # standard deviations from the mean


@dataclass(frozen=True)
class Observations:
    """Complete rows of the usable columns; `values` is (row, node), in the table's order."""

    values: np.ndarray
    names: list[str]
    rows: pd.Index
    notes: list[str]


def observations(
    frame: pd.DataFrame, columns: Sequence | None = None, log: bool = False
) -> Observations:
    """Check a table with one row per sample and one column per node."""
    numbers, notes = numeric_columns(_select(frame, columns))
    notes = [*frame.attrs.get("notes", []), *notes]
    values, names, rows = numbers.to_numpy(dtype=float), numbers.columns, numbers.index

    missing = np.isnan(values)
    empty = missing.all(axis=0)
    if empty.any():
        notes.append(f"Left out columns that are empty: {listing(names[empty])}.")
        values, names, missing = values[:, ~empty], names[~empty], missing[:, ~empty]
    _check_two(names, notes)
    if (gaps := missing.any(axis=1)).any():
        counts = pd.Series(missing.sum(axis=0), names).sort_values(ascending=False, kind="stable")
        where = listing(f"{name} ({count:,})" for name, count in counts[counts > 0].items())
        notes.append(
            f"Left out {gaps.sum():,} of {len(rows):,} rows for missing values in {where}: "
            f"row{'s' * int(gaps.sum() > 1)} {listing(rows[gaps])}."
        )
        values, rows = values[~gaps], rows[~gaps]
    if len(rows) < MIN_ROWS:
        message = f"Too few rows: {len(rows)} are complete, and the tests need at least {MIN_ROWS}."
        raise InputError(" ".join([message, *notes, "Add samples, one in each row."]))

    _refuse_cells(np.isinf(values), names, rows, "is infinite", "Correct it or leave it empty.")
    if log:
        _refuse_cells(
            values <= 0,
            names,
            rows,
            "is not positive",
            "A logarithm needs positive values: shift the column, or leave those rows out.",
        )
        values = np.log(values)
    high, low = values.max(axis=0), values.min(axis=0)
    if (constant := high / 2 - low / 2 <= 1e-15 * np.abs(high)).any():
        notes.append(f"Left out constant columns: {listing(names[constant])}.")
        values, names = values[:, ~constant], names[~constant]
    _check_two(names, notes)
    return Observations(values, list(names), rows, notes)


def standardise(data: Observations) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Values without units, their correlations, and warnings. Refuses collinear columns."""
    names, (rows, nodes) = pd.Index(data.names), data.values.shape
    # A power of two rescales without rounding, and keeps the squares from overflowing.
    scores = np.ldexp(data.values, -np.frexp(np.abs(data.values).max(axis=0))[1])
    scores -= scores.mean(axis=0)
    scores /= np.sqrt(np.einsum("ij,ij->j", scores, scores) / rows)
    matrix = correlation(covariance(scores))

    notes = _check_collinear(matrix, names, rows)
    if rows < max(30, 3 * nodes):
        notes.append(
            f"Only {rows} rows for {nodes} columns: the tests have little power, so a missing "
            "edge means little, and some edges will be chance."
        )
    if (extreme := np.abs(scores) > EXTREME).any():
        cells = listing(f"{names[j]} in row {data.rows[i]}" for i, j in np.argwhere(extreme))
        notes.append(
            f"Values over {EXTREME} standard deviations from their mean can make or break an "
            f"edge: {cells}. Compare with the result on logarithms."
        )
    counts = np.ptp(data.values, axis=0) == rows - 1
    counters = [j for j in np.flatnonzero(counts) if (np.diff(data.values[:, j]) == 1).all()]
    if counters:
        notes.append(f"Used as data, but looks like a row number: {listing(names[counters])}.")
    return scores, matrix, notes


def _select(frame: pd.DataFrame, columns: Sequence | None) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"Expected a pandas DataFrame, not {type(frame).__name__}. "
            "Read a file with mra.read_table(path)."
        )
    if columns is not None:
        columns = [columns] if isinstance(columns, str) else list(columns)
        labels = {str(label): label for label in frame.columns}
        for name in columns:
            check_choice("column", str(name), labels)
        frame = frame[[labels[str(name)] for name in columns]]
    if len(frame) > MAX_ROWS or frame.shape[1] > MAX_COLUMNS or frame.size > MAX_CELLS:
        raise InputError(
            f"The table has {len(frame):,} rows and {frame.shape[1]:,} columns; the limits are "
            f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells. Use a part of it."
        )
    if not len(frame):
        raise InputError(f"The table has no rows. Add at least {MIN_ROWS}, one for each sample.")
    flags = [name for name, dtype in frame.dtypes.items() if dtype.kind == "b"]
    return frame.astype(dict.fromkeys(flags, float)) if flags else frame


def _check_two(names: pd.Index, notes: list[str]) -> None:
    if len(names) < 2:
        message = f"A network needs two columns of numbers that vary; the table has {len(names)}."
        raise InputError(" ".join([message, *notes, "Give each node a column."]))


def _refuse_cells(bad: np.ndarray, names: pd.Index, rows: pd.Index, fault: str, fix: str) -> None:
    if bad.any():
        j = bad.any(axis=0).argmax()
        raise InputError(f"Column {names[j]} {fault} in row {listing(rows[bad[:, j]])}. {fix}")


def _check_collinear(matrix: np.ndarray, names: pd.Index, rows: int) -> list[str]:
    """Which of two copies should go is the user's choice: ours would depend on their order."""
    if len(copies := np.argwhere(np.triu(np.abs(matrix) > 1 - COLLINEAR, 1))):
        pairs = listing(f"{names[i]} and {names[j]}" for i, j in copies)
        raise InputError(f"Duplicate columns, apart from units: {pairs}. Keep one of each pair.")
    if rows <= len(names) + 1:  # so few rows always leave some combination without variance
        return []
    unexplained = 1 / np.diag(np.linalg.inv(matrix + 1e-13 * np.eye(len(names))))
    near = unexplained < NEARLY_COLLINEAR
    if unexplained.min() < COLLINEAR:
        raise InputError(
            f"Collinear columns: {listing(names[near], 20)}. One is a weighted sum of the others, "
            "such as a total or shares of a whole. Leave one of them out."
        )
    if near.any():
        return [f"Nearly collinear columns, whose edges are unreliable: {listing(names[near])}."]
    return []
