"""The one reader of users' tables: CSV, TSV, JSON Lines and Parquet, plain or compressed, streamed."""

from tocsin.tables.columns import Column
from tocsin.tables.rows import BadRow, Row
from tocsin.tables.table import STDIN, ReadOptions, Table, open_table

__all__ = ["STDIN", "BadRow", "Column", "ReadOptions", "Row", "Table", "open_table"]
