from tocsin.entities import unescaped


def test_only_whole_entities_of_a_sane_length_are_read():
    assert unescaped("Smoke &amp; fire &#1044;&#x430; &lt;3") == "Smoke & fire Да <3"
    for text in ("police&paramilitary", "a?x=1&copy=2", f"&#{'9' * 5000};"):
        assert unescaped(text) == text
