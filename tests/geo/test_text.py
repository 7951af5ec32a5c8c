import os
import random
import subprocess
import sys
import tracemalloc

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tocsin.records import Basis, Clues, Location, Unplaced

FORMS = [
    ("Ночью шли бои под Донецком", "Donetsk/UA"),
    ("У Києві пролунали вибухи", "Kyiv/UA"),
    ("Ракета влучила в будинок у Харкові", "Kharkiv/UA"),
    ("У Горлівці немає світла", "Horlivka/UA"),
    ("Вибух у Кривому Розі", "Kryvyy Rih/UA"),
    ("Пожар в Нижнем Новгороде", "Nizhniy Novgorod/RU"),
    ("В Ростове-на-Дону перекрыли мост", "Rostov-on-Don/RU"),
    ("В Лас-Вегасе слышна стрельба", "Las Vegas/US"),
    ("опять стреляют в мариуполе", "Mariupol/UA"),
    ("Обстрел г.Ясиноватая", "Yasynuvata/UA"),
    ("سقوط قذائف بحلب", "Aleppo/SY"),
    ("انفجار في ادلب", "Idlib/SY"),
    ("انفجار في إِدْلِب", "Idlib/SY"),
    ("اشتباكات بـــنغازي الآن", "Benghazi/LY"),
    ("نزوح واسع #دير_الزور", "Deir ez-Zor/SY"),
    ("إغلاق مطار الخرطوم", "Khartoum/SD"),
    ("غارات على مدينة حماة", "Ḩamāh/SY"),
    ("Heavy shelling #DeirEzzor", "Deir ez-Zor/SY"),
    ("#PrayForMogadishu", "Mogadishu/SO"),
    ("Smoke over Aleppo's old market", "Aleppo/SY"),
    ("Blast in Khar\xadkiv", "Kharkiv/UA"),
    ("Crash in \u2068Nice\u2069", "Nice/FR"),
    ("Blast in Homs🇸🇾🇸🇾", "Homs/SY"),
    ("ระเบิดที่เชียงใหม่", "Chiang Mai/TH"),
    ("Protest in Sao Paulo", "São Paulo/BR"),
    ("Обстрел в городе Счастье", "Shchastya/UA"),
    ("Обстрел в Счастье, Луганская область", "Shchastya/UA"),
    ("Airstrike in Gaza", "Gaza/PS"),
    ("Вибухи у Чернівцях", "Chernivtsi/UA"),
    ("انفجار في نابلس", "Nablus/PS"),
    ("غارات على مدينة صور", "Tyre/LB"),
    ("Crowds on the streets of Mexico City", "Mexico City/MX"),
    ("أمطار في العاصمة عمان", "Amman/JO"),
    ("Gunfire in St. Louis tonight", "St. Louis/US"),
    ("Clashes in the town of Talbisseh", "Tallbīsah/SY"),
    ("Удар по городу Тальбиса", "Tallbīsah/SY"),
    ("Balacera en Culiacán deja tres heridos", "Culiacán/MX"),
    ("昨天在乌鲁木齐发生爆炸", "Ürümqi/CN"),
    ("広島で爆発がありました", "Hiroshima/JP"),
    ("เกิดเหตุระเบิดที่เชียงใหม่", "Chiang Mai/TH"),
    ("אזעקות באשקלון", "Ashkelon/IL"),
]
NAMESAKES = [
    ("Clashes in Tripoli, Lebanon", "Tripoli/LB"),
    ("Clashes in Tripoli", "Tripoli/LY"),
    ("Lebanese troops deploy in Tripoli", "Tripoli/LB"),
    ("Shooting in Paris, Texas", "Paris/US"),
    ("Shooting in Paris", "Paris/FR"),
    ("Storm damage in Mobile, AL", "Mobile/US"),
    ("Truck attack in Nice", "Nice/FR"),
    ("Syrian troops enter Palmyra", "Tadmur/SY"),
    ("Protest in Hyderabad, Sindh", "Hyderabad/PK"),
    ("Пожар в Ставрополе", "Stavropol/RU"),
    ("Взрыв в Пальмире", "Tadmur/SY"),
    ("Shooting in Philadelphia", "Philadelphia/US"),
    ("Shooting in Springfield", "unplaced"),
]
SCENES = [
    ("Aid from Istanbul arrives after a blast in Gaziantep", "Gaziantep/TR"),
    ("Shelling in Douma, near Damascus", "Dūmā/SY"),
    ("Moscow says ten were killed in Homs", "Homs/SY"),
    ("Самолет из Москвы разбился в Иркутске", "Irkutsk/RU"),
    ("Paris attacker killed in Raqqa", "Ar Raqqah/SY"),
    ("After the attacks in Paris, France bombs Raqqa", "Ar Raqqah/SY"),
    ("Geneva talks on the Aleppo bombing", "Aleppo/SY"),
    ("Talks in Geneva stall as shells kill ten in Homs", "Homs/SY"),
    ("Vigil in London for Orlando", "London/GB"),
    ("Vigil in London after the shooting in Orlando", "Orlando/US"),
    ("После терактов в Париже Франция нанесла удары по Ракке", "Ar Raqqah/SY"),
    ("Организатор терактов в Париже убит в Мосуле", "Mosul/IQ"),
    ("На переговорах в Женеве осудили бомбардировки Алеппо", "Aleppo/SY"),
    ("Після вибухів у Києві почався обстріл Харкова", "Kharkiv/UA"),
    ("بعد هجمات باريس غارات على الرقة", "Ar Raqqah/SY"),
    ("Ahrar al-Sham commander killed near a school, #Aleppo", "Aleppo/SY"),
    ("The army takes Kafr Obeid village in Aleppo", "Aleppo/SY"),
    ("Ten dead after a blast in Kabul", "Kabul/AF"),
    ("Ten killed in Afghanistan after a blast in Kabul", "Kabul/AF"),
    ("Security tightened in Germany after the Paris attacks", "Paris/FR"),
    ("Blast in Kabul after strikes on Pakistan", "Kabul/AF"),
]


