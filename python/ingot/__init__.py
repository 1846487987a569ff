"""Stages for Ingot's `exec`, and its tables as Arrow.

A stage reads rows, writes rows, or does both:

    ingot.write_rows(row | {"large": row["amount"] > 1000} for row in ingot.read_rows())

`read_batches` and `write_batches` do the same with pyarrow record batches.
"""

from .arrow import open_table, read_batches, write_batches
from .rows import read_rows, write_rows
from .wire import ORIGIN, Error

__all__ = [
    "ORIGIN",
    "Error",
    "open_table",
    "read_batches",
    "read_rows",
    "write_batches",
    "write_rows",
]
