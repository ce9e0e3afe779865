"""``python -m tests``: runs the suite on the CPU backend, the simulator and, if there is one, the GPU."""

import os
import shutil
import subprocess
import sys

from pytest import ExitCode

from tests.compiled import BUILT

runs = [f"--backend {backend} -n auto" for backend in ("cpu", "simulator")]
if shutil.which("nvidia-smi"):
    runs += ["--backend cuda -n auto", "--backend cuda -m alone"]
uncompiled = [f"--backend {backend} -n auto tests/lazy" for backend in ("cpu", "simulator")]
failed = []
for run in runs + uncompiled * bool(BUILT):
    if run in uncompiled:
        os.environ["GPULINALG_TEST_UNCOMPILED"] = "1"
    print(f"pytest {run}{' (uncompiled)' * (run in uncompiled)}", flush=True)
    status = subprocess.call([sys.executable, "-m", "pytest", "-q", *run.split(), *sys.argv[1:]])
    if status and not (status == ExitCode.NO_TESTS_COLLECTED and "alone" in run):
        failed.append(run)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
