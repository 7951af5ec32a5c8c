"""Posts in."""
