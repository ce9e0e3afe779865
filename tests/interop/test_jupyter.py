"""Arrays in notebooks: their HTML, the timing magic, help and completion, and Matplotlib."""

import base64
import inspect
import io
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg.interop._heat_map import MARK, heat_map
from tests.support import DTYPES, ROOT, counted, hard_values, memory_within, run_python, sample

once = pytest.mark.only("cpu")
xp = gl.numpy


def parsed(item):
    """Return the HTML as a tree, which also shows that its tags are balanced."""
    text = re.sub(r"(<img [^>]*)>", r"\1/>", item._repr_html_())
    return ElementTree.fromstring(re.sub(r"&(ensp|times);", " ", text))


def text_of(item):
    return " ".join(" ".join(parsed(item).itertext()).split())


def cells_of(item):
    return [[cell.text for cell in row.iter("td")] for row in parsed(item).iter("tr")][1:]


def test_an_array_shows_its_facts_and_corners():
    x = xp.arange(101 * 150, dtype="i4").reshape(101, 150)[::-1]
    text, cells = text_of(x), cells_of(x)
    for fact in ("(101, 150)", "int32", "59.18 KiB", gl.device_cuda().name, "blocks of 3 4"):
        assert fact in text
    assert cells[0] == ["15000", "15001", "15002", "⋯", "15147", "15148", "15149"]
    assert cells[-1][-1] == "149" and not x._contents.shared


def test_a_heat_map_has_the_mean_of_every_block():
    host = sample((250, 301), "f4")
    host[7, 9], host[-1, -1], host[:6, :7] = np.inf, np.nan, np.nan
    picture = heat_map(gl.give_cuda(host))
    padded = np.pad(host, ((0, 2), (0, 0)), constant_values=np.nan)
    means = np.ma.masked_invalid(padded).reshape(42, 6, 43, 7).mean((1, 3), float)
    np.testing.assert_allclose(picture.means, means.filled(np.nan), atol=1e-12)
    assert picture.not_finite.sum() == 44 and picture.not_finite[-1, -1] == 1


def test_a_huge_pending_array_is_shown_from_a_sample():
    x = xp.linspace(0, 1, 1 << 17)
    gl.synchronize(x)
    huge = xp.sin(x[:, None] - x)
    with memory_within(4 << 20), counted() as change:
        assert "from a sample" in text_of(huge)
    assert change.bytes_to_host < 100_000 and gl.explain(huge).kernels


def exported(x):
    x._export()
    return x


@once
@pytest.mark.parametrize(
    "make",
    [
        lambda x: x,
        lambda x: x.ravel(),
        lambda x: x.reshape(4, 300, 1200).T,
        lambda x: x * 2 + 1,
        lambda x: xp.exp(x) / xp.exp(x).sum(axis=1, keepdims=True),
        lambda x: exported(x),
        lambda x: x.view([("a", "f4"), ("b", "i4")]),
        lambda x: xp.broadcast_to(x[0, 0], (10**9, 10**9)),
        lambda x: xp.broadcast_to(x[0, 0], (2,) * 50),
    ],
)
@pytest.mark.parametrize("lazy", [True, False])
def test_showing_an_array_stores_nothing_and_fetches_little(make, lazy):
    x = xp.ones((1200, 1200))
    gl.synchronize(x)
    array = make(x)
    with gl.options(lazy=lazy), memory_within(4 << 20), counted() as change:
        pages = [array._repr_html_() for _ in range(2)]
    assert pages[0] == pages[1] and "heat map" in pages[0] and len(pages[0]) < 15_000
    assert change.bytes_to_host < 200_000 and change.bytes_in_use < 20_000


@once
def test_printing_again_does_not_store_a_pending_array():
    x = xp.ones(10_000)
    gl.synchronize(x)
    y = x + 1
    assert repr(y) == repr(y) == repr(y) and gl.explain(y).kernels


