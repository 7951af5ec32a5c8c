"""Fitting and evaluating text models."""

import tocsin.model  # noqa: F401  (turns library telemetry off)
