"""Sets which kernels the CUDA backend runs statements on, for a whole run or for a block."""

import random
from contextlib import contextmanager

import pytest

import gpulinalg as gl
from gpulinalg._backends import backend
from gpulinalg._backends.base import lock
from gpulinalg._codegen import kernel


def prepare(own_kernels):
    """Build the kernels ahead, so that no test counts their compiles.

    With `own_kernels`, nothing is small, so that small arrays test the kernels that large ones have.
    """
    assert all([future.result() for future in backend().build_ahead()])
    if own_kernels:
        kernel.SMALL_ELEMENTS = 0
        gl.set_options(compile="wait")


def flush():
    with lock:
        backend().flush()


@contextmanager
def one_launch_each():
    """Give each statement a launch of its own kernel, so that the counters show what was fused."""
    flush()
    stream = getattr(backend(), "_stream", None)
    if stream is None:
        yield
        return
    most, stream.most_queued = stream.most_queued, 1
    try:
        with gl.options(compile="wait"):
            yield
            flush()
    finally:
        stream.most_queued = most


@contextmanager
def as_shipped():
    """Use the default settings, on a run with `--own-kernels` too."""
    flush()
    with gl.options(compile="background"):
        yield
        flush()


class Delayed:
    """A compile that finishes with this chance each time it is looked at, and when it is awaited."""

    def __init__(self, unit, chance, rng):
        self.unit, self.chance, self.rng, self.is_done = unit, chance, rng, False

    def done(self):
        self.is_done = self.is_done or self.rng.random() < self.chance
        return self.is_done

    def result(self):
        assert self.is_done
        compiler = backend()._builds._modules.compiler
        return compiler.cached(self.unit) or compiler.compile(self.unit)


@contextmanager
def compiles_finishing(when, seed=0):
    """Unload every kernel, and have compiles finish "at once", "never" or "at random".

    With "never", those of the general kernels still do, and so do those that are waited for.
    """
    from gpulinalg._backends.cuda import builds

    def start(unit):
        chance = {"at once": 1, "never": "general.cuh" in unit.source, "at random": 0.1}[when]
        return Delayed(unit, chance, rng)

    def finish_one(futures):
        (future := rng.choice(futures)).is_done = True
        yield future

    def unload():
        for build in backend()._builds._builds.values():
            build.function, build.future, build.work, build.is_given_up = 0, None, 0, False

    rng = random.Random(seed)
    with pytest.MonkeyPatch.context() as patch:
        flush()
        patch.setattr(backend()._builds._background, "start", start)
        patch.setattr(builds, "as_completed", finish_one)
        patch.setattr(builds, "EARNING_WORK", 0)
        if when == "at once":
            patch.setattr(backend()._stream, "most_queued", 1)
        unload()
        try:
            with as_shipped():
                yield
        finally:
            unload()
