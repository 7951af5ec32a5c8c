"""Towns, for searching and for labels."""

from tocsin.geo.places import Place
from tocsin.web.errors import NotFoundError
from tocsin.web.service.squares import Box
from tocsin.web.site import Site

MAX_QUERY_CHARS = 200


def search(site: Site, query: str, limit: int = 10) -> list[Place]:
    return site.atlas().search(query[:MAX_QUERY_CHARS], limit)


def towns(site: Site, box: Box, limit: int) -> list[Place]:
    """The largest first."""
    return site.atlas().towns(box, limit)


def centre(site: Site, cell: int) -> tuple[float, float]:
    grid = site.store.grid()
    if not 1 <= cell <= grid.rows * grid.columns:
        raise NotFoundError(f"There is no cell {cell}. They are numbered from 1 to {grid.rows * grid.columns}.")
    return grid.centre(cell)


def name(site: Site, cell: int) -> tuple[str, str | None]:
    """Its place and country, as an alert there would give them."""
    return site.name(*centre(site, cell))
