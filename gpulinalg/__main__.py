"""``python -m gpulinalg``: shows the device, builds kernels ahead, and checks and times a small job."""

from __future__ import annotations

import sys
import warnings
from typing import Any

import numpy as np
from tqdm import tqdm

import gpulinalg as gl
from gpulinalg._backends import backend
from gpulinalg._backends.futures import as_completed


def _job(xp: Any, a: Any, b: Any) -> Any:
    return xp.sum(xp.sin(xp.transpose(xp.dot(a, b))), axis=1)


def _build_ahead() -> None:
    from gpulinalg.scipy import special  # noqa: F401  (it has a general kernel of its own)

    if futures := backend().build_ahead():
        results = tqdm(as_completed(futures), "Building kernels", len(futures), unit="kernel")
        if failures := sum(future.result() is None for future in results):
            raise RuntimeError(f"{failures} of {len(futures)} kernels did not compile")


def main() -> int:
    print(f"gpulinalg {gl.__version__} with NumPy {np.__version__}")
    rng = np.random.default_rng(0)
    try:
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            print(f"Device: {gl.device_cuda()}")
        compiled = gl.device_cuda().compiled
        print(
            "Engine:",
            "compiled" if compiled else "plain Python. Install with a C compiler for speed.",
        )
        for note in notes:
            print(note.message)
        _build_ahead()
        print("sum(sin(transpose(dot(a, b))), axis=1), for a of (m, 3) and b of (3, n):")
        for m, n in ((200, 500), (2000, 2000)):
            a, b = rng.random((m, 3)), rng.random((3, n))
            x, y = gl.give_cuda(a), gl.give_cuda(b)
            ours = gl.benchmark(_job, gl.numpy, x, y)
            theirs = gl.benchmark(_job, np, a, b)
            if not np.allclose(gl.get_cuda(_job(gl.numpy, x, y)), _job(np, a, b)):
                print(f"  m={m}, n={n}: WRONG, the result differs from NumPy's", file=sys.stderr)
                return 1
            print(
                f"  m={m}, n={n}: matches NumPy; {ours.median * 1e3:.3f} ms "
                f"(first call {ours.first * 1e3:.0f} ms), NumPy {theirs.median * 1e3:.3f} ms"
            )
    except (RuntimeError, ValueError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
