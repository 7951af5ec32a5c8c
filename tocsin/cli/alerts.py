"""`alerts scan`, `list` and `show`."""

from enum import StrEnum
from typing import Annotated

from typer import Option, Typer

from tocsin.alerts.incident import Kind, Severity, Status
from tocsin.cli import options, triage
from tocsin.cli.alert_views import print_incident, print_incidents
from tocsin.cli.terminal import progress, report

app = Typer(help="Detect, read and judge alerts.", no_args_is_help=True)
app.add_typer(triage.app)


class PageFormat(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"


@app.command()
def scan(
    report_budget: Annotated[
        float | None, Option("--report-budget", "--budget", help="Reports of violence a week. By default 2.")
    ] = None,
    warning_budget: Annotated[float | None, Option(help="Warnings a week. By default 1.")] = None,
    preview: Annotated[bool, Option("--preview", help="Show what these budgets would raise; store nothing.")] = False,
    output: options.Output = options.Format.TABLE,
    data_dir: options.DataDir = None,
) -> None:
    """Detect alerts over the stored history. It notifies nobody, and running it again is safe."""
    from tocsin.app import parts
    from tocsin.app.scanning import scan_store

    settings = options.settings(data_dir=data_dir, report_budget=report_budget, warning_budget=warning_budget)
    with parts.store(settings) as store, progress("Scanning", "weeks") as update:
        scanned = scan_store(store, settings, preview, update)
    print_incidents(scanned.incidents, output)
    if not scanned.weeks:
        report(f"{store.place} has no closed hour with posts. Load some with `tocsin replay`.")
        return
    kinds = [incident.kind for incident in scanned.incidents]
    report(f"Scanned {scanned.weeks:.1f} weeks." + " This is a preview: nothing was stored." * preview)
    for topic, scored in scanned.topics.items():
        count = kinds.count(topic.kind)
        rate = f"{count:,}, or {count / max(scanned.weeks, 1):.2f} a week on a budget of {topic.per_week:g}"
        report(f"{topic.kind.title()}s ({', '.join(topic.signals)}): {rate if scored else 'not scored in this store'}.")
    report(f"Feed alerts: {kinds.count(Kind.FEED):,}.")


@app.command("list")
def list_alerts(
    kind: Annotated[list[Kind] | None, Option(help="Only these kinds.")] = None,
    signal: Annotated[list[str] | None, Option(help="Only these signals.")] = None,
    severity: Annotated[Severity, Option(help="The least severity.")] = Severity.LOW,
    status: Annotated[list[Status] | None, Option(help="Only these statuses.")] = None,
    country: Annotated[list[str] | None, Option(help="Only these countries, as in SY or Syria.")] = None,
    first: options.First = None,
    last: options.Last = None,
    output: options.Output = options.Format.TABLE,
    data_dir: options.DataDir = None,
) -> None:
    """Print the stored alerts, the oldest first."""
    from tocsin.alerts import register
    from tocsin.alerts.delivery import areas
    from tocsin.app import parts
    from tocsin.weeks import HOUR_MS, hours_of

    first, last = options.week_range(first, last)
    wanted = register.Filter(
        first_ms=hours_of(first).start * HOUR_MS if first else None,
        last_ms=hours_of(last).stop * HOUR_MS - 1 if last else None,
        kinds=kind or (),
        signals=signal or (),
        statuses=status or (),
        countries=areas.countries(",".join(country).split(",")).codes if country else (),
        severity=severity,
    )
    with parts.store(options.settings(data_dir=data_dir)) as store:
        found = list(register.find(store, wanted))[::-1]
        if not found:
            some = next(register.find(store), None)
            report("No alert matches." if some else f"{store.place} has no alerts. After a replay, run `alerts scan`.")
    print_incidents(found, output)


@app.command()
def show(
    alert: triage.Alert,
    posts: Annotated[int, Option(min=1, help="How many texts to show.")] = 10,
    output: Annotated[PageFormat, Option("--format", help="How to print it.")] = PageFormat.TABLE,
    data_dir: options.DataDir = None,
) -> None:
    """Print one alert with its most telling posts, near-duplicates grouped."""
    from tocsin.alerts import register
    from tocsin.alerts.evidence import exhibits
    from tocsin.app import parts

    with parts.store(options.settings(data_dir=data_dir)) as store:
        incident = register.require(store, alert)
        print_incident(incident, exhibits(store, incident), posts, output is PageFormat.JSONL)
