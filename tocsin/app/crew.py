"""The threads of one service. They end together, as a dead feed or detector must not hide behind a live process."""

import queue
import threading
import time
from collections.abc import Callable, Sequence

Task = Callable[[], None]

_SHUTDOWN_S = 6


class Crew:
    def __init__(self, stop: threading.Event) -> None:
        self.stop = stop
        self._threads: list[threading.Thread] = []
        self._ended: queue.SimpleQueue[Exception | None] = queue.SimpleQueue()

    def _work(self, task: Task) -> None:
        try:
            task()
        except Exception as error:  # noqa: BLE001
            self._ended.put(error)
        else:
            self._ended.put(None)

    def add(self, tasks: Sequence[Task]) -> None:
        """From any thread, also during `run`."""
        for task in tasks:
            self._threads.append(thread := threading.Thread(target=self._work, args=[task], daemon=True))
            thread.start()

    def run(self, tasks: Sequence[Task]) -> None:
        """Until one of these or of the added ones ends, or the main thread is interrupted."""
        try:
            self.add(tasks)
            if error := self._ended.get():
                raise error
        finally:
            self.stop.set()
            deadline = time.monotonic() + _SHUTDOWN_S
            for thread in filter(threading.Thread.is_alive, self._threads):
                thread.join(max(deadline - time.monotonic(), 0))


def together(tasks: Sequence[Task], stop: threading.Event) -> None:
    Crew(stop).run(tasks)
