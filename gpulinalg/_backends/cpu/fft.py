"""Fourier transforms on the host."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._counters import counters
from ..._errstate import float_errors
from ..._ir.dtypes import DType
from ..._ir.layout import Shape, dense_view
from ..fft import Transform

# Each kind's function, and the norm under which that function does not scale.
_FUNCTIONS: dict[str, tuple[Any, str]] = {
    "forward": (np.fft.fftn, "backward"),
    "inverse": (np.fft.ifftn, "forward"),
    "from_real": (np.fft.rfftn, "backward"),
    "to_real": (np.fft.irfftn, "forward"),
}


class HostFft:
    def transform(self, transform: Transform, source: int, target: int) -> None:
        def view(address: int, lengths: Shape, dtype: DType) -> np.ndarray[Any, Any]:
            return dense_view(address, (transform.outer, *lengths, transform.inner), dtype)

        counters.launches += 1
        function, norm = _FUNCTIONS[transform.kind]
        before, after = transform.sides()
        axes = range(1, len(transform.lengths) + 1)
        quiet = float_errors("ignore")
        values = quiet.run(function, view(source, *before), transform.lengths, axes, norm)
        quiet.run(np.copyto, view(target, *after), values, "unsafe")
