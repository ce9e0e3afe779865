"""``python -m tests``: runs the suite on the CPU backend, the simulator and, if there is one, the GPU."""

import os
import shutil
import subprocess
import sys

from pytest import ExitCode

from tests.compiled import BUILT

# The simulator builds each kernel with g++, so with own kernels it runs the engine's tests only.
runs = [
    "--backend cpu -n auto",
    "--backend simulator -n auto",
    "--backend simulator -n auto --own-kernels tests/core/calls tests/core/indexing tests/numpy/reductions",
]
if shutil.which("nvidia-smi"):
    runs += [f"--backend cuda {how}" for how in ("-n auto", "-n auto --own-kernels", "-m alone")]
uncompiled = [
    f"--backend {backend} -n auto tests/lazy tests/backends/test_stream.py"
    for backend in ("cpu", "simulator")
]
failed = []
for run in runs + uncompiled * bool(BUILT):
    if run in uncompiled:
        os.environ["GPULINALG_TEST_UNCOMPILED"] = "1"
    print(f"pytest {run}{' (uncompiled)' * (run in uncompiled)}", flush=True)
    status = subprocess.call([sys.executable, "-m", "pytest", "-q", *run.split(), *sys.argv[1:]])
    if status and not (status == ExitCode.NO_TESTS_COLLECTED and "alone" in run):
        failed.append(run)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
