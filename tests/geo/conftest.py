import pytest

from tocsin.geo.locator import Locator
from tocsin.records import Clues, Location
from tocsin.settings import load_settings


@pytest.fixture(scope="session")
def cache_dir():
    return load_settings().cache_dir


@pytest.fixture(scope="session")
def open_locator(tmp_path_factory, cache_dir):
    empty = tmp_path_factory.mktemp("no-gazetteers")
    return lambda *order, **options: Locator.open(empty, cache_dir, *order, **options)


@pytest.fixture(scope="session")
def locator(open_locator):
    return open_locator()


@pytest.fixture
def where(locator):
    """ "Town/CC", or why the post has no place."""

    def locate(text="", using=locator, **clues):
        found = using.locate(text, Clues(**clues))
        return f"{found.place}/{found.country}" if isinstance(found, Location) else found.value

    return locate
