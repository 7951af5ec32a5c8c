import json
from contextlib import closing

import pytest

from tocsin.streams.files import open_posts
from tocsin.streams.rejects import Rejects
from tocsin.tables import ReadOptions


@pytest.fixture
def read(tmp_path):
    """Reads a path, a file's text, or payloads as JSON Lines. Returns the items, and leaves `read.rejects`."""

    def read(*records, timed=True, **options):
        path = records[0]
        if not hasattr(path, "exists"):
            path = tmp_path / "posts"
            path.write_text("\n".join(r if isinstance(r, str) else json.dumps(r) for r in records), encoding="utf-8")
        with closing(Rejects(tmp_path)) as rejects, open_posts(path, ReadOptions(**options), rejects, timed) as posts:
            items = list(posts)
        assert posts.records_read == len(items) + rejects.reasons.total()
        read.rejects, read.rejects_path = rejects.reasons, rejects.path
        return items

    return read
