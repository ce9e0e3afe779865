"""Chooses between the engine's extension, where it is built, and its source.

``GPULINALG_TEST_UNCOMPILED=1`` runs the source.
"""

import importlib.util
import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

ROOT = Path(__file__).parent.parent
SOURCES = [path.with_suffix(".py") for path in ROOT.glob("gpulinalg/**/*.pxd")]
BUILT = {x: built for x in SOURCES if (built := x.with_suffix(EXTENSION_SUFFIXES[0])).exists()}


class SourceFinder:
    @staticmethod
    def find_spec(name, *_):
        source = ROOT / f"{name.replace('.', '/')}.py"
        return importlib.util.spec_from_file_location(name, source) if source in SOURCES else None


def choose():
    if os.environ.get("GPULINALG_TEST_UNCOMPILED"):
        sys.meta_path.insert(0, SourceFinder)
    elif stale := [
        x.name for x, built in BUILT.items() if x.stat().st_mtime > built.stat().st_mtime
    ]:
        raise RuntimeError(f"{', '.join(stale)} changed: run python setup.py build_ext --inplace")
