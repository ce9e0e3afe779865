"""gpulinalg and its peers behind one small interface, so that all are timed the same way."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

import numpy as np

import gpulinalg as gl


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
        start = time.perf_counter()
        self.wait(function(*args))
        return time.perf_counter() - start

    def time(self, function, *args, seconds=0.05):
        """Return the first call's time and the median of the warm ones, on the host's clock."""
        first = self.once(function, *args)
        with gl.options(compile="wait"):  # so that no compile goes on beside the warm calls
            self.once(function, *args)
        second = self.once(function, *args)
        runs = min(max(int(seconds / second), 5 if second < 0.1 else 3), 200)
        return first, statistics.median(self.once(function, *args) for _ in range(runs))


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
