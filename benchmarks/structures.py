"""Model problems for the sparse solvers, as SciPy's CSR arrays.

A grid's shape is a tuple of two or three sides, and its last axis varies fastest.
"""

import functools
import itertools
import math
from typing import NamedTuple

import numpy as np
import scipy.sparse

POISSONS_RATIO = 0.3


class Structure(NamedTuple):
    stiffness: scipy.sparse.csr_array
    #: The consistent mass matrix, for a density of 1.
    mass: scipy.sparse.csr_array
    #: The rigid-body modes, one to a column: 3 in two dimensions, and 6 in three.
    modes: np.ndarray


def poisson(shape):
    """Return the five- or seven-point Laplacian on a grid of unknowns, with zeros around it."""
    lines = [
        scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n))
        for n in reversed(shape)
    ]
    return scipy.sparse.csr_array(functools.reduce(scipy.sparse.kronsum, lines))


def _element(d):
    """Return the stiffness and mass of a unit square in plane stress, or of a unit cube."""
    nu = POISSONS_RATIO
    shear, lame = 0.5 / (1 + nu), nu / (1 + nu) / (1 - (d - 1) * nu)
    # Integrals over a line of two linear shape functions, by which of them are differentiated.
    mixed = np.array([[-0.5, -0.5], [0.5, 0.5]])
    line = {
        (False, False): np.array([[2.0, 1], [1, 2]]) / 6,
        (True, False): mixed,
        (False, True): mixed.T,
        (True, True): np.array([[1.0, -1], [-1, 1]]),
    }

    def integral(i, j):
        return functools.reduce(np.kron, [line[axis == i, axis == j] for axis in range(d)])

    slopes = np.array([[integral(i, j) for j in range(d)] for i in range(d)])
    stiffness = (lame * slopes + shear * slopes.swapaxes(0, 1)).transpose(2, 0, 3, 1)
    stiffness = stiffness.reshape(d * 2**d, -1) + shear * np.kron(np.trace(slopes), np.eye(d))
    return stiffness, np.kron(integral(None, None), np.eye(d))


def _rigid_body_modes(points):
    count, d = points.shape
    modes = [np.tile(direction, (count, 1)) for direction in np.eye(d)]
    for i, j in itertools.combinations(range(d), 2):
        modes.append(turn := np.zeros((count, d)))
        turn[:, i], turn[:, j] = -points[:, j], points[:, i]
    return np.stack(modes, -1).reshape(count * d, -1)


def elasticity(shape, fixed="removed"):
    """Return a cantilever of unit squares or cubes, `shape` elements in size, with a modulus of 1.

    It is clamped where the first coordinate is 0. Those unknowns are "removed", or kept as rows
    of the "identity", or with None left free. Each node's displacements are numbered together.
    (316, 316) has 200,344 unknowns, and (46, 46, 46) has 304,842.
    """
    d, sides = len(shape), [n + 1 for n in shape]
    nodes = np.arange(math.prod(sides), dtype=np.int32).reshape(sides)
    corners = [
        nodes[tuple(slice(step, step + n) for step, n in zip(steps, shape, strict=True))].ravel()
        for steps in itertools.product((0, 1), repeat=d)
    ]
    unknowns = np.stack([d * corner + axis for corner in corners for axis in range(d)], 1)
    size, held = d * nodes.size, d * nodes[0].size if fixed else 0

    def assembled(element):
        i, j = element.nonzero()
        places = unknowns[:, i].ravel(), unknowns[:, j].ravel()
        matrix = scipy.sparse.csr_array((np.tile(element[i, j], len(unknowns)), places))
        matrix = matrix[held:, held:]
        matrix = (matrix + matrix.T) / 2  # the two triangles were summed in different orders
        if fixed == "identity":
            matrix = scipy.sparse.block_diag([scipy.sparse.eye_array(held), matrix], "csr")
        return matrix

    modes = _rigid_body_modes(np.indices(sides, float).reshape(d, -1).T)
    stiffness, mass = map(assembled, _element(d))
    return Structure(stiffness, mass, modes[size - mass.shape[0] :])
