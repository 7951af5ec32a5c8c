"""OpenVINO with its telemetry off. Import it from here and nowhere else."""

import sys

# Importing OpenVINO reports to its maker unless this package fails to import, in which case it uses a silent stub.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402
import openvino.opset13 as ops  # noqa: E402

__all__ = ["ops", "ov"]
