"""The detector on the real archive and on quiet feeds: `python -m benchmarks.alerts`.

`--store` takes a data folder into which the archive has been replayed, and saves doing that again.
`--sample SEED` prints 60 random reports, or with `--kind` warnings, with their evidence instead, to be judged.
`--short` judges stretches of the archive instead, each as a store of its own.
"""

import csv
import random
import statistics
import tempfile
import time
from datetime import datetime
from pathlib import Path

import typer

from benchmarks.alerts_baselines import baselines
from benchmarks.alerts_simulated import FEEDS, quiet_feed
from benchmarks.alerts_stretches import reports, stretches
from benchmarks.sample import DATA, archive, print_table
from tests.support import Tocsin
from tocsin.alerts import register, scan
from tocsin.alerts.evidence import exhibits
from tocsin.alerts.incident import Kind
from tocsin.geo.places import distance_km
from tocsin.store.flagged import flagged
from tocsin.store.store import open_store
from tocsin.weeks import HOUR_MS, WEEK_HOURS, now_ms

_WITHIN_KM = 25
_SAMPLE = 60


def first_hour(known):
    return int(datetime.fromisoformat(known["date"] + "T00:00Z").timestamp()) // 3600


def known_incidents(data):
    with (data / "posts/incidents.csv").open() as file:
        return list(csv.DictReader(file))


def delay_h(store, known, alerts):
    """From the first post flagged there on its date to the first alert within 25 km on that day or the next."""
    grid, first = store.grid(), first_hour(known)

    def near(cell):
        return distance_km(*grid.centre(cell), float(known["lat"]), float(known["lon"])) <= _WITHIN_KM

    raised = [time_ms for cell, time_ms in alerts if first * HOUR_MS < time_ms <= (first + 48) * HOUR_MS and near(cell)]
    flags = (flag for hour in flagged(store, range(first, first + 48)).values() for flag in hour)
    posts = [flag.time_ms for flag in flags if "violence" in flag.signals and near(flag.cell)]
    return max(min(raised) - min(posts), 0) / HOUR_MS if raised and posts else None


def compare(store, incidents):
    hours, stored = scan.span(store, now_ms()), list(register.find(store))
    weeks = len(hours) / WEEK_HOURS
    own = [(incident.cell, incident.raised_ms) for incident in stored if incident.kind is Kind.REPORT]
    rows = []
    for name, alerts in ({"Tocsin": own} | baselines(store, hours, "violence")).items():
        delays = {known["place"]: delay_h(store, known, alerts) for known in incidents}
        caught = [delay for delay in delays.values() if delay is not None]
        each = ", ".join(f"{place} {'missed' if delay is None else f'{delay:.1f}'}" for place, delay in delays.items())
        median = f"{statistics.median(caught):.1f}" if caught else ""
        rows.append([name, f"{len(caught)} of {len(delays)}", f"{len(alerts) / weeks:.2f}", median, each])
    print_table(["Detector", "Caught", "Alerts a week", "Median delay, h", "Delays"], rows)
    for kind in (Kind.WARNING, Kind.FEED):
        print(f"Alerts of kind {kind}: {sum(one.kind is kind for one in stored) / weeks:.2f} a week over {weeks:.1f}")


def print_stretches(store, incidents):
    rows = []
    for weeks in (4, 8, 13, 26):
        rates, delays = [], []
        for hours in stretches(scan.span(store, now_ms()), weeks):
            rates.append(len(alerts := reports(store, hours)) / weeks)
            inside = [known for known in incidents if first_hour(known) in hours[:-48]]
            delays += [(known["place"], delay_h(store, known, alerts)) for known in inside]
        caught = [delay for _, delay in delays if delay is not None]
        spending = f"{sum(rate <= 2 for rate in rates)} of {len(rates)}", f"{max(rates):.2f}"
        missed = ", ".join(place for place, delay in delays if delay is None)
        rows.append([weeks, *spending, f"{len(caught)} of {len(delays)}", f"{statistics.median(caught):.1f}", missed])
    print_table(["Weeks", "Within the budget", "Most reports a week", "Caught", "Median delay, h", "Missed"], rows)


def print_sample(store, seed, kind):
    alerts = sorted(register.find(store, register.Filter(kinds=[kind])), key=lambda incident: incident.id)
    for number, one in enumerate(random.Random(seed).sample(alerts, min(_SAMPLE, len(alerts))), 1):
        print(f"{number}. {one.raised_at} {one.place}, {one.country}: {one.signal}, {one.observed} in {one.window_h} h")
        for post in exhibits(store, one)[:3]:
            print(f"    {post.score:.2f} {post.text[:130]}")


def main(
    data: Path = DATA,
    store: Path | None = None,
    sample: int | None = None,
    kind: Kind = Kind.REPORT,
    short: bool = False,
):
    if not archive(data).exists():
        raise SystemExit(f"Skipped: {archive(data)} is absent. Pass --data.")
    with tempfile.TemporaryDirectory() as scratch:
        cli, times = Tocsin(store or Path(scratch)), []
        for command, args in (("replay", [archive(data)]), ("alerts scan", []))[bool(store) :]:
            began = time.perf_counter()
            cli(*command.split(), *args)
            times.append([f"`{command}`", f"{time.perf_counter() - began:.1f}"])
        with open_store(cli.data_dir) as opened:
            if sample is not None:
                return print_sample(opened, sample, kind)
            if short:
                return print_stretches(opened, known_incidents(data))
            compare(opened, known_incidents(data))
    print_table(["Command", "Seconds"], times)
    rows = [[name, *quiet_feed(**shape)] for name, shape in FEEDS.items()]
    return print_table(["Quiet feed of 10 weeks", "Reports a week", "Feed alerts a week"], rows)


if __name__ == "__main__":
    typer.run(main)