@pytest.mark.parametrize(("text", "town"), FORMS + NAMESAKES + SCENES)
def test_finds_the_town(where, text, town):
    assert where(text) == town


@pytest.mark.parametrize(
    "text",
    [
        "Nice to see you all",
        "Mobile phones are banned",
        "Reading is good for you",
        "See you in March",
        "Мир и спокойствие",
        "Ровно год назад",
        "Учения на Северном флоте",
        "Владимир Иванов дал интервью",
        "Суд продлил арест Александрову",
        "Победа «Барселоны» в финале",
        "Toyota отзывает машины",
        "Hillary Clinton spoke today",
        "I met Michael Jackson",
        "Hurricane Florence is coming",
        "The Washington Post has the story",
        "Moscow says the talks failed",
        "Talks with Tehran resume",
        "Киев отказался платить",
        "Конфлікт між Києвом та Москвою",
        "طهران تحذر من التصعيد",
        "توتر بين واشنطن وطهران",
        "نحن حماة الوطن",
        "كيف حالك",
        "وين رايح",
        "A statement on the White House",
        "مراسل الجزيرة: لا جديد",
        "فتح باب التسجيل",
        "The Minsk agreements are dead",
        "Альтернативы Минску-2 нет",
        "خرق اتفاقات مينسك",
        "Авария на Витебском проспекте",
        "Так было при Сталине",
        "Стрельба в Совфеде",
        "Surge from #Florence tonight #HurricaneFlorence",
        "غرق طفل في سيول",
        "انفجار في المنيل",
        "@london https://example.org/Paris",
        "",
    ],
)
def test_words_people_and_governments_are_not_towns(where, text):
    assert where(text) == "unplaced"


@pytest.mark.parametrize(
    "text",
    [
        "Airstrikes in Aleppo province",
        "Shelling in the Idlib countryside",
        "Fighting in the provinces of Homs and Hama",
        "Raids on the Gaza Strip",
        "Обстрелы в Донецкой области",
        "Бои в провинции Алеппо",
        "غارات على #ريف_حلب #حلب",
        "قصف في محافظتي حلب وإدلب",
        "A village was taken near Qwerty town #Latakia province",
        "Tornado in Oklahoma",
        "War in Syria",
        "Floods in Texas",
        "Violence in Mexico",
        "Strikes on Syria after the Paris attacks",
        "Paris attacker killed in Syria",
        "Франция нанесла удары по Сирии после терактов в Париже",
        "Обстрел в Луганской области после взрыва в Киеве",
        "Удари по Сирії після терактів у Парижі",
        "غارات على سوريا بعد هجمات باريس",
        "Moscow, Tehran discuss Syria",
        "Fire in the village of Mati, Greece",
    ],
)
def test_an_area_never_lands_in_a_cell(where, text):
    assert where(text) == "too coarse"


def test_a_province_chooses_among_namesakes(locator):
    east = locator.locate("Обстрел в Первомайске, Луганская область", Clues())
    south = locator.locate("Обстрел в Первомайске Николаевской области", Clues())
    assert (round(east.lon), round(south.lon)) == (39, 31)


