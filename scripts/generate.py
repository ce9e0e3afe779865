"""``python -m scripts.generate``: rewrites the files that derive from the table of functions."""

import inspect
import re
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import numpy as np

import gpulinalg as gl
import gpulinalg.numpy.polynomial  # which adds its functions
from gpulinalg._core.calls import ufuncs
from gpulinalg._core.calls.ufunc import Ufunc
from gpulinalg.numpy._namespace import COMPUTING, FUNCTIONS, original, runs_on_host
from gpulinalg.numpy.random import Generator
from gpulinalg.scipy._namespace import OWN_NAMES

ROOT = Path(__file__).parent.parent
NOTICE = "Written by scripts/generate.py."
#: Names that only some versions or builds of NumPy have. They work wherever NumPy has them, and are
#: left out so that the files are the same everywhere.
NOT_EVERYWHERE = set(
    "complex192 complex256 float96 float128 polynomial.polynomial.polyvalnd row_stack".split()
)
PAGE = """\
# Functions

## On the device

Each of these is `gpulinalg.numpy.<name>`. A name with no dot is also `gpulinalg.<name>_cuda`, and so
is each name in `linalg` that the top level lacks, such as `solve_cuda`.
NumPy's function of the same name calls ours when it dispatches on a device array.

{native}

## Through the host

Each of these copies its arguments to the host, runs in NumPy and gives device arrays back. An
argument that it changes is written back. A callback is given host data, and may use
`gpulinalg.numpy`. Each call counts in `stats().host_fallbacks` and obeys the `host_fallback` option.
A result that the device cannot hold, such as dates, objects or a `matrix`, stays on the host.

{host}

## NumPy's own

Constants, dtypes, `finfo`, `errstate`, the print options and other names that touch no array data
are NumPy's own. So are `ma`, `rec`, `char`, `strings` and classes such as `nditer`, `matrix` and
`poly1d`, which work on host copies and give host results. The checks in `testing` take device
arrays. None of these counts as a fallback.

`Polynomial`, `Chebyshev` and the other series are subclasses of NumPy's. They `fit` on the device, and
evaluate device arrays there. Their coefficients are host arrays, on which the other methods work."""

SCIPY_PAGE = """\
# SciPy's names on the device

These are gpulinalg's own, and count as no fallback. The pages that [SciPy](scipy.md) lists say which
of them do part of their work on the host. Every other name runs
[through the host](scipy.md#through-the-host).
"""


def _home(item):
    """Return the private module that defines a function, a class or an object's class."""
    if item is gl.Array:
        return gl._methods
    if inspect.isfunction(item):
        return sys.modules[inspect.unwrap(item).__globals__["__name__"]]
    kind = item if isinstance(item, type) else type(item)
    source = re.compile(rf"^class {kind.__name__}\b", re.MULTILINE)
    own = (module for name, module in sys.modules.items() if name.startswith("gpulinalg."))
    return next(
        module
        for module in own
        if vars(module).get(kind.__name__) is kind
        and "__file__" in vars(module)
        and source.search(inspect.getsource(module))
    )


def _import_of(item, name, package):
    module = _home(item).__name__
    relative = module.removeprefix(package) if module.startswith(f"{package}.") else module
    return f"from {relative} import {item.__name__} as {name}"


def _numpy_names(path=""):
    """Return the public members of a NumPy module, by dotted name, that every version has."""
    module, prefix = original(path), f"{path}." if path else ""
    names = getattr(module, "__all__", None) or [n for n in dir(module) if n[0] != "_"]
    return {
        prefix + n: getattr(module, n) for n in sorted(names) if prefix + n not in NOT_EVERYWHERE
    }


def _is_importable(item):
    is_defined = inspect.isfunction(item) or inspect.isclass(item)
    return is_defined and getattr(_home(item), item.__name__, None) is item


def ufunc_stub():
    lines = [
        f"# {NOTICE}",
        "from typing import Any",
        "",
        "from ..array.array import Array",
        "from .ufunc import Ufunc",
        "",
        "class _TwoResults(Ufunc):",
        "    def __call__(self, /, *args: Any, **kwargs: Any) -> tuple[Array, Array]:"
        " ...  # type: ignore[override]",
        "",
    ]
    for name in ufuncs.__all__:
        kind = "Ufunc" if getattr(np, name).nout == 1 else "_TwoResults"
        lines += [f"{name}: {kind}", f'"""``numpy.{name}`` on the device, element by element."""']
    return lines


