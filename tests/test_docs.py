"""The manual's Python blocks that need a GPU. The rest are doctests, and run on every backend."""

import re

import pytest

from tests.support import ROOT

PROGRAMS = [
    pytest.param(block, id=page.stem)
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for block in re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    if not block.startswith(">>>")
]


@pytest.mark.only("simulator", "cuda")
@pytest.mark.parametrize("program", PROGRAMS)
def test_a_block_that_is_no_doctest_passes_its_own_checks(program):
    assert "assert" in program
    exec(program, {})
