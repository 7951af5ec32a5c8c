"""Converted models, kept so that later runs need neither torch nor the hub."""

import logging
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from tocsin.errors import ModelError
from tocsin.model.cleaning import CLEANING_VERSION
from tocsin.model.source import signature

GRAPH_FILE = "int8.xml"
INFO_FILE = "info.json"
_CONVERSION_VERSION = 5

log = logging.getLogger(__name__)


def converted(name: str, cache_dir: Path) -> Path:
    """The folder that holds the model converted, made on first use."""
    versions = f"{_CONVERSION_VERSION}-{CLEANING_VERSION}-{version('openvino').replace('.', '_')}"
    folder = cache_dir / "models" / f"{signature(name)}-{versions}"
    if not folder.exists():
        log.info("Fetching the model and converting it to int8. This happens once.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        command = [sys.executable, "-P", "-m", "tocsin.model.convert", name, str(folder)]
        child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
        if child.returncode:
            last = (child.stderr.strip().splitlines() or ["no message"])[-1]
            if child.returncode == ModelError.exit_code:
                raise ModelError(last)
            raise ModelError(
                f"Converting the model ended with status {child.returncode} ({last}). "
                f"Check that there is free memory, and free space in {cache_dir}."
            )
    return folder
