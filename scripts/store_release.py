"""``python -m scripts.store_release``: puts this version's signatures and pickles in tests/stored.

Every later release is tested against them, so it never overwrites a file.
"""

import operator
import os
import pickle
import subprocess
import sys

import numpy

import gpulinalg as gl
from gpulinalg.compat.skcuda import misc
from tests import api
from tests.support import ROOT
from tests.test_pickles import WORKS, arrays, matrix


def used(item, use):
    use(item)
    return item


def caught(call):
    try:
        call()
    except Exception as error:
        return error


def main():
    os.environ["GPULINALG_BACKEND"] = "cpu"
    gl.set_options(host_fallback="allow")
    sp = gl.scipy.sparse
    names = {"gl": gl, "np": gl.numpy, "numpy": numpy, "operator": operator, "misc": misc, "sp": sp}
    names |= {"LinearOperator": sp.linalg.LinearOperator, "x": matrix}
    names |= {"arrays": arrays, "used": used, "caught": caught}
    stored = {
        "objects": {expression: pickle.dumps(eval(expression, names)) for expression in WORKS},
        "names": {
            f"{path}:{name}": pickle.dumps(item)
            for path in api.MODULES
            for name, item in api.members(api.modules()[path]).items()
            if callable(item) and not str(getattr(item, "__module__", "")).startswith("scipy")
        },
    }
    listing = subprocess.check_output([sys.executable, "-m", "tests.api"])
    for name, contents in (("objects.pickle", pickle.dumps(stored)), ("api.txt", listing)):
        with (ROOT / f"tests/stored/{gl.__version__}-{name}").open("xb") as file:
            file.write(contents)


if __name__ == "__main__":
    main()
