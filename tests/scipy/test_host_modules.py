"""The SciPy that has no device version, with only the imports changed."""

import copy
import importlib
import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest
import scipy

import gpulinalg as gl
from tests.support import counted

pytestmark = pytest.mark.only("cpu", "cuda")

SCRIPTS = """
    interpolate.interp1d(x, np.sin(x), "cubic")(x[1:] - 0.01)
    s = interpolate.CubicSpline(x, x**2); s.derivative()(x), s.c, s.integrate(0, 1)
    p = np.sin(np.arange(20.0)).reshape(10, 2); spatial.KDTree(p).query(p[:3] + 0.1, k=2), spatial.Delaunay(p).simplices
    stats.norm.pdf(x), stats.norm(1, x[3]).cdf(x), stats.linregress(x, x**2).slope, tuple(stats.ttest_ind(x, x**2))
    stop = lambda t, y: y[0] - 0.2; stop.terminal = True; r = integrate.solve_ivp(lambda t, y: -np.asarray(y), (0, 9), x[-2:], events=[stop], dense_output=True); r.y, r.t_events, r.sol(x)
    optimize.minimize(lambda v: ((np.asarray(v) - 1) ** 2).sum(), x[:3], jac=lambda v: 2 * (np.asarray(v) - 1), method="L-BFGS-B").x
    optimize.minimize(lambda v: np.sum(np.square(v)), x[:2], constraints={"type": "eq", "fun": lambda v: np.sum(v) - 1})["x"]
    optimize.curve_fit(lambda t, a, b: a * np.exp(b * t), x, 2 * np.exp(x))[0], integrate.quad(np.sin, 0, x[-1])[0]
    a = sparse.eye(5, k=2).tocsr(); sparse.csgraph.connected_components(a), sparse.csgraph.laplacian(a + a.T) * x[:5]
    linalg.schur(np.outer(x, x[::-1] ** 2) + np.eye(9))[0].trace(), special.jv(2.5, x), special.comb(5, 2, exact=True)
    out = np.zeros(9); ndimage.gaussian_filter1d(x**2, 1, output=out); special.jv(2, x, out=x); out, x
    seen = []; optimize.brentq(lambda t, log: log.append(t) or t - 1, 0, 3, args=(seen,)); len(seen), optimize.root_scalar(np.cos, bracket=[0, 2]).root
    model = type("Model", (list,), {"__call__": len})(); optimize.brentq(lambda t, m: t - 1 - len(m), 0, 3, args=(model,))
    signal.lfilter(*signal.butter(2, 0.3), x), constants.g, spatial.distance.euclidean(x, x * 2)
    turn = spatial.transform.Rotation.from_rotvec(x[:6].reshape(2, 3)); (turn * turn[0]).apply(x[:3]), len(turn), isinstance(turn, spatial.transform.Rotation)
    a = sparse.linalg.LinearOperator((9, 9), lambda v: (x + 1) * np.ravel(v), dtype=float); sparse.linalg.lgmres(a, x)[0]
    sparse.linalg.spsolve(sparse.bsr_matrix(np.eye(2) * 2).tocsc(), x[:2]), stats.norm.rvs(size=3, random_state=np.random.default_rng(1)).shape
"""
MODULES = (
    "constants integrate interpolate linalg ndimage optimize signal sparse spatial special stats"
)


def assert_same(ours, theirs, line):
    if isinstance(theirs, tuple | list):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair, line)
    else:
        assert isinstance(ours, gl.Array) or not isinstance(theirs, np.ndarray), line
        np.testing.assert_allclose(np.asarray(ours), theirs, 1e-6, 1e-9, err_msg=line, strict=True)


@pytest.mark.parametrize(
    "line", [line.strip() for line in SCRIPTS.strip().splitlines()], ids=lambda x: x[:25]
)
def test_scripts_give_scipys_results_on_the_device(line):
    results, (*statements, last) = [], line.split("; ")
    for package, library in ((gl.scipy, gl.numpy), (scipy, np)):
        names = {name: getattr(package, name) for name in MODULES.split() if name in line}
        names |= {"np": library, "x": library.linspace(0, 1, 9)}
        with gl.options(host_fallback="allow"):
            exec("\n".join(statements), names)
            results.append(eval(last, names))
    assert_same(*results, line)


def test_each_call_warns_at_its_line_and_is_counted():
    from gpulinalg.scipy.stats import norm

    with pytest.raises(NotImplementedError, match="pdf has no device version"):
        norm.pdf(0)
    with (
        gl.options(host_fallback="warn"),
        counted() as change,
        pytest.warns(gl.HostFallbackWarning) as seen,
    ):
        norm.pdf(gl.zeros_cuda(2))
    assert change.host_fallbacks == 1 and seen[0].filename == __file__


def test_every_public_name_imports():
    for path in (
        "",
        ".linalg",
        ".special",
        ".fft",
        ".sparse",
        ".sparse.linalg",
        ".spatial.distance",
        ".optimize",
        ".signal.windows",
    ):
        ours, theirs = (importlib.import_module(top + path) for top in ("gpulinalg.scipy", "scipy"))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            names = set(theirs.__all__) - {"datasets", "odr", "test"}
            assert all(hasattr(ours, name) for name in names) and {
                x for x in names if x[0] != "_"
            } <= set(ours.__all__)
    assert gl.scipy.linalg.LinAlgWarning is scipy.linalg.LinAlgWarning
    with pytest.raises(ModuleNotFoundError):
        import gpulinalg.scipy.nothing  # noqa: F401
    assert not hasattr(gl.scipy.linalg, "nothing")


def test_classes_can_be_subclassed_and_objects_copied():
    from gpulinalg.scipy import interpolate, stats

    class Ramp(stats.rv_continuous):
        def _pdf(self, x):
            return 2 * x

    assert issubclass(Ramp, stats.rv_continuous) and Ramp(a=0, b=1).pdf(0.25) == 0.5
    with gl.options(host_fallback="allow"):
        line = interpolate.interp1d([0, 1], gl.give_cuda([0.0, 2]))
        assert copy.deepcopy(line)([0.5]).get() == pickle.loads(pickle.dumps(line))([0.5]) == 1


def test_importing_the_sparse_formats_does_not_import_scipy():
    code = "import sys, gpulinalg.scipy.sparse, gpulinalg.scipy.linalg; assert 'scipy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
