"""The case forms of a Russian or Ukrainian place name, in folded spelling.

Names are declined when the index is built, rather than words stemmed when a post is read. A stemmer cuts
Ростов to рост but Ростове to ростов, joins Донецк with Донецкая, and knows nothing of Київ becoming Києві.
"""

import re
from collections.abc import Mapping
from itertools import product

# Nominative ending: genitive, dative, accusative, instrumental, locative. The first ending that fits is used.
_ADJECTIVES = {
    "ии": ("ого его", "ому ему", "ии", "им", "ом ем ому"),
    "ои": ("ого", "ому", "ои", "им", "ом"),
    "ое": ("ого", "ому", "ое", "им", "ом"),
    "ее": ("его", "ему", "ее", "им", "ем"),
    "ая": ("ои", "ои", "ую", "ои", "ои"),
    "яя": ("еи", "еи", "юю", "еи", "еи"),
    "ие": ("их", "им", "ие", "ими", "их"),
}
_UKRAINIAN_ADJECTIVES = {
    "а": ("ои", "ии", "у", "ою", "ии"),
    "е": ("ого", "ому", "е", "им", "ому"),
    "и": ("их", "им", "и", "ими", "их"),
}
_NOUNS = {
    "ка": ("ки", "ке ци", "ку", "кои кою", "ке ци"),
    "га": ("ги", "ге зи", "гу", "гои гою", "ге зи"),
    "ня": ("ни", "не ни", "ню", "неи нею", "не ни"),
    "а": ("и", "е и", "у", "ои ою еи", "е и"),
    "я": ("и я", "е и", "ю", "еи ею ям", "е и"),
    "ье": ("ья", "ью", "ье", "ьем", "ье"),
    "аи": ("ая", "аю", "аи", "аем", "ае"),
    "еи": ("ея", "ею", "еи", "еем", "ее"),
    "ь": ("я и", "ю и", "ь", "ем ью ю", "е и"),
    "ци": ("цив", "цям", "ци", "цями", "цях"),
    "и": (" ов", "ам", "и", "ами", "ах"),
    "во": ("ва", "ву", "во", "вом", "ве"),
    "но": ("на", "ну", "но", "ном", "не"),
    "ро": ("ра", "ру", "ро", "ром", "ри"),
    "е": ("ого я", "ому", "е", "им ем", "ому"),
}
_AFTER_CONSONANT = ("а у", "у", "", "ом ем", "е и у")
# Vowels that change or drop before an ending: Харків, Київ, Тернопіль, Кривий Ріг, Череповец, Орёл.
_ALTERNATIONS = [
    (re.compile(pattern), stem)
    for pattern, stem in [
        (r"(?<=[^аеиоуя])ив$", "ов"), ("ив$", "ев"), ("пиль$", "поль"), ("^риг$", "рог"), ("^риг$", "роз"),
        (r"(?<=[^аеиоуя])[ео]([цк]ь?)$", r"\1"), (r"(?<=^..)ел$", "л"), ("(?<=ам)ень$", "нь"), ("(?<=у)к$", "ц"),
    ]
]  # fmt: skip
_CASES = range(5)


def _by_table(word: str, table: Mapping[str, tuple[str, ...]], case: int) -> list[str]:
    for ending, cases in table.items():
        if word.endswith(ending):
            return [word[: -len(ending)] + new for new in cases[case].split(" ")]
    return []


def _noun(word: str, case: int) -> list[str]:
    forms = []
    for stem in {word, *(pattern.sub(new, word) for pattern, new in _ALTERNATIONS)}:
        if stem[-1] in "аеиоуюяь":
            forms += _by_table(stem, _ADJECTIVES, case) or _by_table(stem, _NOUNS, case)
        elif case != 2:
            forms += [stem + ending for ending in _AFTER_CONSONANT[case].split()]
    return forms or [word]


def decline(words: list[str]) -> set[tuple[str, ...]]:
    """Every oblique form of a name. Forms that neither language has do no harm: nobody writes them."""
    first, last = words[0], words[-1]
    forms: set[tuple[str, ...]] = set()
    if len(last) < 3 + last.endswith("и"):
        return forms
    for case in _CASES:
        heads = _noun(last, case)
        forms.update((*words[:-1], head) for head in heads)
        if len(words) == 2 and len(first) > 3:
            agreeing = _by_table(first, _ADJECTIVES, case) or _by_table(first, _UKRAINIAN_ADJECTIVES, case)
            if not agreeing and first.endswith(("ов", "ив")):  # Часов Яр
                agreeing = _by_table(first[:-2] + "овии", _ADJECTIVES, case) + _noun(first, case)
            if not agreeing and last.endswith(("ии", "ая", "ое")):
                agreeing = _noun(first, case)
            forms.update(product(agreeing, heads))
        elif len(words) == 3 and words[1] == "на":
            forms.update((head, *words[1:]) for head in _noun(first, case))
    return forms - {tuple(words)}
