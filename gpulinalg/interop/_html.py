"""What notebooks show for arrays, the device and explanations.

Styles are inline, as notebook viewers drop style sheets. Text takes the page's colour, and lines
are a translucent grey, so that any theme will do.
"""

from __future__ import annotations

import html
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core.printing import corners_of
from .._core.transfer import HostArray, download
from .._counters import counters
from .._options import options, settings
from ._heat_map import MARK, heat_map, png_url, ramp_pixels

if TYPE_CHECKING:
    from .._backends.base import Device
    from .._core.array import Array
    from .._lazy.explain import Explanation

# The rows and columns shown at each end, and the most fields.
_EDGE, _MOST_FIELDS = 3, 8
# The device memory that showing an array may take.
_WORKING_BYTES = 1 << 24
# Longer records are not fetched, and longer texts are cut.
_LONGEST_RECORD, _LONGEST_TEXT = 1 << 15, 120

# The most characters in a table's label and in its cell.
_LONGEST_LABEL, _LONGEST_CELL = 24, 40
# What stands for rows, columns and both that are left out.
_GAPS = {(True, False): "⋮", (False, True): "⋯", (True, True): "⋱"}
_LINE = "1px solid rgba(128,128,128,.4)"
_FAINT = "opacity:.72"
_MONO = "font-family:var(--jp-code-font-family,monospace)"
_CELL = "padding:1px 8px;text-align:right;white-space:nowrap;border:0"


def _text(value: object, longest: int | None = _LONGEST_TEXT) -> str:
    """Escape anything that a user may have written. MathJax would read between dollar signs."""
    text = str(value)
    if longest and len(text) > longest:
        text = text[:longest] + "…"
    return html.escape(text).replace("$", "<span>$</span>")


def _tag(name: str, content: str, style: str = "") -> str:
    return f'<{name} style="{style}">{content}</{name}>' if style else f"<{name}>{content}</{name}>"


def _heading(title: str, facts: Iterable[object]) -> str:
    return _tag("div", f"<b>{title}</b>&ensp;{_tag('span', ' · '.join(map(_text, facts)), _FAINT)}")


def _note(content: str) -> str:
    return _tag("div", content, f"font-size:90%;margin-top:2px;{_FAINT}")


def _size(nbytes: float) -> str:
    units = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]
    while nbytes >= 1024 and len(units) > 1:
        nbytes, units = nbytes / 1024, units[1:]
    return f"{nbytes:.4g} {units[0]}"


def _value(item: Any) -> str:
    if item.dtype.kind in "fc" and not item.ndim:
        return f"{item:.4g}" if item.dtype.kind == "c" else f"{item:.6g}"
    with np.printoptions(precision=4, threshold=6, edgeitems=2):
        return " ".join(str(item).split())


def _shown(length: int) -> list[int | None]:
    """Return the indices that `corners_of` fetches, with None for its spare item."""
    if length <= 2 * _EDGE:
        return list(range(length))
    return [*range(_EDGE), None, *range(length - _EDGE, length)]


def _table(rows: Sequence[Any], columns: Sequence[Any], values: Any) -> str:
    """Lay out values under their labels. A label of None stands for what is left out."""

    def label(name: Any, gap: str, style: str = "") -> str:
        content = gap if name is None else _text(name, _LONGEST_LABEL)
        return _tag("th", content, f"{_CELL};font-weight:normal;{_FAINT};{style}")

    def cell(value: Any, row: Any, column: Any) -> str:
        gap = _GAPS.get((row is None, column is None))
        return _tag("td", gap or _text(_value(value), _LONGEST_CELL), _CELL)

    lines = [label("", "") + "".join(label(x, "", f"border-bottom:{_LINE}") for x in columns)]
    for row, items in zip(rows, values, strict=True):
        cells = (cell(item, row, column) for item, column in zip(items, columns, strict=True))
        lines.append(label(row, "") + "".join(cells))
    body = "".join(_tag("tr", line, "background:none") for line in lines)
    return _tag("table", body, f"border-collapse:collapse;margin:0;color:inherit;{_MONO}")


def _corner_table(part: Array) -> str:
    if part.itemsize > _LONGEST_RECORD:
        return _note("The records are too long to show.")
    corners = corners_of(part, _EDGE)
    if names := part.dtype.names:
        fields = [*names[:_MOST_FIELDS], *[None] * (len(names) > _MOST_FIELDS)]
        records = [[name and record[name] for name in fields] for record in corners]
        return _table(_shown(len(part)), fields, records)
    rows = _shown(len(part)) if part.ndim == 2 else [""]
    return _table(rows, _shown(part.shape[-1]), np.atleast_2d(corners))


