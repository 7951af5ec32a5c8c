"""What a model name points at, without loading it."""

import hashlib
import re
from pathlib import Path

from tocsin.errors import ModelError
from tocsin.model.bundle import DEFAULT_BUNDLE

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_MODEL_SUFFIXES = {".json", ".safetensors", ".bin", ".model", ".txt"}


def resolve(name: str | None) -> str:
    """An absolute folder or a hub name."""
    if name is None or name == "default":
        return str(DEFAULT_BUNDLE)
    if Path(name).expanduser().is_dir():
        return str(Path(name).expanduser().resolve())
    if not _HUB_NAME.fullmatch(name):
        raise ModelError(f"The model {name} is neither a folder nor a hub name such as owner/model. Check the path.")
    return name


def model_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix in _MODEL_SUFFIXES and path.is_file())


def signature(name: str) -> str:
    """Changes whenever a folder's files do, at the cost of a few `stat` calls."""
    files = model_files(Path(name)) if Path(name).is_dir() else []
    stats = [(path.name, (stat := path.stat()).st_size, stat.st_mtime_ns, stat.st_ctime_ns) for path in files]
    return hashlib.sha256(repr((name, stats)).encode()).hexdigest()[:16]