@once
def test_what_cannot_be_computed_in_little_memory_is_left_out():
    x = xp.ones(100_000)
    text = text_of((x[:, None] * x).ravel()[1:])
    assert "(9999999999,)" in text and "not shown" in text


@once
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_extreme_values_are_shown(dtype):
    host = np.resize(hard_values(dtype), (60, 70))
    count = np.sum(~np.isfinite(host))
    assert (f"{count:,} NaN or infinite" in text_of(gl.give_cuda(host))) == (count > 0)


@once
def test_odd_shapes_are_shown():
    assert text_of(xp.arange(4).sum()).startswith("6 int64")
    assert "No elements" in text_of(xp.ones((3, 0)))
    assert cells_of(gl.give_cuda([True, False])) == [["True", "False"]]
    assert cells_of(gl.give_cuda([[1.5j]])) == [["0+1.5j"]]
    assert "showing [:, :, 0]" in text_of(xp.ones((9, 8, 3)))
    assert "all 0.1" in text_of(xp.full((101, 103), 0.1))
    assert "all 1e+308" in text_of(xp.full(1000, 1e308))
    assert "4 NaN" in text_of(xp.full(4, np.nan))


@once
def test_records_are_shown_by_field_and_escaped():
    name = '<b a="$x$">&'
    records = gl.give_cuda([(1, 2.5, (3, 4))] * 2, [(name, "i8"), ("v", "f8"), ("p", "f4", 2)])
    assert cells_of(records) == [["1", "2.5", "[3. 4.]"]] * 2 == cells_of(records[0]) * 2
    assert "<b a" not in records._repr_html_() and "$x$" not in records._repr_html_()
    assert name in "".join(parsed(records).find(".//tr").itertext())
    assert cells_of(xp.zeros(1, "u1,f8")) == [["0", "0"]]
    assert "field q" in text_of(xp.zeros(9, [("p", "u1", 3), ("q", "f8")]))
    with counted() as change:
        assert "too long" in text_of(xp.zeros(3, [("p", "f8", 100_000)]))
    assert change.bytes_to_host == 0


