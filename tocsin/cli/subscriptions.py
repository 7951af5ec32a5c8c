"""`subscriptions`: who is told of what, and what became of each notification."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from tocsin.alerts.delivery.outcome import Stage
from tocsin.alerts.incident import Severity
from tocsin.cli import options
from tocsin.cli.listing import print_rows
from tocsin.cli.terminal import report

app = Typer(help="Send alerts to webhooks, e-mail, chat and CAP receivers.", no_args_is_help=True)

_TO, _AREA, _WHAT = (
    "Channel: one of these. Each may be env:NAME or file:PATH",
    "Area: everywhere, or one of these",
    "Alerts",
)
Id = Annotated[str, Argument(metavar="ID", help="The subscription's id.")]


@app.command()
def add(
    name: Annotated[str, Option(help="A label for lists and digests.")] = "",
    webhook: Annotated[str | None, Option(metavar="URL", help="Post signed JSON.", rich_help_panel=_TO)] = None,
    cap: Annotated[str | None, Option(metavar="URL", help="Post signed CAP 1.2.", rich_help_panel=_TO)] = None,
    email: Annotated[
        str | None, Option(metavar="ADDRESS", help="Mail through TOCSIN_SMTP_URL.", rich_help_panel=_TO)
    ] = None,
    apprise: Annotated[
        str | None, Option(metavar="URL", help="Chat, SMS or mail, by an Apprise URL.", rich_help_panel=_TO)
    ] = None,
    secret: Annotated[
        str | None, Option(metavar="env:NAME|file:PATH", help="The signing secret. By default, one is made and shown.")
    ] = None,
    place: Annotated[str | None, Option(help='Around a town, such as "Douma, Syria".', rich_help_panel=_AREA)] = None,
    point: Annotated[str | None, Option(metavar="LAT,LON", help="Around a point.", rich_help_panel=_AREA)] = None,
    radius_km: Annotated[float | None, Option(help="Around either. By default, 25.", rich_help_panel=_AREA)] = None,
    polygon: Annotated[Path | None, Option(help="In a GeoJSON file's polygons.", rich_help_panel=_AREA)] = None,
    route: Annotated[Path | None, Option(help="Along a GeoJSON file's lines.", rich_help_panel=_AREA)] = None,
    buffer_km: Annotated[float | None, Option(help="To each side. By default, 10.", rich_help_panel=_AREA)] = None,
    country: Annotated[list[str] | None, Option(help="In countries, such as SY,IQ.", rich_help_panel=_AREA)] = None,
    signal: Annotated[
        list[str] | None,
        Option(help="violence, airstrike, threat, hate, reports or warnings. By default, all.", rich_help_panel=_WHAT),
    ] = None,
    severity: Annotated[Severity, Option(help="The least severity.", rich_help_panel=_WHAT)] = Severity.LOW,
    feed_alerts: Annotated[
        bool, Option(help="Also when a source, or a busy place in the area, goes silent.", rich_help_panel=_WHAT)
    ] = True,
    digest: Annotated[
        int | None, Option(metavar="HOUR", help="One message a day, at this hour.", rich_help_panel=_WHAT)
    ] = None,
    timezone: Annotated[str | None, Option(help="Of that hour. By default, UTC.", rich_help_panel=_WHAT)] = None,
    output: options.Output = options.Format.TABLE,
    data_dir: options.DataDir = None,
) -> None:
    """Subscribe. `tocsin run` or `tocsin worker alerts` does the sending."""
    from tocsin.alerts.delivery.subscription import Origin, Webhook, Wish
    from tocsin.app import subscribing

    settings = options.settings(data_dir=data_dir)
    wish = Wish(
        name=name,
        channel=subscribing.channel(webhook, cap, email, apprise, secret),
        digest=subscribing.daily(digest, timezone),
        area=subscribing.Where(place, point, polygon, route, subscribing.split(country), radius_km, buffer_km).area(
            settings
        ),
        signals=subscribing.split(signal),
        severity=severity,
        feed_alerts=feed_alerts,
    )
    with subscribing.open_desk(settings) as desk:
        added = desk.add(wish, Origin.OPERATOR)
        queued = desk.notifications(added.id)
    made = added.channel.secret if isinstance(added.channel, Webhook) and secret is None else None
    print_rows(["id", "area", "secret"], [(added.id, str(added.area), made)], output)
    if made:
        report("Give the secret to the receiver now: it is not shown again.")
    for one in queued:
        report(f"Already open, and queued for it: {one.signal}, {one.place} ({one.incident}).")


@app.command("list")
def show(output: options.Output = options.Format.TABLE, data_dir: options.DataDir = None) -> None:
    """List the subscriptions, and how delivery to each is going."""
    from msgspec.structs import asdict

    from tocsin.alerts.delivery.listing import Summary
    from tocsin.app.subscribing import open_desk

    with open_desk(options.settings(data_dir=data_dir)) as desk:
        rows = [
            asdict(one)
            | {"area": str(one.area), "signals": ",".join(one.signals) or "all", "digest": str(one.digest or "")}
            for one in desk.subscriptions()
        ]
    print_rows(Summary.__struct_fields__, [list(row.values()) for row in rows], output)


@app.command("test")
def send_test(subscription: Id, data_dir: options.DataDir = None) -> None:
    """Send a test message now. Exits 1 if it is not accepted."""
    from tocsin.app.subscribing import open_desk

    with open_desk(options.settings(data_dir=data_dir)) as desk:
        outcome = desk.test(subscription)
    if outcome.problem:
        report(f"The test was not delivered: {outcome.problem}.")
        raise Exit(1)
    print("The test was delivered.")


@app.command()
def remove(subscription: Id, data_dir: options.DataDir = None) -> None:
    """Remove a subscription, and what it has yet to be sent."""
    from tocsin.app.subscribing import open_desk

    with open_desk(options.settings(data_dir=data_dir)) as desk:
        desk.remove(subscription)
    print(f"Removed {subscription}.")


@app.command()
def outbox(
    subscription: Annotated[str | None, Argument(metavar="[ID]", help="One subscription. By default, all.")] = None,
    status: Annotated[Stage | None, Option(help="Only these.")] = None,
    output: options.Output = options.Format.TABLE,
    data_dir: options.DataDir = None,
) -> None:
    """List notifications, with the reason for each that has not been delivered."""
    from msgspec.structs import astuple

    from tocsin.alerts.delivery.listing import Notification
    from tocsin.app.subscribing import open_desk

    with open_desk(options.settings(data_dir=data_dir)) as desk:
        rows = desk.notifications(subscription, status)
    print_rows(Notification.__struct_fields__, map(astuple, rows), output)


@app.command()
def retry(
    wanted: Annotated[str, Argument(metavar="ID", help="A notification, or a subscription for all of its own.")],
    data_dir: options.DataDir = None,
) -> None:
    """Queue what failed again, cut waits short, and enable a disabled subscription."""
    from tocsin.app.subscribing import open_desk

    with open_desk(options.settings(data_dir=data_dir)) as desk:
        print(f"Queued {desk.retry(wanted)} for `tocsin run` or `tocsin worker alerts` to send.")
