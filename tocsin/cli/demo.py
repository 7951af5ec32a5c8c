"""`demo`: an invented exercise, through the real pipeline."""

from __future__ import annotations

import shlex
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from tocsin.cli import options
from tocsin.cli.alert_views import print_incidents
from tocsin.cli.replay import print_top_places
from tocsin.cli.services import until_stopped
from tocsin.cli.terminal import progress, report

if TYPE_CHECKING:
    from tocsin.app.demo import Debrief, Exercise
    from tocsin.app.playback import Playback


def _staged(exercise: Exercise, whole: bool) -> Playback:
    with progress("EXERCISE", "posts") as update:
        return exercise.stage(update, whole)


def _print_debrief(debrief: Debrief) -> None:
    print(f"{debrief.posts:,} posts, of which {debrief.placed:,} were placed and scored.\n")
    print_top_places(debrief.top_places, "EXERCISE. ")
    print("\nEXERCISE. Its alerts, of which nobody is notified:")
    print_incidents(debrief.alerts, options.Format.TABLE)
    there = f"--data-dir {shlex.quote(str(debrief.data_dir))}"
    print(f"\nThe exercise's tensor: {debrief.export}")
    print(f"Its cells: TOCSIN_REDIS= tocsin cells {there}")
    if debrief.alerts:
        print(f"An alert's evidence: TOCSIN_REDIS= tocsin alerts show {debrief.alerts[-1].id} {there}")
    sys.stdout.flush()


def demo(
    host: options.Host = None,
    port: options.Port = None,
    serve: Annotated[bool, Option(help="With --no-serve, run it all at once, print its results and end.")] = True,
    speed: Annotated[int, Option(min=1, max=100_000, help="How many times as fast as life its 36 hours pass.")] = 720,
    seed: Annotated[int, Option(help="Another seed gives other posts about the same events.")] = 0,
    data_dir: options.DataDir = None,
) -> None:
    """Watch an invented exercise unfold on the dashboard, through the real pipeline, in a store of its own."""
    from tocsin.app.demo import open_exercise
    from tocsin.store.identity import EXERCISE_NOTICE

    settings = options.settings(data_dir=data_dir, host=host, port=port)

    def watch() -> None:
        from tocsin.app.showing import open_show

        def invite() -> None:
            if show.token:
                print(f"Sign in with this token: {show.token}")
            print(f"Open {show.server.url} and the exercise begins. Ctrl-C ends it.\n", flush=True)

        def end(debrief: Debrief) -> None:
            _print_debrief(debrief)
            report(f"The exercise is over, and its clock has stopped. {show.server.url} stays up until Ctrl-C.")

        with open_exercise(settings, seed) as exercise, open_show(exercise) as show:
            show.run(_staged(exercise, whole=False), speed, invite, end)

    print(EXERCISE_NOTICE, end="\n\n", flush=True)
    if serve:
        until_stopped(watch)
    with open_exercise(settings, seed) as exercise:
        _print_debrief(exercise.debrief(_staged(exercise, whole=True)))
