"""NVIDIA's compute-sanitizer watches a sample of every family of kernel."""

import shutil
import subprocess
import sys

import pytest

import gpulinalg as gl
from gpulinalg._backends import backend
from tests.support import ROOT, sample

FAMILIES = {
    "map": """
        a[1:, 2:] * 3 + a[:-1, :-2], a[:301] + a[:301].T, a.astype('i1')[::-1] + 1
        np.exp(a - a.max(axis=1, keepdims=True)), np.random.default_rng(0).normal(size=1001)
    """,
    "reduce and scan": """
        a.sum(), a.argmax(axis=0), a.var(axis=1), a.reshape(-1, 7).sum(axis=0)
        a.cumsum(), a.cumsum(axis=0)
    """,
    "gather and scatter": """
        a[i], a[a > 0], np.bincount(i), np.add.at(a, i, 1.0), a.__setitem__(i, a[i] * 2)
    """,
    "sort and sparse": """
        np.sort(a), np.argsort(a.astype('f4'), axis=None), gl.scipy.sparse.eye_array(301) @ a[0]
    """,
    "bands and pivots": """
        la = gl.scipy.linalg; la.solve_banded((1, 1), a[:3], a.T), la.solve_banded((9, 30), a[:40], a[0])
        la.qr(a[:, :9], pivoting=True), la.eigvalsh_tridiagonal(a[0], a[1, 1:], 'v', (0, 1))
    """,
    "queue": """
        s = a[:9, :7].copy(); s[1:] += s[:-1] * 2; s[0, 0] = s.sum(); s @ s.T, s.argmax(axis=0), s[i[:5] % 9]
    """,
    "users": """
        gl.ElementwiseKernel('double *x', 'x[i] += i')(a.T), gl.ReductionKernel('f8', '0', 'a + b')(a)
    """,
    **{
        f"{name} {n}": f"s = stack({n}); {call}"
        for n in (3, 9, 33)
        for name, call in {
            "elimination": "s @ s.mT, s[0] @ s, np.linalg.inv(s), np.linalg.cholesky(s)",
            "orthogonal": "np.linalg.qr(s), np.linalg.eigh(s), np.linalg.svd(s)",
        }.items()
    },
}


def run(family, compiling):
    def stack(n):
        x = sample((5, n, n))
        return gl.give_cuda(x @ x.mT) + gl.numpy.eye(n)

    names = {"gl": gl, "np": gl.numpy, "a": gl.give_cuda(sample((403, 301))), "stack": stack}
    names["i"] = gl.give_cuda(abs(sample(999, "i8")))
    # With "background", these sizes then stay on the general kernel.
    assert all([future.result() for future in backend().build_ahead()])
    for line in FAMILIES[family].strip().splitlines():
        *before, last = line.strip().split("; ")
        with gl.options(compile=compiling):
            exec("\n".join(before), names)
            gl.synchronize(eval(last, names))
    return gl.stats().launches


@pytest.mark.only("cuda")
@pytest.mark.skipif(not shutil.which("compute-sanitizer"), reason="it comes with the CUDA toolkit")
@pytest.mark.parametrize(
    ("family", "compiling"),
    [*((x, "wait") for x in FAMILIES), *((x, "background") for x in list(FAMILIES)[:3])],
)
@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
def test_it_finds_nothing(tool, family, compiling):
    code = f"from tests.codegen.test_sanitizer import run; assert run({family!r}, {compiling!r})"
    command = ["compute-sanitizer", "--tool", tool, "--error-exitcode", "9"]
    command += ["--report-api-errors", "no", sys.executable, "-c", code]
    result = subprocess.run(command, cwd=ROOT, text=True, capture_output=True)
    assert result.returncode == 0, result.stdout[:4000] + result.stderr[-2000:]
    assert "0 errors" in result.stdout
