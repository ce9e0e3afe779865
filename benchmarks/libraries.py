"""gpulinalg and its peers behind one small interface, so that all are timed the same way."""

import functools
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

import numpy as np

import gpulinalg as gl

#: A short call is repeated for about this long, in this many turns.
SECONDS, TURNS = 0.05, 5


def is_index(x):
    """Whether it is an array of integers or booleans, in any library."""
    return any(kind in str(getattr(x, "dtype", "")) for kind in ("int", "bool"))


@dataclass(frozen=True)
class Library:
    name: str
    xp: ModuleType
    give: Callable
    get: Callable
    #: Computes its argument and waits for the device.
    wait: Callable
    #: Returns cached memory to the driver.
    release: Callable = lambda: None

    def once(self, function, *args):
        """Indices and masks are new copies, since we remember what we have found out about them."""
        fresh = [x | x if is_index(x) else x for x in args]
        if any(map(is_index, args)):
            self.wait(fresh)
        start = time.perf_counter()
        self.wait(function(*fresh))
        return time.perf_counter() - start

    def time(self, function, *args):
        """Return the first call's time and the median of the warm ones, on the host's clock."""
        call = functools.partial(self.once, function, *args)
        return call(), *medians([call])


def medians(calls):
    """Return the median of each call's warm times. Each has run before, and returns its own time.

    They take turns, so that a spell of load on the host falls on all of them.
    """
    with gl.options(compile="wait"):  # so that no compile goes on beside the warm calls
        for call in calls:
            call()
    times = [[call()] for call in calls]
    counts = [min(max(int(SECONDS / t), 5 if t < 0.1 else 3), 200) for (t,) in times]
    for turn in range(TURNS):
        for call, found, count in zip(calls, times, counts, strict=True):
            found += [call() for _ in range(1 + turn, count, TURNS)]
    return [statistics.median(found) for found in times]


OURS = Library("gpulinalg", gl.numpy, gl.give_cuda, gl.get_cuda, gl.synchronize)
NUMPY = Library("NumPy", np, np.asarray, np.asarray, lambda _: None)


def cupy():
    import cupy

    wait, pool = cupy.cuda.Device().synchronize, cupy.get_default_memory_pool()
    return Library("CuPy", cupy, cupy.asarray, cupy.asnumpy, lambda _: wait(), pool.free_all_blocks)


def torch():
    import torch

    return Library(
        "PyTorch",
        torch,
        lambda host: torch.from_numpy(host).cuda(),
        lambda x: x.cpu().numpy(),
        lambda _: torch.cuda.synchronize(),
        torch.cuda.empty_cache,
    )


def jax():
    import jax

    return Library("jax.jit", jax.numpy, jax.device_put, jax.device_get, jax.block_until_ready)
