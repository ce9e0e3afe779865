"""``python -m scripts.run_notebooks [OUTPUT_FOLDER]``: executes the notebooks, side by side.

Each is written with its outputs to the folder, or over itself. One that fails is written only to
a folder, with its traceback, and the exit status is then 1.
"""

import argparse
import asyncio
import os
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

ROOT = Path(__file__).resolve().parent.parent
# A cell that takes longer has hung.
CELL_SECONDS = 120


def text_of(notebook):
    """Return the file's text, without what would differ from one machine to another."""
    notebook.metadata = {"kernelspec": notebook.metadata.kernelspec}
    text = nbformat.writes(notebook)
    for folder, name in ((ROOT, "."), (sys.prefix, "<python>"), (Path.home(), "~")):
        if Path(folder).name:
            text = text.replace(f"{folder}{os.sep}", f"{name}{os.sep}")
    return text + "\n"


async def run(path, folder):
    """Execute one notebook, and return whether every cell ran."""
    notebook = nbformat.read(path, 4)
    client = NotebookClient(
        notebook, timeout=CELL_SECONDS, record_timing=False, coalesce_streams=True
    )
    # The kernel imports this checkout, installed or not, and draws into the notebook.
    search = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
    environment = {**os.environ, "PYTHONPATH": search}
    environment["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    start, failure = time.perf_counter(), None
    try:
        await client.async_execute(env=environment)
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        failure = error
    text = text_of(notebook)
    if folder or not failure:
        ((folder or path.parent) / path.name).write_text(text, "utf-8")
    outcome = f"FAILED\n{failure}" if failure else f"{len(text) / 1000:.0f} kB"
    print(f"{path.name}: {time.perf_counter() - start:.1f} s, {outcome}", flush=True)
    return failure is None


async def run_all(folder, serial):
    paths = sorted(ROOT.glob("notebooks/*.ipynb"))
    if serial:
        outcomes = [await run(path, folder) for path in paths]
        return all(outcomes)
    return all(await asyncio.gather(*(run(path, folder) for path in paths)))


def main():
    parser = argparse.ArgumentParser(description="Execute the notebooks and keep their outputs.")
    parser.add_argument("folder", nargs="?", type=Path, help="by default they are rewritten")
    parser.add_argument("--serial", action="store_true", help="one at a time, for exact timings")
    given = parser.parse_args()
    if given.folder:
        given.folder.mkdir(parents=True, exist_ok=True)
    sys.exit(0 if asyncio.run(run_all(given.folder, given.serial)) else 1)


if __name__ == "__main__":
    main()
