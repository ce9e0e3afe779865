"""``python -m benchmarks.publish FILE ...``: puts what a run printed into the manual.

Each table takes the place of the one with its title. The summary, the rows where a peer wins and the
charts are made from them.
"""

import re
import statistics
import sys
from pathlib import Path
from typing import NamedTuple

from .tables import figure

DOCS = Path(__file__).parent.parent / "docs"
PAGES = ("benchmarks.md", "benchmark-tables.md")
PEERS = ("CuPy", "PyTorch", "jax.jit", "PyCUDA", "NumPy", "SciPy")
#: Losses from this gain up are listed by name only.
CLOSE = 0.95
_TABLE = re.compile(r"(?:^\|.*\n)+", re.MULTILINE)


class Table(NamedTuple):
    heading: list[str]
    rows: list[list[str]]

    @classmethod
    def of(cls, text):
        lines = ([cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines())
        heading, _, *rows = lines
        return cls(heading, rows)

    def __str__(self):
        lines = [self.heading, ["---"] * len(self.heading), *self.rows]
        return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)

    def column(self, name):
        return {row[0]: row[self.heading.index(name)] for row in self.rows}


def tables_in(text):
    return {table.heading[0]: table for table in map(Table.of, _TABLE.findall(text))}


def number(cell):
    return float(cell.removeprefix("over ").split()[0])


def contests(table):
    """Yield each row's name, its fastest peer, and our gain over that."""
    title, *columns = table.heading
    for name, *texts in table.rows:
        cells = dict(zip(columns, texts, strict=True))
        times = {peer: number(cells[peer]) for peer in PEERS if peer in cells}
        if "Peer" in cells:
            times[cells["Peer"]] = number(cells["Its time"])
        if times:
            peer = min(times, key=times.get)
            yield name, peer, times[peer] / number(cells["gpulinalg"])
        elif title.startswith("Stack"):
            for side, cell in cells.items():
                yield f"{name}, n = {side}", "CuPy or PyTorch", number(cell)


def summary(tables):
    rows = []
    for title, table in tables.items():
        if "Gain" in table.heading and "Target" in table.heading:
            gains = list(map(number, table.column("Gain").values()))
            figures = min(gains), statistics.median(gains), statistics.geometric_mean(gains)
            rows.append([title, str(len(gains)), *map(figure, figures)])
    return Table(["Table", "Rows", "Least gain", "Median", "Geometric mean"], rows)


def losses(tables):
    clear, close = [], []
    for title, table in tables.items():
        lost = [x for x in contests(table) if x[2] < 1]
        clear += [[name, title, peer, figure(gain)] for name, peer, gain in lost if gain < CLOSE]
        if names := [name for name, _, gain in lost if gain >= CLOSE]:
            close.append([title, "; ".join(names)])
    return Table(["A peer wins", "Table", "Peer", "Gain"], clear), Table(
        ["By under 5%", "Rows"], close
    )


def published(pages, printed):
    """Return the pages' new texts. The run must have printed all of their tables, and no other."""
    tables = tables_in(printed)
    tables |= {table.heading[0]: table for table in (summary(tables), *losses(tables))}
    if unmatched := tables.keys() ^ tables_in("\n".join(pages)).keys():
        raise ValueError(f"not both measured and in the manual: {'; '.join(sorted(unmatched))}")
    return [_TABLE.sub(lambda old: str(tables[Table.of(old[0]).heading[0]]), x) for x in pages]


def main():
    from . import charts

    printed = "\n".join(Path(name).read_text("utf-8") for name in sys.argv[1:])
    texts = published([(DOCS / name).read_text("utf-8") for name in PAGES], printed)
    for name, text in zip(PAGES, texts, strict=True):
        (DOCS / name).write_text(text, "utf-8")
    charts.draw(tables_in(printed), DOCS)


if __name__ == "__main__":
    main()
