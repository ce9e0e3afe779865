"""Whose code is calling."""

from __future__ import annotations

import os
import sys
import warnings
from types import FrameType, SimpleNamespace

_LIBRARY_FOLDERS = frozenset(["site-packages", "dist-packages"])
#: How many times `warn_the_user` has been called.
warned = SimpleNamespace(count=0)


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def is_a_library(frame: FrameType) -> bool:
    package = package_of(frame)
    is_installed = not _LIBRARY_FOLDERS.isdisjoint(frame.f_code.co_filename.split(os.sep))
    return is_installed or package == "gpulinalg" or package in sys.stdlib_module_names


def warn_the_user(message: str, category: type[Warning]) -> None:
    """Warn at the nearest line that is in no installed library, or else the nearest outside ours."""
    warned.count += 1
    frames = [sys._getframe()]
    while is_a_library(frames[-1]) and frames[-1].f_back:
        frames.append(frames[-1].f_back)
    level = len(frames)
    if is_a_library(frames[-1]):
        level = next((n for n, x in enumerate(frames, 1) if package_of(x) != "gpulinalg"), 1)
    warnings.warn(message, category, stacklevel=level)
