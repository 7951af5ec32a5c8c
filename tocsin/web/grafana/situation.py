"""What is happening where. Each query takes a maximum, because every copy of the server reports the same store."""

from grafana_foundation_sdk.builders import dashboard
from grafana_foundation_sdk.models.dashboard import VariableOption, VariableRefresh

from tocsin.web.grafana.panels import BAD, GOOD, SOURCE, WARN, board, chart, chart_of_places, figure, listing
from tocsin.web.metrics import MOST_ALERTS, MOST_CELLS

_UNVERIFIED = "It is unverified model output: what posts say, not what happened."
_CELLS = 'max by (place, country, lat, lon) (tocsin_cell_voices{signal="$signal"})'
_ALERT = ("severity", "kind", "signal", "place", "country", "verdict", "id")


def situation() -> dashboard.Dashboard:
    signal = dashboard.QueryVariable("signal").label("Signal").datasource(SOURCE)
    signal.query("label_values(tocsin_week_voices, signal)").refresh(VariableRefresh.ON_TIME_RANGE_CHANGED)
    return (
        board("tocsin-situation", "Tocsin: situation", _UNVERIFIED, "24h")
        .with_variable(signal.current(VariableOption(text="violence", value="violence")))
        .with_panel(
            figure(
                "Alerts to review",
                "Open alerts on which no officer has given a verdict.",
                'sum(max by (kind, severity) (tocsin_current_alerts{reviewed="false"}))',
                above=(1, WARN),
            )
        )
        .with_panel(
            figure(
                "High severity",
                "Open alerts, except those that an officer dismissed or retracted.",
                'sum(max by (kind, reviewed) (tocsin_current_alerts{severity="high"}))',
                above=(1, BAD),
            )
        )
        .with_panel(
            figure(
                "Feeds down",
                "While one is down, an empty map does not mean calm.",
                "sum(1 - min by (feed) (tocsin_feed_alive))",
                colour=GOOD,
                above=(1, BAD),
            )
        )
        .with_panel(
            figure(
                "Detector",
                "While none runs, nobody is alerted.",
                "max(tocsin_detector_running)",
                colour=BAD,
                above=(1, GOOD),
                words=("stopped", "running"),
            )
        )
        .with_panel(
            figure(
                "Posts up to",
                "The end of the last hour with any post. The map shows its week.",
                "max(tocsin_covered_until_timestamp_seconds) * 1000",
                unit="time:YYYY-MM-DD HH:mm",
            )
        )
        .with_panel(
            figure(
                "Data",
                "An exercise is generated posts about events that did not happen.",
                "max(tocsin_exercise)",
                above=(1, WARN),
                words=("real posts", "EXERCISE"),
            )
        )
        .with_panel(
            chart_of_places(
                "Top cells of the week: $signal (unverified)",
                f"The {MOST_CELLS} cells with most voices. A place with no circle may have no posts. {_UNVERIFIED}",
                _CELLS,
                WARN,
            )
        )
        .with_panel(
            chart_of_places(
                "Open alerts (unverified)",
                f"Sized by their voices. {_UNVERIFIED}",
                f'max by ({", ".join(_ALERT)}, lat, lon) (tocsin_alert_voices{{lat!=""}})',
                BAD,
            )
        )
        .with_panel(listing("Top cells: $signal", _UNVERIFIED, _CELLS, ("place", "country", "lat", "lon"), "voices"))
        .with_panel(
            listing(
                "Open alerts",
                f"The {MOST_ALERTS} most severe. Evidence and triage are in Tocsin's own dashboard.",
                f"max by ({', '.join(_ALERT)}) (tocsin_alert_voices)",
                _ALERT,
                "voices",
            )
        )
        .with_panel(
            chart(
                "Voices this week",
                "Summed over cells. It starts again each Monday, 00:00 UTC.",
                {"{{signal}}": "max by (signal) (tocsin_week_voices)"},
            )
        )
        .with_panel(
            chart(
                "Open alerts over time",
                "Except those that an officer dismissed or retracted.",
                {"{{severity}}": "sum by (severity) (max by (kind, severity, reviewed) (tocsin_current_alerts))"},
            )
        )
        .with_panel(
            chart(
                "Time since each feed's last post",
                "A line that keeps rising is a silent feed.",
                {"{{feed}}": "max by (feed) (tocsin_feed_post_age_seconds)"},
                "s",
            )
        )
    )
