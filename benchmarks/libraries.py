"""gpulinalg and its peers behind one small interface, so that all are timed the same way."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

import numpy as np

import gpulinalg as gl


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

    def time(self, function, *args, seconds=0.05):
        """Return the first call's time and the median of the warm ones, on the host's clock."""
        first = self.once(function, *args)
        with gl.options(compile="wait"):  # so that no compile goes on beside the warm calls
            self.once(function, *args)
        times = [self.once(function, *args)]
        runs = min(max(int(seconds / times[0]), 5 if times[0] < 0.1 else 3), 200)
        times += [self.once(function, *args) for _ in range(runs - 1)]
        return first, statistics.median(times)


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
