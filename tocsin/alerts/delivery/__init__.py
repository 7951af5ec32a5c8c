"""Subscriptions, and the outbox that tells them of incidents. `desk` is what a command or a server calls."""
