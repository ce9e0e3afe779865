"""The values of the options, which the engine reads at every call."""

from __future__ import annotations

import threading


class Settings(threading.local):
    """Class attributes hold the process's values; a thread's own shadow them."""

    lazy: bool = True
    compile: str = "background"
    host_fallback: str = "warn"
    host_copy: str = "allow"
    check_linalg: bool = True
    linalg_precision: str = "double"
    matmul_precision: str = "full"
    memory_limit: int | None = None


settings = Settings()
#: The options that have ever been set. To read a thread's own value takes ten times as long.
ever_set: set[str] = set()


def is_lazy() -> bool:
    return "lazy" not in ever_set or settings.lazy


def memory_limit() -> int | None:
    return settings.memory_limit if "memory_limit" in ever_set else None


class fusing:
    """Keeps the calls in a ``with`` block lazy, for intermediates that should never be stored."""

    __slots__ = ("_before",)

    def __enter__(self) -> None:
        self._before = None if is_lazy() else dict(vars(settings))
        if self._before is not None:
            settings.lazy = True

    def __exit__(self, *error: object) -> None:
        if self._before is not None:
            restore(self._before)


def restore(values: dict[str, object]) -> None:
    """Give this thread the values of its own that it had."""
    vars(settings).clear()
    vars(settings).update(values)
