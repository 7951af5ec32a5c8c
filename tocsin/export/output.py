"""Putting an export and its manifest in place, whole, over nothing but an earlier export."""

import json
import math
import mmap
import shutil
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import Any

from tocsin.errors import InputError
from tocsin.export.cube import Cube
from tocsin.files import replacing

Track = Callable[[Sequence[str]], Iterable[str]]
"""Wraps the weeks, to show progress."""

MAX_VALUES = 10**11
_WRITERS = {".zarr": "zarr_store", ".tif": "geotiff", ".tiff": "geotiff", ".parquet": "parquet", ".geojson": "geojson"}


def manifest_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.manifest.json")


def week_path(out: Path, week: str) -> Path:
    return out.with_stem(f"{out.stem}_{week}")


def format_of(out: Path) -> str:
    if out.suffix.lower() not in _WRITERS:
        raise InputError(f"{out} must end in .zarr (one tensor), .tif (a GeoTIFF a week), .parquet or .geojson.")
    return _WRITERS[out.suffix.lower()]


def read_manifest(out: Path) -> dict[str, Any]:
    """Empty if there is none."""
    try:
        manifest = json.loads(manifest_path(out).read_bytes())
        return {**manifest, "files": list(manifest["files"]), "weeks": list(manifest["weeks"])}
    except FileNotFoundError:
        return {}
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{manifest_path(out)} is not Tocsin's, so it is left alone. Choose another name.") from None


def write_manifest(out: Path, manifest: dict[str, Any], files: Iterable[Path]) -> None:
    with replacing(manifest_path(out)) as draft:
        listed = {**manifest, "files": [path.name for path in files]}
        draft.write_text(json.dumps(listed, indent=2) + "\n", encoding="utf-8")


def _is_export(path: Path) -> bool:
    """Or empty. Every format has this word in its metadata."""
    if path.is_dir():
        return not any(path.iterdir()) or ((path / ".zattrs").is_file() and _is_export(path / ".zattrs"))
    if not path.stat().st_size:
        return True
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return content.find(b"min_authors") >= 0


def remove(out: Path, names: Collection[str]) -> None:
    """Of an earlier export, since a file that was left over would pass for part of the next."""
    for path in [path for path in out.parent.iterdir() if path.name in names]:
        if not path.is_dir():
            path.unlink()
        elif _is_export(path):
            shutil.rmtree(path)


def check_size(cube: Cube, out: Path) -> None:
    if format_of(out) in ("zarr_store", "geotiff") and (size := math.prod(cube.shape)) > MAX_VALUES:
        raise InputError(
            f"{cube.weeks[0]} to {cube.weeks[-1]} over this area is {size:,} values, and the limit is "
            f"{MAX_VALUES:,}. Narrow it with --bbox, --from or --to, or write .parquet."
        )


def write_part(cube: Cube, weeks: Iterable[str], path: Path, stack: ExitStack) -> None:
    """It takes its place when `stack` ends well. Only its own format's libraries are imported."""
    if path.exists() and not _is_export(path):
        raise InputError(f"{path} exists and is not a Tocsin export, so it is left alone. Choose another name.")
    import_module(f"tocsin.export.{format_of(path)}").write(cube, weeks, stack.enter_context(replacing(path)))


def export(cube: Cube, out: Path, track: Track = iter) -> list[Path]:
    """Write the format that the suffix names, and return what was written beside the manifest."""
    check_size(cube, out)
    out.parent.mkdir(parents=True, exist_ok=True)
    earlier = read_manifest(out).get("files", [])
    with ExitStack() as stack:
        if format_of(out) == "geotiff":
            written = [week_path(out, week) for week in cube.weeks]
            for week, path in zip(track(cube.weeks), written, strict=True):
                write_part(cube, [week], path, stack)
        else:
            written = [out]
            write_part(cube, track(cube.weeks), out, stack)
    remove(out, set(earlier) - {path.name for path in written})
    write_manifest(out, cube.manifest(), written)
    return written
