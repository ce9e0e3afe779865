"""Results that another thread supplies.

Those of ``concurrent.futures`` take locks in Python code, which Ctrl-C can leave held for good.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from queue import SimpleQueue
from typing import Generic, TypeVar

T = TypeVar("T")


class Future(Generic[T]):
    def __init__(self) -> None:
        self._result: list[T] = []
        self._waiters: list[SimpleQueue[Future[T]]] = []

    def done(self) -> bool:
        return bool(self._result)

    def result(self) -> T:
        if not self._result:
            next(as_completed([self]))
        return self._result[0]

    def set_result(self, result: T) -> None:
        self._result.append(result)
        for waiter in self._waiters[:]:
            waiter.put(self)


def as_completed(futures: Iterable[Future[T]]) -> Iterator[Future[T]]:
    finished: SimpleQueue[Future[T]] = SimpleQueue()
    for future in (left := set(futures)):
        future._waiters.append(finished)
        if future.done():
            finished.put(future)
    while left:
        if (future := finished.get()) in left:
            left.remove(future)
            yield future
