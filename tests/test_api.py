"""Whatever could be imported and called in a release still can be."""

import ast
import functools
from importlib import import_module

import pytest

from tests import api
from tests.support import RELEASES, ROOT

pytestmark = pytest.mark.only("cpu")


def parameters(signature):
    """Return the positional parameters and the rest. Each is a name, if usable, and a default."""
    given = ast.parse(f"def f{signature}: pass").body[0].args
    names = [None] * len(given.posonlyargs) + [x.arg for x in given.args]
    defaults = [None] * (len(names) - len(given.defaults)) + list(map(ast.unparse, given.defaults))
    rest = {
        x.arg: y and ast.unparse(y)
        for x, y in zip(given.kwonlyargs, given.kw_defaults, strict=True)
    }
    rest |= {stars: "" for stars, x in [("*", given.vararg), ("**", given.kwarg)] if x}
    return list(zip(names, defaults, strict=True)), rest


def takes_every_call(new, old):
    """Return whether each call that fits the signature `old` means the same under `new`."""
    (was, was_rest), (now, now_rest) = parameters(old), parameters(new)
    added = {name or at: default for at, (name, default) in enumerate(now[len(was) :])} | now_rest
    return (
        len(now) >= len(was)
        and all(
            before is None or before == after
            for pair in zip(was, now, strict=False)
            for before, after in zip(*pair, strict=True)
        )
        and all(
            name in added and default in (None, added[name]) for name, default in was_rest.items()
        )
        and all(default is not None or name in was_rest for name, default in added.items())
    )


@pytest.mark.parametrize(
    "new", ["(x, /, b=1, *, c=2)", "(a, b=1, c=2)", "(a, /, b=1, d=3, *, c=2, e=4, **more)"]
)
def test_a_signature_may_grow(new):
    assert takes_every_call(new, "(a, /, b=1, *, c=2)")


@pytest.mark.parametrize(
    "new",
    """(x, b=1, *, c=2, **k); (a, b=0, *, c=2, **k); (a, b, *, c=2, **k); (a, *, b=1, c=2, **k)
    (a, /, b=1, *, c=2, **k); (a, b=1, **k); (a, b=1, *, c=3, **k); (a, b=1, *, c=2, d, **k)
    (a, d=0, b=1, *, c=2, **k); (a, b=1, *, c=2)""".replace("\n    ", "; ").split("; "),
)
def test_a_signature_may_not_change(new):
    assert not takes_every_call(new, "(a, b=1, *, c=2, **k)")


@pytest.mark.parametrize("release", RELEASES)
def test_every_name_and_signature_of_a_release_is_kept(release):
    broken = []
    lines = (ROOT / f"tests/stored/{release}-api.txt").read_text().splitlines()
    modules = {line: import_module(line) for line in lines if ":" not in line}
    for line in (line for line in lines if line not in modules):
        place, bracket, old = line.partition("(")
        path, _, dotted = place.partition(":")
        *classes, name = dotted.split(".")
        owner = functools.reduce(getattr, classes, modules[path])
        if not hasattr(owner, name):
            broken.append(f"{place} is gone")
        elif bracket:
            new = api.describe(owner, name)
            if not (new and takes_every_call(new, bracket + old)):
                broken.append(f"{line} is now {new!r}")
    assert broken == []


def test_the_listing_knows_every_public_module():
    files = [path.relative_to(ROOT).with_suffix("") for path in ROOT.glob("gpulinalg/**/*.py")]
    paths = {".".join(file.parts).removesuffix(".__init__") for file in files}
    assert {path for path in paths if "._" not in path} - {"gpulinalg.interop"} == set(api.MODULES)
