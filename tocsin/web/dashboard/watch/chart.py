"""A place's voices against the band that chance stays within."""

from itertools import groupby
from typing import Any

from nicegui import ui

from tocsin.alerts.series import Point
from tocsin.web.dashboard import words
from tocsin.web.dashboard.kit import div, span, tag
from tocsin.web.service.history import History

_TEXT = {"color": "var(--soft)"}
_LEAST_TOP = 3
_KEY = {"above": "above the band", "within": "within it", "band": "expected band", "missing": "no data"}


def _step(name: str, values: list[Any], **style: object) -> dict[str, object]:
    line = {"type": "line", "step": "middle", "symbol": "none", "silent": True, "emphasis": {"disabled": True}}
    return {"name": name, "data": values, "z": 1, "lineStyle": {"width": 0}, "color": "var(--soft)"} | line | style


def _colour(point: Point) -> str:
    """A window with no baseline yet has no band to be above."""
    return "var(--tone)" if point.high is not None and (point.voices or 0) > point.high else "var(--soft)"


def _options(history: History) -> dict[str, object]:
    """Only numbers and dates go in, and tooltips are drawn as plain text."""
    points = history.points
    bars = [{"value": at.voices, "itemStyle": {"color": _colour(at)}} for at in points]
    runs = [list(run) for gap, run in groupby(range(len(points)), lambda at: points[at].voices is None) if gap]
    gaps = {
        "silent": True,
        "itemStyle": {"color": "var(--feed)", "opacity": 0.18},
        "data": [[{"xAxis": run[0]}, {"xAxis": run[-1]}] for run in runs],
    }
    times = [words.brief_moment(at.start_ms, history.window_h < 24) for at in points]
    return {
        "animation": False,
        "grid": {"left": "8%", "right": "1%", "top": "7%", "bottom": "17%", "outerBoundsMode": "none"},
        "tooltip": {"trigger": "axis", "renderMode": "richText", "confine": True},
        "xAxis": {
            "type": "category",
            "data": times,
            "axisTick": {"show": False},
            "axisLine": {"lineStyle": {"color": "var(--edge)"}},
            "axisLabel": _TEXT | {"interval": len(points) // 4, "showMinLabel": False},
        },
        "yAxis": {
            "minInterval": 1,
            "max": None if any(max(at.voices or 0, at.high or 0) > _LEAST_TOP for at in points) else _LEAST_TOP,
            "splitNumber": 3,
            "axisLabel": _TEXT,
            "splitLine": {"lineStyle": {"color": "var(--line)"}},
        },
        "series": [
            {"name": "Voices", "type": "bar", "data": bars, "emphasis": {"disabled": True}, "markArea": gaps},
            _step("Band, top", [at.high for at in points], areaStyle={"color": "var(--band)", "opacity": 1}),
            _step("Band, bottom", [at.low for at in points], areaStyle={"color": "var(--panel)", "opacity": 1}),
            _step("Expected", [at.expected for at in points], lineStyle={"width": 1, "type": "dashed"}),
        ],
    }


def placeholder() -> None:
    """As tall as a chart, so that what lies below does not jump from under the pointer when it comes."""
    tag("h3", "soft", "Reading this place's history…")
    div("chart")
    _key()


def _key() -> None:
    with div("chart-key"):
        for name, text in _KEY.items():
            with span():
                span(f"swatch {name}")
                span("", text)


def chart(history: History) -> None:
    span_h = "day" if history.window_h == 24 else "hour" if history.window_h == 1 else f"{history.window_h} hours"
    title = f"{words.signal(history.signal)}: voices per {span_h}, with neighbouring cells"
    tag("h3", "", title)
    if not any(at.voices is not None for at in history.points):
        tag("p", "soft", "No feed covered this period, so there is nothing to compare.")
        return
    ui.echart(_options(history), renderer="svg").classes("chart").props.update({"role": "img", "aria-label": title})
    _key()
