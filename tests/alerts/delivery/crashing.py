"""The real delivery loop in a process of its own, which stops dead at the step that it is given."""

import os
import signal
import sys
import threading

from tocsin.alerts.delivery import courier
from tocsin.app import parts
from tocsin.app.delivering import deliver
from tocsin.settings import load_settings
from tocsin.store import outbox

STEPS = {
    "incident written": (outbox, "fan_out"),
    "fanned out": (courier.Courier, "work"),
    "claimed": (courier.channels, "send"),
    "sent": (courier.Courier, "_record"),
}

if __name__ == "__main__":
    if step := STEPS.get(sys.argv[1]):
        setattr(*step, lambda *args: os.kill(os.getpid(), signal.SIGKILL))
    with parts.store(load_settings()) as store:
        deliver(store, load_settings(), threading.Event())
