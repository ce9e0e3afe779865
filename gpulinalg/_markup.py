"""Pieces of HTML for notebooks.

Styles are inline, as notebook viewers drop style sheets. Text takes the page's colour, and lines
are a translucent grey, so that any theme will do.
"""

from __future__ import annotations

from collections.abc import Iterable

# Longer texts are cut.
_LONGEST_TEXT = 120
LINE = "1px solid rgba(128,128,128,.4)"
FAINT = "opacity:.72"
MONO = "font-family:var(--jp-code-font-family,monospace)"


def text(value: object, longest: int | None = _LONGEST_TEXT) -> str:
    """Escape anything that a user may have written. MathJax would read between dollar signs."""
    import html  # its table of entities is slow to load

    shown = str(value)
    if longest and len(shown) > longest:
        shown = shown[:longest] + "…"
    return html.escape(shown).replace("$", "<span>$</span>")


def tag(name: str, content: str, style: str = "") -> str:
    return f'<{name} style="{style}">{content}</{name}>' if style else f"<{name}>{content}</{name}>"


def heading(title: str, facts: Iterable[object]) -> str:
    return tag("div", f"<b>{title}</b>&ensp;{tag('span', ' · '.join(map(text, facts)), FAINT)}")


def note(content: str) -> str:
    return tag("div", content, f"font-size:90%;margin-top:2px;{FAINT}")


def size_text(nbytes: float) -> str:
    units = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"]
    while nbytes >= 1024 and len(units) > 1:
        nbytes, units = nbytes / 1024, units[1:]
    return f"{nbytes:.4g} {units[0]}"
