"""The unperturbed T cells of Sachs et al. (2005). See sachs_credit.md."""

from pathlib import Path

import pandas as pd

from mra.tables import read_table


def sachs_cells() -> pd.DataFrame:
    """853 cells by the fluorescence of 11 molecules. The index is the row in sachs.csv."""
    return read_table(Path(__file__).with_name("sachs.csv"))
