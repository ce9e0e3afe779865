"""``python -m benchmarks.chart``: draws the manual's charts from the tables of docs/benchmarks.md."""

import re
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parent.parent / "docs"
TABLES = ("Single operation", "Expression", "Linear algebra")
GAIN = "Gain over the faster of CuPy and PyTorch, H100"
COLOURS = {"float32": "C0", "float64": "C1"}
STACKS = {"short": ("10 matrices", ":"), "long": ("long stack", "-")}


def table(page, title):
    """Return the heading and the rows."""
    lines = re.search(rf"^\| {title} \|.*\n(?:\|.*\n)+", page, re.MULTILINE)[0].splitlines()
    heading, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return heading, rows


def gains(page, title):
    """Return the gain of each row that has a target."""
    heading, rows = table(page, title)
    return {row[0]: float(row[heading.index("Gain")]) for row in rows if row[-1]}


def gains_chart(page):
    figure, axes = plt.subplots(figsize=(7.5, 7), layout="constrained")
    for title in TABLES:
        found = gains(page, title)
        bars = axes.barh(list(found), [x - 0.5 for x in found.values()], left=0.5, label=title)
        axes.bar_label(
            bars, [f"{x:.2g}" if x < 10 else f"{x:.0f}" for x in found.values()], padding=3
        )
    axes.axvline(1, color="black", linewidth=0.8, zorder=0)
    axes.set(xscale="log", xlim=(0.5, 9000), xlabel=GAIN)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(y=0.01)
    axes.invert_yaxis()
    axes.legend(frameon=False)
    return figure


def sweep_chart(page):
    heading, rows = table(page, "Stack, at n =")
    sides = heading[1:-1]
    routines = dict.fromkeys(row[0].split(", ")[0] for row in rows)
    figure, grid = plt.subplots(2, 4, figsize=(10, 5), sharex=True, layout="constrained")
    panels = dict(zip(routines, grid.flat, strict=True))
    for name, *cells, _ in rows:
        routine, dtype, stack = name.split(", ")
        label, line = STACKS[stack]
        found = [float(cell.split()[0]) for cell in cells]
        panels[routine].plot(sides, found, line, color=COLOURS[dtype], label=f"{dtype}, {label}")
    for routine, axes in panels.items():
        axes.axhline(1, color="black", linewidth=0.8, zorder=0)
        axes.set(title=routine, yscale="log")
        top = max(axes.get_ylim()[1], 12)
        ticks = (1, 2, 5, 10, 20) if top < 50 else (1, 10, 100, 1000)
        axes.set_yticks(ticks, map(str, ticks))
        axes.set_ylim(0.8, top)
        axes.minorticks_off()
    figure.supxlabel("Side of a matrix")
    figure.supylabel(GAIN)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    return figure


def main():
    page = (DOCS / "benchmarks.md").read_text("utf-8")
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    for name, chart in (("gains", gains_chart), ("sweep", sweep_chart)):
        chart(page).savefig(DOCS / f"{name}.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
