"""Hard inputs, and comparing a piece of code under gpulinalg and under NumPy."""

import ast
import builtins
import itertools
import os
import re
import subprocess
import sys
import textwrap
import warnings
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import scipy

import gpulinalg as gl
from gpulinalg._ir.dtypes import NUMBERS
from gpulinalg.numpy.linalg._routines import elimination, orthogonal, runner, spectral
from tests.calls import watching
from tests.kernel_choice import one_launch_each

ROOT = Path(__file__).parent.parent
RELEASES = sorted(path.name.partition("-")[0] for path in ROOT.glob("tests/stored/*-api.txt"))
BACKEND = os.environ.get("GPULINALG_TESTS_ON", "cpu")
#: The product follows SciPy 1.18. Where 1.17 differs, a test converts that one's result.
OLDER_SCIPY = np.lib.NumpyVersion(scipy.__version__) < "1.18.0"
NUMPY = np.lib.NumpyVersion(np.__version__)
DTYPES = list(NUMBERS)
#: One dtype of each width and kind that kernels treat differently.
SOME_DTYPES = [
    np.dtype(code) for code in ["?", "i1", "u2", "i4", "i8", "f2", "f4", "f8", "c8", "c16"]
]


@contextmanager
def quiet():
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


def hard_values(dtype):
    """Return the values at which functions of this dtype tend to go wrong."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        low, high, bits = np.iinfo(dtype).min, np.iinfo(dtype).max, 8 * dtype.itemsize
        values = [0, 1, 2, 3, 7, 12, 100, bits - 1, bits, high - 1, high, high // 2 + 1]
        return np.array(values + [-1, -2, -7, -100, low, low + 1] * (dtype.kind == "i"), dtype)
    info = np.finfo(dtype)
    if dtype.kind == "c":
        parts = [0.0, 0.5, 1, 2.5, np.inf]
        parts = [np.nan, *parts, *(-part for part in parts)]
        return np.array([complex(*pair) for pair in itertools.product(parts, parts)], dtype)
    values = [0.0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 49, 100.25, info.eps, info.tiny, info.max, np.inf]
    values += [info.smallest_subnormal, 1 + info.eps]
    return np.array([np.nan, *values, *(-value for value in values)], dtype)


def sample(shape, dtype="f8", seed=0):
    """Return random values of both signs and moderate size."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        return np.asarray(rng.integers(-9 * (dtype.kind == "i"), 10, shape)).astype(dtype)
    values = rng.uniform(-2, 2, shape) + (
        1j * rng.uniform(-2, 2, shape) if dtype.kind == "c" else 0
    )
    return np.asarray(values).astype(dtype)


def assert_values(ours, theirs, ulps=0, scale=None, signed_zeros=True, note=""):
    """Floats may differ by `ulps` units in the last place of `scale`, by default their own size."""
    if theirs.dtype.kind not in "fc":
        np.testing.assert_array_equal(ours, theirs, note)
        return
    with quiet():
        parts = (theirs.real, theirs.imag) if scale is None else (scale, scale)
        parts = [np.nan_to_num(abs(np.asarray(x, theirs.real.dtype)), posinf=0) for x in parts]
        size = np.maximum(*parts)
        allowed = ulps * np.spacing(size / 2).astype("f8") * 2
        for mine, wanted in ((ours.real, theirs.real), (ours.imag, theirs.imag)):
            good = abs(mine.astype("f8") - wanted.astype("f8")) <= allowed
            good |= (mine == wanted) | (np.isnan(mine) & np.isnan(wanted))
            if not signed_zeros:  # nor does C fix the sign of an infinity beside a NaN
                good |= np.isnan(theirs) & np.isinf(mine) & np.isinf(wanted)
            else:
                good &= (mine != 0) | (wanted != 0) | (np.signbit(mine) == np.signbit(wanted))
            where = np.argwhere(~good)[:5].tolist()
            assert good.all(), f"{note} at {where}: {ours[~good][:5]} != {theirs[~good][:5]}"


def memory_order(array):
    """Return the axes longer than 1, outermost first."""
    axes = [axis for axis, n in enumerate(array.shape) if n > 1] if array.size else []
    return sorted(axes, key=lambda axis: -abs(array.strides[axis]))


def assert_same(ours, theirs, note="", order=True, **tolerance):
    """Compare type, dtype, shape, memory order and values."""
    if isinstance(theirs, tuple | list):
        assert len(ours) == len(theirs), note
        for mine, wanted in zip(ours, theirs, strict=True):
            assert_same(mine, wanted, note, order, **tolerance)
    elif isinstance(ours, gl.Array):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape), note
        assert not order or memory_order(ours) == memory_order(theirs), note
        is_scalar = not ours.ndim and not ours.flags.writeable
        is_scalar = is_scalar and (ours.base is None or bool(ours.dtype.names))
        assert is_scalar == isinstance(theirs, np.generic), note
        assert_values(ours.get(), np.asarray(theirs), note=note, **tolerance)
    else:
        assert not isinstance(theirs, np.ndarray | np.generic), f"{note} left the device"
        assert ours == theirs or (ours != ours and theirs != theirs), note


def outcome(function, *args, **kwargs):
    try:
        with quiet():
            return function(*args, **kwargs)
    except Exception as error:
        return error


def public_type(error):
    return next(
        kind
        for kind in type(error).__mro__
        if kind.__module__ in ("builtins", "numpy.exceptions", "numpy.linalg")
    )


