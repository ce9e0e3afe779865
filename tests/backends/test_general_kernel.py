"""The general kernel gives the bits of a program's own kernel, whenever that is compiled."""

import re

import numpy as np
import pytest

import gpulinalg as gl
from gpulinalg._codegen import HEADERS
from gpulinalg._codegen.general import instructions
from gpulinalg._ir import ops
from tests.kernel_choice import compiles_finishing
from tests.lazy import random_programs
from tests.lazy.test_random_programs import PROGRAMS
from tests.support import (
    BACKEND,
    DTYPES,
    assert_values,
    counted,
    hard_values,
    outcome,
    quiet,
    sample,
)

on_a_device = pytest.mark.only("simulator", "cuda")
xp = gl.numpy


def assert_same_bits(work, timings=("never",), seed=0):
    """Return the counters of the last timing."""

    def results(when):
        with counted(lambda: compiles_finishing(when, seed)) as change, quiet():
            arrays = work()
            gl.synchronize(arrays)
            return [array.get() for array in arrays], change

    own, change = results("at once")
    for when in timings:
        others, change = results(when)
        for number, (ours, theirs) in enumerate(zip(others, own, strict=True)):
            assert_values(ours, theirs, note=f"{when}, result {number}")
    return change


@on_a_device
@pytest.mark.parametrize("group", range(8))
def test_random_programs_do_not_depend_on_when_compiles_finish(group, monkeypatch):
    monkeypatch.setattr(random_programs, "whole", lambda x: f"np.sin({x} * 1.1)")
    monkeypatch.setattr(
        random_programs, "DTYPES", list(map(np.dtype, "f8 f8 f4 i8 c16 i2".split()))
    )
    monkeypatch.setattr(random_programs, "LENGTHS", (1, 3, 5, 33, 70, 130))
    for seed in range(group, PROGRAMS // 2, 8):
        lines = random_programs.Writer(seed).write(20)

        def work(lines=lines):
            return list(random_programs.run(lines, xp).values())

        if error := outcome(lambda: assert_same_bits(work, ("never", "at random"), seed) and None):  # noqa: B023
            pytest.fail(f"seed {seed}: {'; '.join(lines)}\n{error!r}")


@on_a_device
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_op_has_an_instruction_with_its_bits(dtype):
    values = np.r_[hard_values(dtype), sample(60, dtype)]
    inputs = [gl.give_cuda(np.roll(values, 7 * n)) for n in range(3)]
    if dtype.kind == "i":
        inputs[1] = gl.give_cuda(abs(values) % 70)  # exponents
    ufuncs = [
        (getattr(xp, ufunc.__name__), ufunc.nin)
        for ufunc in ops.TABLE
        if isinstance(
            loop := outcome(
                ufunc.resolve_dtypes, (*[values.dtype] * ufunc.nin, *[None] * ufunc.nout)
            ),
            tuple,
        )
        and loop[0] == dtype
    ]

    def work():
        results = [function(*inputs[:count]) for function, count in ufuncs]
        return [x for result in results for x in (result if type(result) is tuple else [result])]

    assert len(ufuncs) > 20
    assert assert_same_bits(work).compile_waits == 0


REDUCTIONS = """
a.sum(), a[1:].sum(), a[:, 1:].sum(), a[::2, ::3].sum(), (a * a.T[:1].T).sum()
a.sum(0), a.sum(1), a[:, 1:].sum(0), a[:, 4:].sum(1), a.T.sum(0)
a.real.var(), a.real.std(0), a.real.argmax(0), a.real.argmin(), (1 + a / 99).prod(1)
a - a.mean(1, keepdims=True), np.exp(a) / np.exp(a - a.real.max(1, keepdims=True)).sum(1, keepdims=True)
a[:, :6].reshape(-1, 2, 3).sum(0), a[:, :10].reshape(-1, 2, 5).sum((0, 2)), a[:, :3].T @ a[:, 0]
"""


@on_a_device
@pytest.mark.parametrize("line", REDUCTIONS.strip().splitlines())
@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_reductions_add_in_the_same_order(line, dtype):
    shapes = [(7, 12), (40, 50), (301, 64), (3, 20_001), (3000, 12)]
    shapes += [(4099, 1028), (3, 1 << 21), (1 << 18, 12)] * (BACKEND == "cuda")
    arrays = [gl.give_cuda(sample(x, dtype) * 10 ** sample(x, dtype, 1).real) for x in shapes]
    code = compile(line, "<line>", "eval")
    change = assert_same_bits(lambda: [x for a in arrays for x in eval(code, {"np": xp, "a": a})])
    assert change.compile_waits == 0


KINDS = """
np.where(a > 0, a, b[::-1]), a.astype('f4') * 2, (a * 99).astype('i2'), a + a.T
np.pad(a, 2), np.pad(a, 70, 'reflect'), np.pad(a, 3, 'wrap'), np.pad(a, 1, 'edge'), np.roll(a, 5, 1)
np.concatenate([a * 2, b[3:]]), np.stack([a, b + 1j], -1) * 2, np.diff(a), np.tile(b, 2)
a[i], a[:, i], a[i, i], np.searchsorted(np.arange(9.0), a), np.arange(3000) % 7
a[:3, :3] @ b[:3], a[:6, :6] @ b[:6, :6], a[0] @ b[1], np.cross(a[:, :3], b[:, :3])
np.random.default_rng(0).random(99), np.random.default_rng(0).normal(size=9), np.random.default_rng(0).integers(9, size=9)
"""


@on_a_device
@pytest.mark.parametrize("line", KINDS.strip().splitlines())
@pytest.mark.parametrize("side", [9, 70])
def test_what_fuses_needs_no_compiler(line, side):
    names = {name: gl.give_cuda(sample((side, side), seed=n)) for n, name in enumerate("ab")}
    names |= {"np": xp, "i": gl.give_cuda([4, 0, 4, 8])}
    assert assert_same_bits(lambda: eval(line, names)).compile_waits == 0


@on_a_device
@pytest.mark.parametrize("dtype", ["i1", "i2", "u2", "u4", "f2"])
def test_narrow_dtypes_are_gathered_and_reduced_with_no_compiler(dtype):
    a, i = gl.give_cuda(sample((70, 50), dtype)), gl.give_cuda([4, 0, 4, 8])

    def work():
        chosen = xp.where(a > 1, a, a[::-1])
        return a[i], chosen, a.max(0), a.argmin(), a.sum(1, dtype), xp.searchsorted(a[0, :1], a)

    assert assert_same_bits(work).compile_waits == 0


@on_a_device
def test_writes_and_scatters_need_no_compiler():
    def work():
        x, v, counts = (gl.give_cuda(sample(3000, dtype)) for dtype in ("f8", "f4", "i8"))
        v += x / 3
        x[::2] -= v[1::2]
        x[x > 1] *= -0.7
        x[[5, 9, 5]] = v[:3]
        np.add.at(counts, abs(counts), 2)
        return x, v, counts

    assert assert_same_bits(work).compile_waits == 0


@on_a_device
@pytest.mark.parametrize("count", [10, 60, 80])
def test_an_expression_with_many_live_values_keeps_its_bits(count):
    x = gl.give_cuda(sample(50))

    def work():
        parts = [x + n for n in range(count)]
        while len(parts) > 1:
            parts = [a * b for a, b in zip(parts, parts[::-1], strict=True)][
                : (len(parts) + 1) // 2
            ]
        return parts

    assert_same_bits(work)


@pytest.mark.only("cpu")
def test_python_and_the_header_agree():
    text = (HEADERS / "general.cuh").read_text()
    for name, value in re.findall(r"constexpr u32 k(\w+) = (\d+);", text):
        assert getattr(instructions, re.sub(r"(?<=.)([A-Z])", r"_\1", name).upper()) == int(value)
    opcodes = re.findall(r"k(\w+)", re.search(r"enum Opcode {(.*?)}", text, re.S)[1])
    assert [x.lower() for x in opcodes] == [x.replace("_", "") for x in instructions.BUILT_IN]


@pytest.mark.only("cpu")
@pytest.mark.parametrize(("level", "architecture"), [(0, "sm_75"), (3, "sm_90")])
def test_nvrtc_compiles_it(level, architecture):
    from gpulinalg._backends.cuda.compiler import compile_unit

    unit = instructions.general_unit(level)
    assert compile_unit(unit, architecture).cubin.startswith(b"\x7fELF")


def test_a_loop_that_a_later_numpy_adds_fails_alone(monkeypatch):
    (op,) = ops.TABLE[np.sign]
    monkeypatch.delitem(op.templates, "u")
    loops = {key[1].kind for key in instructions._loops() if key[0] is op}
    assert loops == set("ifc")
    with pytest.raises(TypeError, match="sign has no device version for uint16"):
        gl.sign_cuda(gl.ones_cuda((3, 1, 7), "u2"), order="F")
