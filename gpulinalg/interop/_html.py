"""What notebooks show for arrays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from .._backends.block import usage
from .._core.array.array import Array
from .._core.exchange.printing import corners_of
from .._core.exchange.transfer import download
from .._core.types import HostArray
from .._markup import FAINT, LINE, MONO, heading, note, size_text, tag, text
from .._options import options
from .._settings import settings
from ._heat_map import MARK, heat_map, png_url, ramp_pixels

# The rows and columns shown at each end, and the most fields.
_EDGE, _MOST_FIELDS = 3, 8
# The device memory that showing an array may take.
_WORKING_BYTES = 1 << 24
# Longer records are not fetched.
_LONGEST_RECORD = 1 << 15

# The most characters in a table's label and in its cell.
_LONGEST_LABEL, _LONGEST_CELL = 24, 40
# What stands for rows, columns and both that are left out.
_GAPS = {(True, False): "⋮", (False, True): "⋯", (True, True): "⋱"}
_CELL = "padding:1px 8px;text-align:right;white-space:nowrap;border:0"


_Label: TypeAlias = int | str | None
_Cell: TypeAlias = np.generic | HostArray


def _value(item: _Cell) -> str:
    if item.dtype.kind in "fc" and not item.ndim:
        return f"{item:.4g}" if item.dtype.kind == "c" else f"{item:.6g}"
    with np.printoptions(precision=4, threshold=6, edgeitems=2):
        return " ".join(str(item).split())


def _shown(length: int) -> list[int | None]:
    """Return the indices that `corners_of` fetches, with None for its spare item."""
    if length <= 2 * _EDGE:
        return list(range(length))
    return [*range(_EDGE), None, *range(length - _EDGE, length)]


def _table(
    rows: Sequence[_Label], columns: Sequence[_Label], values: Iterable[Iterable[_Cell]]
) -> str:
    """Lay out values under their labels. A label of None stands for what is left out."""

    def label(name: _Label, gap: str, style: str = "") -> str:
        content = gap if name is None else text(name, _LONGEST_LABEL)
        return tag("th", content, f"{_CELL};font-weight:normal;{FAINT};{style}")

    def cell(value: _Cell, row: _Label, column: _Label) -> str:
        gap = _GAPS.get((row is None, column is None))
        return tag("td", gap or text(_value(value), _LONGEST_CELL), _CELL)

    lines = [label("", "") + "".join(label(x, "", f"border-bottom:{LINE}") for x in columns)]
    for row, items in zip(rows, values, strict=True):
        cells = (cell(item, row, column) for item, column in zip(items, columns, strict=True))
        lines.append(label(row, "") + "".join(cells))
    body = "".join(tag("tr", line, "background:none") for line in lines)
    return tag("table", body, f"border-collapse:collapse;margin:0;color:inherit;{MONO}")


def _corner_table(part: Array) -> str:
    if part.itemsize > _LONGEST_RECORD:
        return note("The records are too long to show.")
    corners = corners_of(part, _EDGE)
    if names := part.dtype.names:
        fields = [*names[:_MOST_FIELDS], *[None] * (len(names) > _MOST_FIELDS)]
        records: list[list[Any]] = [
            [name and record[name] for name in fields] for record in corners
        ]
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
    notes = [] if field is None else [f"field {text(field, _LONGEST_LABEL)}"]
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
        swatch = tag("span", "■", f"color:rgb{MARK}")
        legend.append(f"{swatch} {'' if picture.is_sampled else f'{count:,} '}NaN or infinite")
    image = _image(picture.pixels(), "heat map", f"display:block;border:{LINE}")
    key = tag("div", "".join(tag("div", x) for x in legend), "font-size:90%;margin-top:2px")
    return image + key + (note(", ".join(notes)) if notes else "")


def _values(array: Array) -> str:
    """Show the longest two axes, or for records the longest one, at index 0 of the others."""
    by_length = sorted(range(array.ndim), key=lambda axis: array.shape[axis])
    kept = by_length[-1 if array.dtype.names else -2 :]
    key = tuple(slice(None) if axis in kept else 0 for axis in range(array.ndim))
    part = array[key] if key else array[None]
    table = _corner_table(part)
    if part.ndim < array.ndim:
        table += note(f"showing [{', '.join('0' if item == 0 else ':' for item in key)}]")
    panels = tag("div", table, "overflow-x:auto") + tag("div", _figure(part))
    return tag("div", panels, "display:flex;flex-wrap:wrap;gap:6px 20px;margin-top:6px")


def array_html(array: Array) -> str:
    facts = [array.dtype, size_text(array.nbytes), array.device.name]
    if not array.ndim and not array.dtype.names:
        return heading(tag("span", text(download(array)[()]), MONO), facts[::2])
    title = heading("gpulinalg.Array", [array.shape, *facts])
    if not array.size:
        return tag("div", title + note("No elements."))
    limit = usage.now + _WORKING_BYTES
    if settings.memory_limit is not None:
        limit = min(limit, settings.memory_limit)
    try:
        with options(lazy=True, memory_limit=limit):
            body = _values(array)
    except MemoryError:
        body = note("The values are not shown, as computing them takes more memory.")
    return tag("div", title + body)
