"""Tables as people save them: the one reader, and the one writer."""

from .cells import numeric_columns
from .reading import read_table
from .writing import to_csv

__all__ = ["numeric_columns", "read_table", "to_csv"]
