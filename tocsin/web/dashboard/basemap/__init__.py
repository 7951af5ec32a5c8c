"""The map under the data, made from what the package holds, so that it needs no internet."""
