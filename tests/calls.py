"""Records which functions the tests call, and fails a whole run that leaves one out.

A call counts if it returns, and is made through one of the public modules inside `watching`. The
comparison helpers watch by themselves, and any other test can ask for the ``watched`` fixture.
Calls from doctests, and from one function of the library to another, do not count.
"""

import sys
from contextlib import contextmanager
from types import ModuleType

import pytest

import gpulinalg as gl
import gpulinalg.numpy.polynomial
import gpulinalg.numpy.random  # these two add their functions
from gpulinalg.numpy._namespace import FUNCTIONS

UFUNC_METHODS = ("accumulate", "at", "outer", "reduce", "reduceat")
#: One name for each function, which stands for its aliases too.
NAMES = {id(function): name for name, function in FUNCTIONS.items()}
REQUIRED = {*NAMES.values(), *(f"ufunc.{method}" for method in UFUNC_METHODS)}
MODULES = {gl} | {sys.modules[f"gpulinalg.numpy.{name}".rpartition(".")[0]] for name in FUNCTIONS}
called = set()


class Watched:
    """Stands in for a function, a ufunc, or an object such as ``mgrid`` that is indexed."""

    def __init__(self, name, function):
        self._name, self._function = name, function

    @property
    def __class__(self):
        return type(self._function)

    def __call__(self, /, *args, **kwargs):
        result = self._function(*args, **kwargs)
        called.add(self._name)
        return result

    def __getitem__(self, key):
        return Watched(self._name, self._function.__getitem__)(key)

    def __getattr__(self, name):
        item = getattr(self._function, name)
        return Watched(f"ufunc.{name}", item) if name in UFUNC_METHODS else item


class WatchedModule(ModuleType):
    def __getattribute__(self, name):
        item = super().__getattribute__(name)
        return Watched(NAMES[id(item)], item) if id(item) in NAMES else item


@contextmanager
def watching():
    """Make the public modules hand out stand-ins. Other tests need the functions themselves."""
    before = type(gl)
    for module in MODULES:
        module.__class__ = WatchedModule
    try:
        yield
    finally:
        for module in MODULES:
            module.__class__ = before


@pytest.fixture
def watched():
    with watching():
        yield


def is_whole_run(config):
    """Return whether every test was asked to run, on the CPU backend."""
    tests, here = config.rootpath / "tests", config.invocation_params.dir
    narrowing = "keyword markexpr deselect ignore_glob lf stepwise collectonly setuponly"
    ignored = [(here / path).resolve() for path in config.getoption("ignore") or ()]
    return (
        config.getoption("backend") == "cpu"
        and any(tests.is_relative_to((here / path).resolve()) for path in config.args)
        and not any(config.getoption(name, None) for name in narrowing.split())
        and not any(path.is_relative_to(tests) and path.name != "__main__.py" for path in ignored)
    )


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    called.update(getattr(node, "workeroutput", {}).get("called", ()))


def pytest_sessionfinish(session, exitstatus):
    config = session.config
    if hasattr(config, "workeroutput"):
        config.workeroutput["called"] = sorted(called)
    elif exitstatus == pytest.ExitCode.OK and session.testscollected and is_whole_run(config):
        missing = sorted(REQUIRED - called)
        if missing:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
            message = f"\nFAILED: no test called {', '.join(missing)} (see tests/calls.py)"
            config.get_terminal_writer().line(message, red=True)
