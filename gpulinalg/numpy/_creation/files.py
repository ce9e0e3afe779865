"""Files and text.

These are NumPy's own readers, writers and printers. Their data has to cross to or from the host, so
they do not count as fallbacks. What the device cannot hold, such as text or a memory map, stays on
the host.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from ..._core.array.casts import requested_element
from ..._core.fallback import to_device, to_host

# Their dtype is that of the result. A binary reader's describes the file.
_TEXT_READERS = (np.loadtxt, np.genfromtxt)


class _Archive(Mapping[str, Any]):
    """An open ``.npz`` file, whose arrays go to the device as they are asked for."""

    def __init__(self, archive: np.lib.npyio.NpzFile[Any]) -> None:
        self._archive = archive
        self.files = archive.files

    def __getitem__(self, name: str) -> Any:
        return to_device(self._archive[name])

    def __contains__(self, name: object) -> bool:
        return name in self._archive

    def __iter__(self) -> Iterator[str]:
        return iter(self._archive)

    def __len__(self) -> int:
        return len(self._archive)

    def __repr__(self) -> str:
        return repr(self._archive)

    def close(self) -> None:
        self._archive.close()

    def __enter__(self) -> _Archive:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def _with_transfers(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        result = function(*to_host(args), **to_host(kwargs))
        if isinstance(result, np.lib.npyio.NpzFile):
            return _Archive(result)
        given = to_device(result)
        if function in _TEXT_READERS:
            columns = zip(result, given, strict=True) if type(given) is list else [(result, given)]
            for host, array in columns:
                if array is not host:
                    requested_element(host.dtype)
        return given

    # Not functools.wraps: doctest in Python 3.12.3 fails on a wrapped built-in.
    call.__name__ = call.__qualname__ = function.__name__
    if inspect.isbuiltin(function):  # parsing its signature now would slow the import by a tenth
        vars(call)["__text_signature__"] = getattr(function, "__text_signature__", None)
    else:
        vars(call)["__signature__"] = inspect.signature(function)
    call.__doc__ = f"``numpy.{function.__name__}``, taking and giving device arrays."
    return call


save = _with_transfers(np.save)
savez = _with_transfers(np.savez)
savez_compressed = _with_transfers(np.savez_compressed)
savetxt = _with_transfers(np.savetxt)
load = _with_transfers(np.load)
loadtxt = _with_transfers(np.loadtxt)
genfromtxt = _with_transfers(np.genfromtxt)
fromfile = _with_transfers(np.fromfile)
array2string = _with_transfers(np.array2string)
array_repr = _with_transfers(np.array_repr)
array_str = _with_transfers(np.array_str)
