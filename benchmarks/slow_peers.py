"""Runs a slow peer once, in a process of its own, while other work is timed."""

import math
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

from .tables import figure

#: A peer is stopped after this many seconds, which are then a lower bound on its time.
PATIENCE = 60


class Outcome(NamedTuple):
    seconds: float
    result: object
    is_stopped: bool = False

    @property
    def cell(self):
        return "over " * self.is_stopped + figure(1e3 * self.seconds)


class Peer:
    """`prepare(*args)` returns the work to time. With no `patience`, it is never stopped."""

    def __init__(self, prepare, *args, patience=PATIENCE):
        self._patience = math.ceil(patience or 0)
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=self._output,
            # More BLAS threads do not speed these up, and would take the other peers' cores.
            env=os.environ | {"OMP_NUM_THREADS": "1"},
        )
        with self._process.stdin as pipe:
            pickle.dump((prepare, args, self._patience), pipe)

    def wait(self):
        return self._process.wait()

    def outcome(self):
        with self._output:
            if self.wait() == -signal.SIGALRM:
                return Outcome(self._patience, None, True)
            self._output.seek(0)
            return Outcome(*pickle.load(self._output))


def main():
    prepare, args, patience = pickle.load(sys.stdin.buffer)
    work = prepare(*args)
    signal.alarm(patience)
    start = time.perf_counter()
    result = work()
    signal.alarm(0)
    pickle.dump((time.perf_counter() - start, result), sys.stdout.buffer)


if __name__ == "__main__":
    main()
