from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from tests.support import json_lines
from tocsin.cli.gazetteer import app
from tocsin.errors import InputError
from tocsin.geo.gazetteer import Gazetteer
from tocsin.geo.index import compiled, world_index
from tocsin.geo.local import LocalGazetteers
from tocsin.geo.locator import Locator
from tocsin.geo.settlements import read_settlements
from tocsin.tables import ReadOptions


def geonames(*fields):
    return "\t".join([*fields, "SY", "", "12", "", "", "", "1200", "", "400", "Asia/Damascus", "2020-01-01"]) + "\n"


FILES = {
    "plain": 'name,lat,lon,aliases,population\nKafr Zumrud,35.71,36.52,كفر زمرد;Кафр-Зумруд,"1,200"\nNo point,,,,\n',
    "ocha": "admin4Name_en,admin4Name_ar,name_ru,admin0Pcode,Latitude_y,Longitude_x,Population\n"
    "#loc+name,#loc+name+i_ar,#loc+name+i_ru,#country+code,#geo+lat,#geo+lon,#population\n"
    "Kafr Zumrud,كفر زمرد,Кафр-Зумруд,SY,35.71,36.52,1200\nNull island,,,SY,0,0,\n",
    "geonames": geonames("1", '"Wadi" Zumrud', "Wadi Zumrud", "", "35.8", "36.6", "H", "WAD")
    + geonames("2", "Kafr Zumrud", "Kafr Zumrud", "كفر زمرد,Кафр-Зумруд", "35.71", "36.52", "P", "PPL"),
}


@pytest.fixture
def read(tmp_path, cache_dir):
    def run(content):
        (tmp_path / "places.txt").write_text(content, encoding="utf-8")
        return read_settlements(tmp_path / "places.txt", ReadOptions(), Gazetteer(world_index(cache_dir)))

    return run


@pytest.fixture
def added(read, tmp_path, cache_dir):
    def add(content):
        LocalGazetteers(tmp_path).save("mine", read(content)[0])
        return Locator.open(tmp_path, cache_dir)

    return add


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_each_format_gives_the_same_village(read, content):
    (entry,), skipped = read(content)
    place = entry.place
    assert (place.name, place.province, place.population, place.lat) == ("Kafr Zumrud", "SY.12", 1200, 35.71)
    assert {"كفر زمرد", "Кафр-Зумруд"} <= set(entry.aliases)
    assert skipped == 1


@pytest.mark.parametrize("text", ["Shelling in Kafr Zumrud, Idlib", "قصف على بلدة كفرزمرد", "Бои в Кафр-Зумруде"])
def test_an_added_village_is_found_in_every_form(where, added, text):
    assert where(text) != "Kafr Zumrud/SY"
    assert where(text, added(FILES["plain"])) == "Kafr Zumrud/SY"


def test_a_known_town_gains_names_and_stays_a_capital(where, added):
    locator = added("name,lat,lon,aliases\nDamascus,33.51,36.29,Jasminopolis\n")
    assert where("Blast in Jasminopolis", locator) == "Damascus/SY"
    assert where("Damascus says no", locator) == "unplaced"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,lat,lon\nA,35,36\nB,135,36\n", "row 2.*bad coordinates"),
        ("name,lat,lon,population\nA,35,36,many\n", "row 1.*is not a count"),
        ("name,lat,lon\nA,35,36\nB,#DIV/0!,36\n", "row 2.*bad coordinates"),
        ("name,height\nA,35\n", 'has no "lat" column'),
        ("name,lat,lon\nA,,\n", "has no settlement"),
    ],
)
def test_a_bad_file_is_refused_with_its_row(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_name_cannot_leave_the_folder(tmp_path):
    with pytest.raises(InputError, match="cannot name a gazetteer"):
        LocalGazetteers(tmp_path).save("../store", [])


def test_an_index_is_built_once_and_a_failed_build_leaves_none(tmp_path):
    builds = []

    def build(folder):
        builds.append(folder)
        (folder / "part").touch()
        if len(builds) == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compiled(tmp_path, "test", [b"v1"], build)
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(lambda _: compiled(tmp_path, "test", [b"v1"], build), range(4)))
    assert len(builds) == 2
    assert compiled(tmp_path, "test", [b"v2"], build) != folder


def test_add_list_and_remove_from_the_command_line(cli, tmp_path):
    (tmp_path / "idlib.csv").write_text(FILES["ocha"], encoding="utf-8")
    post = "text\nShelling in the village of Kafr Zumrud\n"

    def gazetteer(*args):
        return json_lines(CliRunner().invoke(app, list(map(str, args)), env=cli.env, catch_exceptions=False).stdout)

    assert gazetteer("add", tmp_path / "idlib.csv", "--format=jsonl") == [{"name": "idlib", "places": 1, "skipped": 1}]
    assert gazetteer("list", "--format=jsonl") == [{"name": "idlib", "places": 1}]
    assert json_lines(cli("locate", "-", stdin=post).stdout)[0]["place"] == "Kafr Zumrud"
    gazetteer("remove", "idlib")
    assert json_lines(cli("locate", "-", stdin=post).stdout)[0]["place"] is None
    with pytest.raises(InputError, match="No gazetteer is named"):
        gazetteer("remove", "idlib")
