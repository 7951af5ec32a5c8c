"""The few kinds of panel that the dashboards use. None shows a missing answer as a good one."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from grafana_foundation_sdk.builders import common, dashboard, geomap, prometheus, stat, table, timeseries
from grafana_foundation_sdk.models import common as kinds
from grafana_foundation_sdk.models import dashboard as parts
from grafana_foundation_sdk.models.geomap import TooltipMode
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

SOURCE = parts.DataSourceRef("prometheus", "${source}")
# Okabe and Ito's colours, which readers with any common colour blindness can tell apart.
GOOD, WARN, BAD = "#0072B2", "#E69F00", "#D55E00"
PLAIN = "text"

Panel = TypeVar("Panel", stat.Panel, table.Panel, timeseries.Panel, geomap.Panel)


def _framed(panel: Panel, title: str, about: str, width: int, height: int) -> Panel:
    return panel.title(title).description(about).datasource(SOURCE).span(width).height(height)


def _query(expression: str, number: int = 0) -> prometheus.Dataquery:
    return prometheus.Dataquery().datasource(SOURCE).expr(expression).ref_id(chr(ord("A") + number))


def figure(
    title: str,
    about: str,
    expression: str,
    *,
    unit: str = "short",
    colour: str = PLAIN,
    above: tuple[float, str] | None = None,
    words: Sequence[str] = (),
) -> stat.Panel:
    """One number, in `colour` until it reaches `above`. `words` stand for 0, 1 and so on."""
    steps = [parts.Threshold(None, colour), *([parts.Threshold(*above)] if above else [])]
    spelled = {str(number): parts.ValueMappingResult(word, index=number) for number, word in enumerate(words)}
    missing = parts.DashboardSpecialValueMapOptions(
        parts.SpecialValueMatch.NULL_AND_NAN, parts.ValueMappingResult("no data", WARN)
    )
    return (
        _framed(stat.Panel(), title, about, 4, 4)
        .with_target(_query(expression).instant())
        .reduce_options(common.ReduceDataOptions().calcs(["last"]))
        .graph_mode(kinds.BigValueGraphMode.NONE)
        .thresholds(dashboard.ThresholdsConfig().mode(parts.ThresholdsMode.ABSOLUTE).steps(steps))
        .mappings([parts.ValueMap(spelled), parts.SpecialValueMap(missing)])
        .no_value("no data")
        .unit(unit)
    )


def chart(title: str, about: str, lines: Mapping[str, str], unit: str = "short") -> timeseries.Panel:
    """`lines` has an expression for each legend."""
    legend = common.VizLegendOptions().show_legend(True).placement(kinds.LegendPlacement.BOTTOM)
    panel = _framed(timeseries.Panel(), title, about, 8, 8).unit(unit).min(0).legend(legend)
    for number, (name, expression) in enumerate(lines.items()):
        panel.with_target(_query(expression, number).legend_format(name).range())
    return panel


def listing(
    title: str, about: str, expression: str, labels: Sequence[str], value: str, *, width: int = 12, unit: str = "none"
) -> table.Panel:
    """A row for each series, with those labels and then its value, the highest first."""
    columns = [*labels, "Value"]
    order = {"indexByName": {name: at for at, name in enumerate(columns)}, "renameByName": {"Value": value}}
    return (
        _framed(table.Panel(), title, about, width, 8)
        .with_target(_query(expression).instant().format(PromQueryFormat.TABLE))
        .with_transformation(parts.DataTransformerConfig("filterFieldsByName", options={"include": {"names": columns}}))
        .with_transformation(parts.DataTransformerConfig("organize", options=order))
        .sort_by([common.TableSortByFieldState().display_name(value).desc(True)])
        .override_by_name(value, [parts.DynamicConfigValue("unit", unit)])
    )


def chart_of_places(title: str, about: str, expression: str, colour: str) -> geomap.Panel:
    """A circle for each series, sized by its value, over outlines that Grafana serves itself."""
    outlines = {"src": "public/maps/countries.geojson", "style": {"color": {"fixed": "#808080"}, "opacity": 0.2}}
    style = {
        "size": {"field": "Value", "min": 4, "max": 20, "fixed": 6},
        "color": {"fixed": colour},
        "opacity": 0.6,
        "symbol": {"mode": "fixed", "fixed": "img/icons/marker/circle.svg"},
    }
    location = common.FrameGeometrySource().mode(kinds.FrameGeometrySourceMode.COORDS).latitude("lat").longitude("lon")
    circles = common.MapLayerOptions().type("markers").name(title).location(location).tooltip(True)
    numbers = [{"targetField": label, "destinationType": "number"} for label in ("lat", "lon")]
    return (
        _framed(geomap.Panel(), title, about, 12, 13)
        .with_target(_query(expression).instant().format(PromQueryFormat.TABLE))
        .with_transformation(parts.DataTransformerConfig("convertFieldType", options={"conversions": numbers}))
        .basemap(common.MapLayerOptions().type("geojson").name("Countries").config(outlines))
        .layers([circles.config({"showLegend": False, "style": style})])
        .view(geomap.MapViewConfig().id("fit").all_layers(True).padding(20).zoom(6))
        .controls(geomap.ControlsOptions().show_zoom(True).mouse_wheel_zoom(False))
        .tooltip(geomap.TooltipOptions().mode(TooltipMode.DETAILS))
    )


def board(uid: str, title: str, about: str, span: str) -> dashboard.Dashboard:
    """An empty dashboard on whichever Prometheus source its reader picks."""
    others = dashboard.DashboardLink("Tocsin").type(parts.DashboardLinkType.DASHBOARDS).tags(["tocsin"])
    return (
        dashboard.Dashboard(title)
        .uid(uid)
        .description(about)
        .tags(["tocsin"])
        .timezone("utc")
        .time(f"now-{span}", "now")
        .refresh("30s")
        .link(others)
        .with_variable(dashboard.DatasourceVariable("source").label("Prometheus").type("prometheus"))
    )
