"""Lists the public names and signatures, which `scripts.store_release` keeps for each release.

What is NumPy's own, or differs with its version, is left out.
"""

import inspect
import re
import sys
from importlib import import_module
from types import ModuleType

import gpulinalg.numpy.random  # noqa: F401  (it adds its functions)
from gpulinalg.numpy._namespace import FUNCTIONS
from gpulinalg.scipy._namespace import OWN_NAMES

#: The public modules that have a file. Those that only mirror NumPy's are found through these.
MODULES = [
    f"gpulinalg{path}"
    for path in [
        "",
        *""".compat .compat.compas_hpc .compat.skcuda .compat.skcuda.linalg .compat.skcuda.misc
        .geometry .numpy .numpy.fft .numpy.linalg .numpy.polynomial .numpy.random .scipy
        .scipy.fft .scipy.linalg .scipy.sparse
        .scipy.sparse.linalg .scipy.spatial .scipy.spatial.distance .scipy.special .solvers .vec""".split(),
    ]
]
#: These have the signatures of whichever NumPy is installed.
BORROWED = """array2string array_repr array_str fromfile genfromtxt load loadtxt save savetxt savez
    savez_compressed""".split()
# Python gives these to classes, and which of them depends on its version.
BOOKKEEPING = {
    *dir(object),
    "__annotations__",
    "__dict__",
    "__module__",
    "__slots__",
    "__weakref__",
}
BOOKKEEPING |= {"__firstlineno__", "__static_attributes__", "__orig_bases__", "__slotnames__"}


def modules():
    """Return every public module by its path."""
    found = {path: import_module(path) for path in MODULES}
    for path, module in list(sys.modules.items()):
        if path.startswith("gpulinalg.numpy.") and "._" not in path:
            found[path] = module
    return dict(sorted(found.items()))


def is_ours(item):
    return (getattr(item, "__module__", None) or "").startswith("gpulinalg")


def members(module):
    """Return what a module offers by name, less what it passes on from NumPy."""
    if names := OWN_NAMES.get(module.__name__.removeprefix("gpulinalg.")):
        return {name: getattr(module, name) for name in sorted(names)}
    if not module.__name__.startswith("gpulinalg.numpy"):
        return {name: getattr(module, name) for name in sorted(module.__all__)}
    prefix = f"{module.__name__}.".removeprefix("gpulinalg.numpy.")
    return {
        name: item
        for name, item in sorted(vars(module).items())
        if prefix + name in (*FUNCTIONS, "frompyfunc")
        or (
            isinstance(item, type)
            and is_ours(item)
            and (name in module.__all__ or item.__module__ == module.__name__)
        )
    }


class Default(str):
    """A default value as Python source, with no address in it."""

    def __repr__(self):
        return (
            re.sub(r"<class '(.*)'>", r"\1", self)
            if "<class" in self
            else re.sub("<.*>", "...", self)
        )


def signature(item, is_method=False):
    """Return the parameters as in a ``def``, or nothing if they are not ours to keep."""
    if not (callable(item) and is_ours(item)) or getattr(item, "__name__", "") in BORROWED:
        return ""
    try:
        parameters = list(inspect.signature(item).parameters.values())[is_method:]
    except (TypeError, ValueError):
        return ""
    parameters = [
        p.replace(
            annotation=p.empty,
            default=p.empty if p.default is p.empty else Default(repr(p.default)),
        )
        for p in parameters
    ]
    return str(inspect.Signature(parameters)).replace("(*args, **kwargs)", "")  # which says nothing


def attributes(cls):
    """Return the public and special names that a class has from this package."""
    names = {name for base in cls.__mro__ if is_ours(base) for name in vars(base)} - BOOKKEEPING
    return sorted(name for name in names if name[0] != "_" or name.endswith("__"))


def describe(owner, name):
    """Return the signature of a module's or a class's member."""
    item = getattr(owner, name)
    if isinstance(owner, ModuleType):
        return signature(item)
    is_static = isinstance(inspect.getattr_static(owner, name), staticmethod | classmethod)
    return "" if name.startswith("__") else signature(item, not is_static)


def listing():
    for path, module in modules().items():
        yield path
        for name, item in members(module).items():
            yield f"{path}:{name}{describe(module, name)}"
            if isinstance(item, type) and name != "ndarray":
                yield from (f"{path}:{name}.{x}{describe(item, x)}" for x in attributes(item))


if __name__ == "__main__":
    print(*listing(), sep="\n")
