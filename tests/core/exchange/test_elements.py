"""Reading an array's elements one by one, as a Python loop does."""

import numpy as np

import gpulinalg as gl
from tests.support import counted, sample


def test_a_loop_over_an_unchanged_array_soon_needs_no_launch():
    host = sample(20_000)
    x = gl.give_cuda(host)
    with counted() as change:
        found = [float(x[i]) for i in range(0, len(x), 100)]
    assert found == host[::100].tolist()
    assert change.launches < 10 and change.bytes_to_host < 1.01 * host.nbytes


def test_a_few_elements_of_a_large_array_copy_only_themselves():
    x = gl.give_cuda(np.arange(1e6))
    with counted() as change:
        assert [float(x[i]) for i in range(20)] == list(range(20))
    assert change.bytes_to_host == 20 * 8


def test_each_kind_of_write_shows_in_the_next_read():
    def history(xp):
        x, seen = xp.arange(300.0), []
        view, kept = x[::-2], x[298]
        for write in (
            lambda: x.__setitem__(299, -1),
            lambda: x.__imul__(2),
            lambda: view.__setitem__(slice(3), 7),
            lambda: x.__setitem__(xp.array([299, 297]), xp.array([5.0, 6])),
            lambda: x.sort(),
            lambda: xp.add.at(x, [299], 1),
            lambda: xp.cumsum(xp.ones(300), out=x),
        ):
            write()
            seen += [float(view[i]) for i in range(6)] + [float(kept), int(x.view("i8")[299])]
        return seen

    assert history(gl.numpy) == history(np)


def test_following_links_through_a_table_waits_only_at_first():
    host = np.random.default_rng(0).permutation(500)

    def path(xp):
        links, steps = xp.array(host), xp.zeros(200, int)
        for t in range(1, len(steps)):
            steps[t] = links[steps[t - 1]]
        return steps.tolist()

    with counted() as change:
        assert path(gl.numpy) == path(np)
    assert change.bytes_to_host < host.nbytes + 8 * (200 + 10)
