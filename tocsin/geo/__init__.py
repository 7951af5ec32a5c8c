"""The grid, the gazetteer, and locating a post."""
