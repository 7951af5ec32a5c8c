import random

from faker import Faker

from tests.support import imprint
from tocsin.alerts import copies
from tocsin.alerts.copies import Copies, group

HEADLINE = "Shelling kills five people at the Kharkiv market, officials say"
FORMS = ["{}", "Wow {}", "Just in - {}", "URGENT: {} via @paper", "{} so sad", "{} #1234 https://t.co/x"]
WITNESSES = [
    "Explosion in Kharkiv",
    "Another explosion in Kharkiv",
    "Huge explosion in Kharkiv just now",
    "Loud explosion in Kharkiv just now",
    "Heard an explosion near Kharkiv station",
    "Взрыв в Харькове",
    "Сильный взрыв в Харькове сейчас",
]


def sketches(texts):
    return [imprint(text).sketch for text in texts]


def partition(texts):
    labels = dict(zip(texts, group(sketches(texts)), strict=True))
    return {frozenset(text for text in texts if labels[text] == label) for label in labels.values()}


def test_a_headline_is_one_text_and_witnesses_are_many_in_any_order():
    forms = [form.format(HEADLINE) for form in FORMS] + [HEADLINE[:-8] + "…"]
    for seed in range(5):
        texts = random.Random(seed).sample(forms + WITNESSES, len(forms + WITNESSES))
        assert partition(texts) == {frozenset(forms), *(frozenset([text]) for text in WITNESSES)}


def test_a_text_without_spaces_is_grouped():
    texts = ["哈尔科夫市场遭到炮击造成五人死亡", "快讯哈尔科夫市场遭到炮击造成五人死亡", "哈尔科夫今天天气晴朗"]
    assert partition(texts) == {frozenset(texts[:2]), frozenset(texts[2:])}


def test_texts_with_no_words_are_not_copies():
    assert len(set(group([b"", b""]))) == 2


def test_a_flood_of_variants_costs_a_few_comparisons_each(monkeypatch):
    compared, alike = [], copies._alike
    monkeypatch.setattr(copies, "_alike", lambda *pair: compared.append(1) or alike(*pair))
    Faker.seed(0)
    seen = Copies()
    labels = [seen.add(sketch) for sketch in sketches(f"{HEADLINE} {word}" for word in Faker().words(3000))]
    assert set(labels) == {0}
    assert len(compared) < 3000