def _image(pixels: HostArray, description: str, style: str) -> str:
    height, width = pixels.shape
    return (
        f'<img src="{png_url(pixels)}" alt="{description}" width="{width}" height="{height}" '
        f'style="margin:0;image-rendering:pixelated;{style}">'
    )


def _drawable_field(records: Array) -> str | None:
    for name in records.dtype.names or ():
        try:
            if records.dtype[name].kind in "biufc" and records[name].size:
                return name
        except (TypeError, ValueError):
            continue  # kernels cannot read it: it is packed out of alignment, or a long double
    return None


def _figure(part: Array) -> str:
    field = _drawable_field(part)
    if part.size < 2 or (part.dtype.names and field is None):
        return ""
    picture = heat_map(part if part.ndim == 2 else part[None], field)
    notes = [] if field is None else [f"field {_text(field, _LONGEST_LABEL)}"]
    if (part.dtype if field is None else part.dtype[field]).kind == "c":
        notes.append("magnitudes")
    if picture.is_sampled:
        notes.append("from a sample")
    elif picture.block != (1, 1):
        sides = picture.block[-part.ndim :]
        notes.append(f"means over blocks of {' &times; '.join(f'{n:,}' for n in sides)}")
    legend = []
    if picture.limits:
        low, high = (f"{limit:.4g}" for limit in picture.limits)
        if low == high:
            low, high = (f"{limit:.12g}" for limit in picture.limits)
        ramp = _image(ramp_pixels(8), "to", "display:inline")
        legend.append(f"all {low}" if low == high else f"{low} {ramp} {high}")
    if count := picture.not_finite.sum():
        swatch = _tag("span", "■", f"color:rgb{MARK}")
        legend.append(f"{swatch} {'' if picture.is_sampled else f'{count:,} '}NaN or infinite")
    image = _image(picture.pixels(), "heat map", f"display:block;border:{_LINE}")
    key = _tag("div", "".join(_tag("div", x) for x in legend), "font-size:90%;margin-top:2px")
    return image + key + (_note(", ".join(notes)) if notes else "")


def _values(array: Array) -> str:
    """Show the longest two axes, or for records the longest one, at index 0 of the others."""
    by_length = sorted(range(array.ndim), key=lambda axis: array.shape[axis])
    kept = by_length[-1 if array.dtype.names else -2 :]
    key = tuple(slice(None) if axis in kept else 0 for axis in range(array.ndim))
    part = array[key] if key else array[None]
    table = _corner_table(part)
    if part.ndim < array.ndim:
        table += _note(f"showing [{', '.join('0' if item == 0 else ':' for item in key)}]")
    panels = _tag("div", table, "overflow-x:auto") + _tag("div", _figure(part))
    return _tag("div", panels, "display:flex;flex-wrap:wrap;gap:6px 20px;margin-top:6px")


def array_html(array: Array) -> str:
    facts = [array.dtype, _size(array.nbytes), array.device.name]
    if not array.ndim and not array.dtype.names:
        return _heading(_tag("span", _text(download(array)[()]), _MONO), facts[::2])
    heading = _heading("gpulinalg.Array", [array.shape, *facts])
    if not array.size:
        return _tag("div", heading + _note("No elements."))
    limit = counters.bytes_in_use + _WORKING_BYTES
    if settings.memory_limit is not None:
        limit = min(limit, settings.memory_limit)
    try:
        with options(lazy=True, memory_limit=limit):
            body = _values(array)
    except MemoryError:
        body = _note("The values are not shown, as computing them takes more memory.")
    return _tag("div", heading + body)


def device_html(device: Device) -> str:
    facts = [f"{device.backend} backend", _size(device.memory)]
    if device.compute_capability:
        facts.append("compute capability {}.{}".format(*device.compute_capability))
    return _heading(_text(device.name), facts)


def explanation_html(explanation: Explanation) -> str:
    parts = []
    for number, kernel in enumerate(explanation.kernels, 1):
        ops = _tag("span", _text(f"{', '.join(kernel.ops)} → {kernel.shape}", None), _MONO)
        reasons = [f"An input was stored earlier because {why}." for why in kernel.earlier]
        reasons.append(f"Stored because {kernel.reason}.")
        source = _tag("pre", html.escape(kernel.source), "max-height:24em;overflow:auto;margin:0")
        fold = _tag("summary", "CUDA source", f"cursor:pointer;font-size:90%;{_FAINT}") + source
        content = f"<b>Kernel {number}</b>&ensp;{ops}"
        content += _note(_text(" ".join(reasons), None)) + _tag("details", fold)
        parts.append(_tag("div", content, f"border-left:{_LINE};padding-left:8px;margin:4px 0"))
    return _tag("div", "".join(parts) or "No kernels: the array is already computed.")
