"""Cells to tensors and GIS files."""
