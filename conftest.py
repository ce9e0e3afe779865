"""Chooses what the suite runs on: ``pytest --backend cpu``, ``simulator`` or ``cuda``."""

import os
import tempfile

import numpy as np
import pytest

from tests import compiled

compiled.choose()  # before the package is imported
import gpulinalg as gl  # noqa: E402

pytest_plugins = ["tests.calls"]

collect_ignore = [str(path) for path in compiled.SOURCES]  # they have no doctests

SIMULATOR = pytest.StashKey()


def pytest_addoption(parser):
    default = os.environ.get("GPULINALG_BACKEND", "cpu")
    parser.addoption("--backend", choices=["cpu", "simulator", "cuda"], default=default)
    parser.addoption(
        "--own-kernels", action="store_true", help="run nothing on the general kernel or the queue"
    )


def pytest_configure(config):
    backend = config.getoption("backend")
    os.environ["GPULINALG_BACKEND"] = "cpu" if backend == "cpu" else "cuda"
    os.environ["GPULINALG_TESTS_ON"] = backend
    if backend == "simulator":
        from tests import simulator

        cache = tempfile.TemporaryDirectory()
        config.add_cleanup(cache.cleanup)
        os.environ["GPULINALG_CACHE_DIR"] = cache.name
        config.stash[SIMULATOR] = simulator.install(config.rootpath / ".simulator_cache")
    if backend != "cpu":
        from tests import kernel_choice

        kernel_choice.prepare(config.getoption("own_kernels"))


def pytest_runtest_setup(item):
    for marker in item.iter_markers("only"):
        if item.config.getoption("backend") not in marker.args:
            pytest.skip(f"runs on {' and '.join(marker.args)} only")
    if item.get_closest_marker("alone") and "PYTEST_XDIST_WORKER" in os.environ:
        pytest.skip("needs the device to itself")


@pytest.fixture
def simulated_device(request):
    return request.config.stash[SIMULATOR]


@pytest.fixture
def gpu_routes(monkeypatch):
    """Have the CPU backend build from primitives what it has routines for, as a GPU does."""
    from gpulinalg._backends import backend

    monkeypatch.setattr(backend(), "routines", None)


@pytest.fixture(autouse=True, scope="module")
def no_write_out_of_bounds(request):
    yield
    if SIMULATOR in request.config.stash:
        request.config.stash[SIMULATOR].check_all_guards()


@pytest.fixture(autouse=True)
def no_silent_fallback(doctest_namespace):
    doctest_namespace.update(gl=gl, np=np)
    with gl.options(host_fallback="raise"):
        yield
