"""Runs tasks on all the cores that the process may use. NumPy's loops release the GIL."""

from __future__ import annotations

import contextlib
import os
import queue
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache

Task = Callable[[], object]


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    bound = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cores, int(bound)) if bound.isdigit() and int(bound) else cores


class _Share:
    """One thread's part in some tasks: it takes them while there are any."""

    def __init__(self, tasks: Iterator[Task]) -> None:
        self.tasks, self.lock = tasks, threading.Lock()
        self.error: BaseException | None = None

    def work(self) -> None:
        with self.lock:
            try:
                for task in self.tasks:
                    task()
            except BaseException as error:
                self.error = error


def _serve(shares: queue.SimpleQueue[_Share]) -> None:
    while True:
        shares.get().work()


@cache
def _helpers() -> tuple[queue.SimpleQueue[_Share], int]:
    """An executor would not do, since it takes no more work once the main thread has ended."""
    shares: queue.SimpleQueue[_Share] = queue.SimpleQueue()
    count = 0
    with contextlib.suppress(RuntimeError):  # no thread starts once the interpreter is exiting
        while count < core_count() - 1:
            threading.Thread(target=_serve, args=[shares], name="gpulinalg", daemon=True).start()
            count += 1
    return shares, count


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_helpers.cache_clear)


def run_all(tasks: Sequence[Task]) -> None:
    """Run tasks in any order. However this ends, none is still running: they use borrowed memory."""
    if len(tasks) == 1:
        tasks[0]()
        return
    (waiting, count), left = _helpers(), iter(tasks)
    shares = [_Share(left) for _ in range(min(count, len(tasks) - 1))]
    interrupt = None
    try:
        for share in shares:
            waiting.put(share)
        for task in left:
            task()
    finally:
        while True:
            try:
                deque(left, 0)
                for share in shares:
                    with share.lock:
                        pass
                break
            except BaseException as error:
                interrupt = error
    for failure in (interrupt, *(share.error for share in shares)):
        if failure is not None:
            raise failure
