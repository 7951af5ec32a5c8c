import pytest

from tocsin.geo.shelf import KeyedShelf


@pytest.mark.parametrize("flags", [{}, {"homs": 17, "حلب": 1, "hom": 0, "киев": 255}])
def test_each_key_keeps_its_own_flags_and_record(tmp_path, flags):
    KeyedShelf.write(tmp_path / "names", flags, str.upper)
    shelf = KeyedShelf(tmp_path / "names", str)
    assert {key: shelf.flags(key) for key in flags} == flags
    assert [shelf.get(key) for key in flags] == [key.upper() for key in flags]
    assert (shelf.flags("ho"), shelf.get("ho")) == (0, None)
