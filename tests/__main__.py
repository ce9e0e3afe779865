"""``python -m tests``: runs the suite on the CPU backend, the simulator and, if there is one, the GPU."""

import shutil
import subprocess
import sys

from pytest import ExitCode

runs = [f"--backend {backend} -n auto" for backend in ("cpu", "simulator")]
if shutil.which("nvidia-smi"):
    runs += ["--backend cuda -n auto", "--backend cuda -m alone"]
failed = []
for run in runs:
    print(f"pytest {run}", flush=True)
    status = subprocess.call([sys.executable, "-m", "pytest", "-q", *run.split(), *sys.argv[1:]])
    if status and not (status == ExitCode.NO_TESTS_COLLECTED and "alone" in run):
        failed.append(run)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
