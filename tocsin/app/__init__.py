"""Wiring for commands that span packages."""