def test_area_of_interest_chooses_among_namesakes(where, open_locator):
    assert where("Clashes in Tripoli", open_locator(interest=["lb"])) == "Tripoli/LB"
    assert where("Shooting in Odessa", open_locator(interest=["Texas"])) == "Odessa/US"


def test_a_result_does_not_depend_on_the_other_posts(locator, open_locator):
    """The fragments would join into names, cues and hashtags if anything reached from one post into the next."""
    fragments = [
        "fire in",
        "Nice",
        "Los",
        "Angeles",
        "province",
        "#",
        "Tripoli",
        ", Lebanon",
        "東",
        "京",
        "",
        "\n\n",
        "&#10;",
    ]
    texts = [text for text, _ in FORMS + NAMESAKES + SCENES] + fragments
    clues = [Clues(), Clues(lang="uk"), Clues(profile="Beirut"), Clues(lat=34.4, lon=35.85), Clues(home="Texas")]
    posts = [(text, its) for its in clues for text in texts]
    alone = {post: locator.locate(*post) for post in posts}
    many = posts + random.Random(1).choices(posts, k=12_000)
    assert open_locator().locate_many(*zip(*many, strict=True)) == [alone[post] for post in many]


def test_an_empty_batch_has_no_results(locator):
    assert locator.locate_many([], []) == []


def test_a_result_does_not_depend_on_the_hash_seed(tmp_path, cache_dir):
    script = (
        "import sys, msgspec; from pathlib import Path; from tocsin.geo.locator import *\n"
        "locator = Locator.open(*map(Path, sys.argv[1:3]))\n"
        "sys.stdout.buffer.write(msgspec.json.encode([locator.explain(text, Clues()) for text in sys.argv[3:]]))"
    )
    command = [sys.executable, "-c", script, tmp_path, cache_dir, *(text for text, _ in FORMS + NAMESAKES)]
    outputs = {subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"}
    assert len(outputs) == 1


def test_a_town_is_found_at_the_end_of_a_long_post(where):
    assert where("nothing to report here, " * 850 + "but shelling in Kherson") == "Kherson/UA"


def test_memory_is_bounded_however_many_namesakes_a_batch_has(locator):
    tracemalloc.start()
    try:
        found = locator.locate_many(["San Isidro " * 9000 + "and shelling in Kherson"] * 4, [Clues()] * 4)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert [where.place for where in found] == ["Kherson"] * 4
    assert peak < 200e6


PIECES = ["Paris", "in", "of", "the", "и", "в", "ب", "ال", "حلب", "al", "東京", "𠀀", "ー", "TX", "🇸🇾", "ـ", "\ud83d"]
PIECES += [
    *" #_,.«»\"'-@:&\r\n\x1c\x85",
    "province",
    "and",
    "&#0;",
    "http",
    "&#10;",
    "ß",
    "ﷺ",
    "ь",
    "🇸",
    "U.S.",
    "لل",
    "و",
    "\0",
]


@settings(deadline=None)
@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=12).map("".join)))
def test_any_text_has_an_answer(locator, text):
    for clues in (Clues(), Clues(profile=text, lang=text)):
        found = locator.explain(text, clues).result
        assert isinstance(found, Location | Unplaced)
        before, between, after = locator.locate_many(["Fire in Homs", text, "Fire in Nice"], [Clues(), clues, Clues()])
        assert (before.place, between, after.place) == ("Homs", found, "Nice")


def test_explanation_shows_the_candidates_and_the_reasons(locator):
    explanation = locator.explain("Moscow says clashes in Tripoli, Lebanon ended", Clues())
    (step,) = msgspec.json.decode(msgspec.json.encode(explanation))["steps"]
    moscow, tripoli = step["names"]
    assert (step["basis"], step["areas"], explanation.result.country) == (Basis.TEXT, ["Lebanon"], "LB")
    assert moscow["decision"] == "probably not a town"
    assert moscow["evidence"]["stands for its government"] < 0
    assert tripoli["decision"] == "chosen"
    assert tripoli["score"] == pytest.approx(sum(tripoli["evidence"].values()), abs=0.05)


def test_explanation_says_why_a_sure_town_was_passed_over(locator):
    (name,) = locator.explain("Strikes on Syria after the Paris attacks", Clues()).steps[0].names
    assert (name.name, name.decision) == ("paris", "the act is in another area")


def test_explanation_of_a_tie_lists_the_namesakes(locator):
    (name,) = locator.explain("Shooting in Springfield", Clues()).steps[0].names
    assert name.decision == "namesakes are tied"
    assert {"US.MO", "US.MA"} <= {candidate.province for candidate in name.candidates}
