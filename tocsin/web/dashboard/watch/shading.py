"""From a layer's squares to coloured boxes, and the legend that explains them."""

from bisect import bisect_right

from tocsin.geo.places import KM_PER_DEGREE
from tocsin.web.dashboard import words
from tocsin.web.dashboard.canvas import Shape
from tocsin.web.dashboard.kit import div, span, tag
from tocsin.web.service.maps import Layer, Square, View

_VOICES_FROM = (1, 2, 4, 10, 30)
_CHANGE_FROM = (-1, 1.5, 3, 6)
_CHANGE_SHADES = ("fewer", "calm", "s2", "s3", "s5")
_LEGENDS = {
    View.LEVEL: (
        "voices in the week",
        {"calm": "calm", "s1": "1", "s2": "2–3", "s3": "4–9", "s4": "10–29", "s5": "30+"},
    ),
    View.CHANGE: (
        "against the place's last 4 weeks",
        {"fewer": "fewer", "calm": "usual", "s2": "more", "s3": "far more", "s5": "surge", "unknown": "no past"},
    ),
}


def _shade(square: Square, view: View) -> str:
    if view is View.CHANGE:
        return "unknown" if square.change is None else _CHANGE_SHADES[bisect_right(_CHANGE_FROM, square.change)]
    return f"s{bisect_right(_VOICES_FROM, square.voices)}" if square.voices else "calm"


def _tip(square: Square) -> str:
    usual = "" if square.expected is None else f", {words.expected(square.expected)} usual"
    where = f" in the highest of {square.cells:,} cells" * (square.cells > 1)
    return f"{words.count(square.voices or 0, 'voice')}{where}{usual}\n{words.count(square.posts, 'post')} in all"


def boxes(layer: Layer) -> list[Shape]:
    """A square whose signal was not scored has no data, and is left blank like one with no posts."""
    return [
        Shape(
            "box",
            ((square.south, square.west), (square.north, square.east)),
            f"square {_shade(square, layer.view)}",
            tip=_tip(square),
            key=f"cell={square.cell}",
        )
        for square in layer.squares
        if square.voices is not None
    ]


def legend(shown: tuple[str, View, float]) -> None:
    signal, view, square_deg = shown
    caption, shades = _LEGENDS[view]
    with div("caption"):
        tag("strong", "", words.signal(signal))
        span("soft", f"{caption} · {int(square_deg * KM_PER_DEGREE):,} km squares")
    with div("scale"):
        for shade, text in {"blank": "no data", **shades}.items():
            with div():
                span(f"swatch {shade}")
                span("", text)
    with div("kinds-key"):
        for kind, name in words.KINDS.items():
            with span():
                span(f"glyph {kind}")
                span("", name)
