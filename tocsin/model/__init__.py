"""Text cleaning, model bundles, and the scorer with its back ends."""

import os

# These libraries read their switches at import, so they are set before any module of this package loads one.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
# Given a checkpoint in the older format, transformers would ask a hosted service to convert it.
os.environ["DISABLE_SAFETENSORS_CONVERSION"] = "1"
