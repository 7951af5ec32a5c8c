"""The dashboards as Grafana reads them."""

import json
from pathlib import Path
from typing import Any

from grafana_foundation_sdk.cog.encoder import JSONEncoder

from tocsin.web.grafana.pipeline import pipeline
from tocsin.web.grafana.situation import situation


def documents() -> list[dict[str, Any]]:
    built = [json.loads(JSONEncoder().encode(build().build())) for build in (situation, pipeline)]
    for document in built:
        for number, panel in enumerate(document["panels"], 1):
            panel["id"] = number
    return built


def write(folder: Path) -> list[Path]:
    """As files for Grafana's provisioning."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / f"{document['uid']}.json": document for document in documents()}
    for path, document in files.items():
        path.write_text(json.dumps(document, indent=1, sort_keys=True) + "\n")
    return list(files)
