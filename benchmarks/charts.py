"""The manual's charts, drawn from the tables of a run."""

import matplotlib.pyplot as plt

WHOLE = ("Whole program, warm", "First run, empty caches", "First run, built ahead")
COLOURS = {"float32": "C0", "float64": "C1"}
STACKS = {"short": ("10 matrices", ":"), "long": ("long stack", "-")}


def whole_chart(tables):
    figure, axes = plt.subplots(figsize=(7.5, 5.5), layout="constrained")
    for number, title in enumerate(WHOLE):
        gains = tables[title].column("Gain")
        places = [at + 0.28 * (number - 1) for at in range(len(gains))]
        bars = axes.barh(places, list(map(float, gains.values())), 0.28, label=title)
        axes.bar_label(bars, fmt="%.1f", padding=3, fontsize=8)
    axes.set_yticks(range(len(gains)), [name.partition(",")[0] for name in gains])
    axes.axvline(1, color="black", linewidth=0.8, zorder=0)
    axes.set(xlabel="Times as fast as CuPy")
    axes.margins(y=0.01)
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure


def sweep_chart(tables):
    (_, *sides), rows = tables["Stack, at n ="]
    routines = dict.fromkeys(row[0].split(", ")[0] for row in rows)
    figure, grid = plt.subplots(2, 4, figsize=(10, 5), sharex=True, layout="constrained")
    panels = dict(zip(routines, grid.flat, strict=True))
    for name, *cells in rows:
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
        axes.set_ylim(min(axes.get_ylim()[0], 0.8), top)
        axes.minorticks_off()
    figure.supxlabel("Side of a matrix")
    figure.supylabel("Gain over the faster of CuPy and PyTorch")
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    return figure


def draw(tables, folder):
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    plt.rcParams.update({"axes.spines.top": False, "axes.spines.right": False})
    for name, chart in (("gains", whole_chart), ("sweep", sweep_chart)):
        chart(tables).savefig(folder / f"{name}.svg", metadata={"Date": None})
