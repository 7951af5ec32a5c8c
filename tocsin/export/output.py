"""Putting an export and its manifest in place, whole, over nothing but an earlier export."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from tocsin.errors import InputError
from tocsin.export.cube import Cube
from tocsin.files import replacing, scratch_beside

Track = Callable[[Sequence[str]], Iterable[str]]
"""Wraps the weeks, to show progress."""


def manifest_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.manifest.json")


def _is_export(folder: Path) -> bool:
    attributes = folder / ".zattrs"
    return folder.is_dir() and (
        not any(folder.iterdir()) or (attributes.is_file() and b'"tocsin"' in attributes.read_bytes())
    )


def _earlier_files(out: Path) -> list[str]:
    try:
        return list(json.loads(manifest_path(out).read_bytes())["files"])
    except FileNotFoundError:
        return []
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{manifest_path(out)} is not Tocsin's, so it is left alone. Choose another name.") from None


def _zarr(cube: Cube, out: Path, track: Track) -> list[Path]:
    from tocsin.export.zarr_store import write_zarr

    if out.exists() and not _is_export(out):
        raise InputError(f"{out} exists and is not a Tocsin export, so it is left alone. Choose another name.")
    with replacing(out) as draft:
        write_zarr(cube, track(cube.weeks), draft)
    return [out]


def _geotiffs(cube: Cube, out: Path, track: Track) -> list[Path]:
    from tocsin.export.geotiff import write_geotiff

    paths = {week: out.with_stem(f"{out.stem}_{week}") for week in cube.weeks}
    earlier = _earlier_files(out)
    with scratch_beside(out) as scratch:
        for week in track(cube.weeks):
            write_geotiff(cube, week, scratch / paths[week].name)
        # A week left over from an earlier export would pass for part of this one.
        for path in list(out.parent.iterdir()):
            if path.name in earlier:
                path.unlink()
        return [(scratch / path.name).replace(path) for path in paths.values()]


_WRITERS = {".zarr": _zarr, ".tif": _geotiffs, ".tiff": _geotiffs}


def export(cube: Cube, out: Path, track: Track = iter) -> list[Path]:
    """Write the format that the suffix names, and return what was written beside the manifest."""
    if not (write := _WRITERS.get(out.suffix.lower())):
        raise InputError(f"{out} must end in .zarr, for one tensor, or .tif, for one GeoTIFF a week.")
    out.parent.mkdir(parents=True, exist_ok=True)
    written = write(cube, out, track)
    with replacing(manifest_path(out)) as draft:
        manifest = {**cube.manifest(), "files": [path.name for path in written]}
        draft.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")
    return written