@once
def test_the_picture_is_a_png_from_dark_to_light():
    from matplotlib.image import imread

    url = parsed(gl.give_cuda([0, 1, np.nan])).find(".//img").get("src")
    image = imread(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    low, high, mark = np.rint(255 * image[0, :: image.shape[1] // 3, :3])
    assert low.sum() < high.sum() and tuple(mark) == MARK


@once
def test_the_device_and_explanations_are_shown():
    assert gl.device_cuda().name in text_of(gl.device_cuda())
    twice = gl.ufunc("x", "x < 0 ? 0 : 2 * x", twin=lambda x: 2 * x, name="<twice>")
    explanation = gl.explain(twice(gl.give_cuda([1.0])))
    assert "<twice>" in text_of(explanation)
    assert parsed(explanation).find(".//details/pre").text == explanation.source
    assert "already computed" in text_of(gl.explain(gl.give_cuda([1.0])))


@once
def test_importing_loads_nothing_for_notebooks():
    code = "import sys, gpulinalg; print({'IPython', 'gpulinalg.interop._html'} & set(sys.modules))"
    assert run_python(code).stdout == "set()\n"


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    from IPython.core.interactiveshell import InteractiveShell
    from traitlets.config import Config

    shell = InteractiveShell(
        config=Config(HistoryManager={"enabled": False}, Completer={"use_jedi": False}),
        ipython_dir=str(tmp_path_factory.mktemp("ipython")),
        user_ns={"gl": gl, "x": gl.give_cuda([1.0, 2.0])},
    )
    shell.run_line_magic("load_ext", "gpulinalg")
    yield shell
    shell.restore_sys_module_state()


@once
@pytest.mark.parametrize(
    ("line", "cell", "launches"),
    [
        ("x * 2 + 1", None, 1),
        ("x = x * 2", None, 1),
        ("{n: x * n for n in (2, 3)}", None, 1),
        ("", "y = x * 2\nz = x * 3", 1),
        ("", "y = x * 2\ny + 1", 1),
        ("k = 2", "y = [x * k for _ in range(3)]\nlen(y)", 1),
    ],
)
def test_the_magic_computes_the_result_of_every_run(shell, line, cell, launches):
    with counted() as change:
        timing = shell.find_line_magic("gpu_timeit")(f"-r 3 {line}", cell)
    assert len(timing.times) == 3 and change.launches == (2 + 3) * launches
    assert shell.user_ns["x"].tolist() == [1, 2] and not {"y", "k"} & set(shell.user_ns)


@once
def test_the_magic_sees_local_names_and_refuses_nothing_to_time(shell):
    from IPython.core.error import UsageError

    shell.run_cell("def f(a):\n    t = %gpu_timeit -r2 -a\n    return t\nt = f(x)").raise_error()
    assert len(shell.user_ns["t"].times) == 2
    for line in ("", "-r 0 x"):
        with pytest.raises(UsageError):
            shell.run_line_magic("gpu_timeit", line)


@once
def test_generated_functions_have_help_and_completion(shell):
    assert str(inspect.signature(gl.add_cuda)).startswith("(x1, x2, /, out=None, *, where=True")
    assert "sin_cuda(" in shell.object_inspect("gl.sin_cuda")["definition"]
    assert "a @ x" in shell.object_inspect("gl.solve_cuda")["docstring"]
    assert shell.Completer.attr_matches("gl.solve_")[0].endswith(".solve_cuda")
    assert "load_ipython_extension" not in gl.__all__


PLOTS = """
ax.plot(x, z); ax.set_xlim(x.min(), x.max() / 2); ax.axhline(z.mean())
ax.scatter(x, x * x, s=10 * x, c=x, vmin=x[1], vmax=x.max())
ax.imshow(z, vmax=z.max(), extent=(x[0], x[-1], 0, 1))
ax.hist(z.ravel(), bins=x); ax.hist(z[:, :2])
ax.contourf(u, v, z); ax.quiver(u, v, z, -z)
ax.pcolormesh(u, v, z)
ax.bar(x, x * x, width=0.1)
space.plot_surface(u, v, z, cmap="viridis")
space.plot_surface(u, v, z, rstride=3)
ax.bar(["a", "b"], x[1:3], yerr=x[1:3])
space.plot_wireframe(u, v, z); space.scatter(x, x, x)
"""


@once
@pytest.mark.parametrize("code", PLOTS.strip().splitlines())
def test_matplotlib_draws_what_it_draws_for_numpy(code):
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    def drawn(library):
        canvas = FigureCanvasAgg(Figure(dpi=30))
        ax = canvas.figure.add_subplot(projection="3d" if "space" in code else None)
        ax.set_axis_off()
        x = library.linspace(0, 1, 9)
        u, v = library.meshgrid(x, x)
        exec(code, {"ax": ax, "space": ax, "x": x, "u": u, "v": v, "z": u * v})
        canvas.draw()
        return np.array(canvas.buffer_rgba())

    np.testing.assert_array_equal(drawn(xp), drawn(np))


@once
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "parameter"), [("gl.sum_cuda", "keepdims"), ("gpulinalg.numpy.linalg.solve", "b")]
)
def test_jedi_shows_signatures_and_docstrings(name, parameter, tmp_path, monkeypatch):
    import jedi

    monkeypatch.setattr(jedi.settings, "cache_directory", str(tmp_path))
    names = {"gl": gl, "gpulinalg": gl}
    summary = eval(name, names).__doc__.splitlines()[0]

    def in_an_editor(code):
        code = f"import gpulinalg.numpy.linalg, gpulinalg as gl\n{code}"
        return jedi.Script(
            code, project=jedi.Project(ROOT), environment=jedi.InterpreterEnvironment()
        )

    for ask in (in_an_editor, lambda code: jedi.Interpreter(code, [names])):
        (signature,) = ask(f"{name}(").get_signatures()
        assert parameter in [item.name for item in signature.params]
        assert summary in ask(name).infer()[0].docstring()