def numpy_stub():
    imports = ["from collections.abc import Callable", "from typing import Any", ""]
    lines = []
    theirs = _numpy_names()
    for name in sorted({*theirs, *(name for name in FUNCTIONS if "." not in name)}):
        item = getattr(gl.numpy, name)
        if isinstance(item, ModuleType):
            if (ROOT / "gpulinalg" / "numpy" / name).is_dir():
                imports.append(f"from . import {name} as {name}")
            else:
                lines.append(f"{name}: Any")
        elif name == "__version__":
            lines.append(f"{name}: str")
        elif item is theirs.get(name):
            imports.append(f"from numpy import {name} as {name}")
        elif isinstance(item, Ufunc):
            imports.append(f"from .._core.calls.ufuncs import {name} as {name}")
        elif not callable(item):  # such as mgrid, which is indexed
            lines.append(f"{name}: Any")
        elif not _is_importable(item):
            lines.append(f"{name}: Callable[..., Any]")
        elif item.__name__ == name:
            imports.append(_import_of(item, name, "gpulinalg.numpy"))
        else:  # a stub exports an import only under its own name
            imports.append(_import_of(item, f"_{name.strip('_')}", "gpulinalg.numpy"))
            lines.append(f"{name} = _{name.strip('_')}")
    lines += ["__array_api_version__: str", "", "def __getattr__(name: str) -> Any: ..."]
    return [f"# {NOTICE}", *imports, "", *lines]


def package_stub():
    derived = {
        f"{short}_cuda": short if short in FUNCTIONS else name
        for name in sorted(FUNCTIONS)
        if "." not in (short := name.removeprefix("linalg."))
    }
    own = [name for name in gl.__all__ if name not in derived]
    return [
        f"# {NOTICE}",
        *(
            f"from . import {name} as {name}"
            for name in ("geometry", "numpy", "scipy", "solvers", "vec")
        ),
        *(_import_of(getattr(gl, name), name, "gpulinalg") for name in own),
        "",
        "__version__: str",
        *(f"{name} = numpy.{source}" for name, source in derived.items()),
    ]


def _table(heading, rows):
    return [
        f"| {heading} | Names |",
        "| --- | --- |",
        *(
            f"| {title} | {', '.join(f'`{name}`' for name in sorted(names))} |"
            for title, names in rows.items()
            if names
        ),
    ]


def _native_rows():
    chapters = {}
    for name, item in FUNCTIONS.items():
        if isinstance(item, Ufunc):
            title = "Ufuncs"
        else:
            title = (gl.numpy.random if name.startswith("random.") else _home(item)).__doc__
        chapters.setdefault(re.split(r"[.:]\s|\.$", title)[0], []).append(name)
    chapters["Methods of ufuncs"] = [
        f"ufunc.{name}" for name in vars(np.ufunc) if name[0] != "_" and name in vars(Ufunc)
    ]
    chapters["Methods of random generators"] = [
        f"Generator.{name}" for name in _generator_methods() if hasattr(Generator, name)
    ]
    return dict(sorted(chapters.items()))


def _generator_methods():
    members = vars(np.random.Generator).items()
    return [name for name, item in members if callable(item) and not name.startswith("_")]


def _host_rows():
    rows = {}
    for path in sorted(["", "fft", "linalg", "random", *COMPUTING]):
        names = [name for name, item in _numpy_names(path).items() if runs_on_host(name, item)]
        rows[f"`numpy.{path}`".replace(".`", "`")] = [name.rpartition(".")[2] for name in names]
    rows["`numpy`"].append("vectorize")
    rows["`numpy.random.Generator`"] = [
        n for n in _generator_methods() if not hasattr(Generator, n)
    ]
    rows["`numpy.ndarray`"] = ["byteswap"]
    return rows


def function_page():
    native, host = _table("Kind", _native_rows()), _table("In", _host_rows())
    return [f"<!-- {NOTICE} -->", PAGE.format(native="\n".join(native), host="\n".join(host))]


def scipy_page():
    rows = {}
    for path in "fft linalg sparse sparse.linalg spatial.distance special".split():
        module = import_module(f"gpulinalg.scipy.{path}")
        homes = {
            x: getattr(getattr(module, x), "__module__", "") for x in OWN_NAMES[f"scipy.{path}"]
        }
        rows[f"`{path}`"] = [name for name, home in homes.items() if home.startswith("gpulinalg")]
    return [f"<!-- {NOTICE} -->", SCIPY_PAGE, *_table("In `gpulinalg.scipy`", rows)]


def files():
    contents = {
        "gpulinalg/_core/calls/ufuncs.pyi": ufunc_stub(),
        "gpulinalg/__init__.pyi": package_stub(),
        "gpulinalg/numpy/__init__.pyi": numpy_stub(),
        "docs/functions.md": function_page(),
        "docs/scipy-functions.md": scipy_page(),
    }
    return {ROOT / path: "\n".join(lines) + "\n" for path, lines in contents.items()}


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
