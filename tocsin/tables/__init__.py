"""The one reader of users' tables: CSV, TSV, JSON, JSON Lines and Parquet, plain or compressed, streamed."""

from tocsin.tables.columns import Column, Exports
from tocsin.tables.rows import BadRow, Row
from tocsin.tables.table import STDIN, ReadOptions, Table, open_table

__all__ = ["STDIN", "BadRow", "Column", "Exports", "ReadOptions", "Row", "Table", "open_table"]