def announced(line):
    """Return the error that a line's ``# raises ValueError`` names, if it has such a comment."""
    if not (comment := re.search(r"#\s*raises\b(.*)$", line)):
        return None
    name = comment[1].strip()
    return (vars(builtins) | vars(np.exceptions) | {"LinAlgError": np.linalg.LinAlgError})[name]


class Errors:
    """Holds the oracle, NumPy or SciPy, to the errors that the cases announce.

    A mistyped case fails alike in both libraries, so agreeing on an error proves nothing by itself.
    A case that is meant to fail says so, with `raises` or with a comment that `announced` reads.
    A generated case gives in `may_raise` the errors that its `sweep` allows, and some case of each
    sweep must succeed.
    """

    def __init__(self):
        self.failing, self.succeeding = {}, set()

    def __enter__(self):
        return self

    def check(self, theirs, note="", raises=None, may_raise=(), sweep=None):
        """Check the `outcome` of a case under the oracle, and return whether it is an error."""
        failed = isinstance(theirs, Exception)
        if raises:
            assert isinstance(theirs, raises), f"{note} should raise {raises}, not give {theirs!r}"
        elif failed and not isinstance(theirs, may_raise):
            raise AssertionError(f"{note} raises {theirs!r}, and does not say so") from theirs
        elif failed:
            self.failing[sweep] = f"{note}: {theirs!r}"
        elif may_raise:
            self.succeeding.add(sweep)
        return failed

    def __exit__(self, kind, *_):
        if kind is None:
            for sweep, example in self.failing.items():
                assert sweep in self.succeeding, f"every case of a sweep raises, as does {example}"


class Batch:
    """Collects comparisons and checks them at the end, so the simulator builds kernels together."""

    def __init__(self):
        self.pairs, self.errors = [], Errors()

    def __enter__(self):
        return self

    def check(self, function, *arrays, note="", raises=None, may_raise=(), **tolerance):
        """Compare ``function(np, *arrays)`` under both libraries, and what it leaves in the arrays.

        See `Errors` for `raises` and `may_raise`. Cases with one ``def`` or lambda are one sweep.
        """
        mine = [gl.give_cuda(x) if isinstance(x, np.ndarray) else x for x in arrays]
        wanted = [x.copy("K") if isinstance(x, np.ndarray) else x for x in arrays]
        note = f"{note} {[getattr(x, 'dtype', x) for x in arrays]}"
        theirs = outcome(function, np, *wanted)
        with watching():
            ours = outcome(function, gl.numpy, *mine)
        if self.errors.check(theirs, note, raises, may_raise, function.__code__):
            assert isinstance(ours, public_type(theirs)), f"{note}: {ours!r} for {theirs!r}"
            assert str(ours), note
        elif isinstance(ours, Exception):
            ours.add_note(note)
            raise ours
        else:
            self.add(ours, theirs, note, **tolerance)
        for pair in zip(mine, wanted, strict=True):
            if isinstance(pair[1], np.ndarray):
                self.add(*pair, f"{note} (an input)", **tolerance)

    def run(self, code, raises=None, **options):
        """Compare statements that use ``np`` and end in an expression."""
        *statements, last = ast.parse(code).body
        assert isinstance(last, ast.Expr), f"{code} must end in an expression"

        def function(library):
            names = {"np": library, "numpy": np}
            names["sample"] = lambda *args, **kwargs: library.array(sample(*args, **kwargs))
            exec(compile(ast.Module(statements, []), code, "exec"), names)
            return eval(compile(ast.Expression(last.value), code, "eval"), names)

        self.check(function, note=code, raises=raises or announced(code), **options)

    def add(self, ours, theirs, note="", **tolerance):
        self.pairs.append((ours, theirs, note, tolerance))

    def __exit__(self, kind, *_):
        self.errors.__exit__(kind)
        if kind is None:
            gl.synchronize([pair[0] for pair in self.pairs])
            for ours, theirs, note, tolerance in self.pairs:
                assert_same(ours, theirs, note, **tolerance)


def compare(function, *arrays, **options):
    with Batch() as batch:
        batch.check(function, *arrays, **options)


def compare_lines(text, **options):
    """Compare each line of `text` as a program of its own. One that fails ends in ``# raises ...``."""
    with Batch() as batch:
        for line in text.strip().splitlines():
            batch.run(line.strip(), **options)


def run(name, *args, **kwargs):
    """Run the row of the routine table that has this name."""
    if name == "matmul":  # it has a kernel for small matrices only, in their own precision
        with gl.options(linalg_precision="input"):
            return runner.run(runner.Routine(name, None), *args, **kwargs)
    routines = vars(elimination) | vars(orthogonal) | vars(spectral)
    return runner.run(routines[name.upper()], *args, **kwargs)


@contextmanager
def counted(kernels=one_launch_each):
    """Yield an object that, after the block, holds the change in each counter."""
    change = SimpleNamespace()
    with kernels():
        before = asdict(gl.stats())
        yield change
    vars(change).update({name: now - before[name] for name, now in asdict(gl.stats()).items()})


@contextmanager
def memory_within(extra_bytes):
    """Make the block fail if it needs more than this beyond what is in use now."""
    with gl.options(memory_limit=gl.stats().bytes_in_use + extra_bytes):
        yield


def run_python(code, check=True, **environment):
    """Run code in a new process, on the GPU if the suite is and else on the CPU backend."""
    backend = "cuda" if BACKEND == "cuda" else "cpu"
    environment = {**os.environ, "GPULINALG_BACKEND": backend, **environment}
    command = [sys.executable, "-c", textwrap.dedent(code)]
    result = subprocess.run(command, env=environment, cwd=ROOT, text=True, capture_output=True)
    assert not check or result.returncode == 0, result.stderr
    return result
