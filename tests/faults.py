"""The real command with a scorer that misbehaves on demand, and a way to keep such processes running."""

import os
import signal
import sys
import time
from pathlib import Path

POISON = "POISON"


class Services:
    """Long-running commands. Touch `fail-once`, `slow`, `stall` or `poison` in `folder` to affect the scorer."""

    def __init__(self, folder):
        folder.mkdir()
        self.folder = folder
        self._started = []

    def start(self, cli, *args, **env):
        log = self.folder / f"{len(self._started)}-{'-'.join(Path(str(arg)).name for arg in args[:2])}.log"
        env |= {"FAULTS": str(self.folder), "PYTHONPATH": str(Path(__file__).parent.parent)}
        with log.open("w") as file:
            process = cli.start(*args, env=env, module="tests.faults", stdout=file, stderr=file)
        process.log = log
        self._started.append(process)
        return process

    def logs(self):
        return "".join(f"--- {process.log.name}\n{process.log.read_text()}" for process in self._started)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self._started:
            process.terminate()
        for process in self._started:
            try:
                process.wait(15)
            finally:
                process.kill()
        print(self.logs())


def main():
    from tocsin import cli
    from tocsin.model.scorer import Scorer

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
    folder, score = Path(os.environ["FAULTS"]), Scorer.score

    def faulty(self, texts):
        if (folder / "slow").exists():
            time.sleep(0.05)
        while (folder / "stall").exists():
            time.sleep(0.05)
        if texts and (folder / "fail-once").exists():
            (folder / "fail-once").unlink(missing_ok=True)
            raise RuntimeError(texts[0])
        if (folder / "poison").exists() and (bad := [text for text in texts if POISON in text]):
            raise ValueError(bad[0])
        return score(self, texts)

    Scorer.score = faulty
    cli.main()


if __name__ == "__main__":
    sys.exit(main())
