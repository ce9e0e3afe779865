"""Topology optimisation: where to put the material of a beam so that it bends least.

Half of a simply supported beam is loaded in the middle. Each element's stiffness follows the cube of
its density (SIMP), the sensitivities are filtered, and optimality criteria update the densities.
Written for SciPy: only the three imports differ.
"""

import gpulinalg.numpy as np
from gpulinalg.scipy import sparse
from gpulinalg.scipy.sparse import linalg

POISSONS_RATIO, VOID_MODULUS, PENALTY = 0.3, 1e-9, 3
VOLUME, MOVE = 0.5, 0.2  # as shares of the full density


def element_stiffness():
    """Integrate over a unit square in plane stress. Its corners are (0, 0), (0, 1), (1, 0), (1, 1)."""
    nu = POISSONS_RATIO
    material = np.array([[1, nu, 0], [nu, 1, 0], [0, 0, (1 - nu) / 2]]) / (1 - nu**2)
    stiffness = np.zeros((8, 8))
    points = 0.5 - 0.5 / 3**0.5, 0.5 + 0.5 / 3**0.5
    for x in points:
        for y in points:
            strain = np.zeros((3, 8))
            strain[0, 0::2] = strain[2, 1::2] = np.array([y - 1, -y, 1 - y, y])
            strain[1, 1::2] = strain[2, 0::2] = np.array([x - 1, 1 - x, -x, x])
            stiffness += strain.T @ material @ strain / 4
    return stiffness


def filter_matrix(nx, ny, radius):
    """Return weights that fall linearly with the distance between elements."""
    reach = range(-int(radius), int(radius) + 1)
    return sum(
        (radius - (i * i + j * j) ** 0.5)
        * sparse.kron(sparse.eye(nx, k=i), sparse.eye(ny, k=j), "csr")
        for i in reach
        for j in reach
        if i * i + j * j < radius**2
    )


def rounds(nx=60, ny=20, radius=1.5):
    """Yield the compliance and the new densities, round after round."""
    nodes = np.arange((nx + 1) * (ny + 1)).reshape(nx + 1, ny + 1)
    corners = np.stack([nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, :-1], nodes[1:, 1:]], -1)
    dofs = (2 * corners.reshape(-1, 4, 1) + np.arange(2)).reshape(-1, 8)
    rows, columns = np.repeat(dofs, 8, axis=1).ravel(), np.tile(dofs, 8).ravel()
    size, element, weights = 2 * nodes.size, element_stiffness(), filter_matrix(nx, ny, radius)
    totals = weights.sum(1).A1
    free = np.setdiff1d(np.arange(size), np.append(2 * nodes[0], 2 * nodes[-1, 0] + 1))
    force, u, density = np.zeros(size), np.zeros(size), np.full(nx * ny, VOLUME)
    force[2 * ny + 1] = -1
    while True:
        modulus = VOID_MODULUS + density**PENALTY * (1 - VOID_MODULUS)
        values = (modulus[:, None] * element.ravel()).ravel()
        stiffness = sparse.coo_matrix((values, (rows, columns)), shape=(size, size)).tocsc()
        u[free] = linalg.spsolve(stiffness[free, :][:, free], force[free])
        energy = ((u[dofs] @ element) * u[dofs]).sum(1)
        gain = PENALTY * density ** (PENALTY - 1) * np.maximum(energy, 0)
        gain = weights * (density * gain) / totals / np.maximum(density, 1e-3)
        low, high = 0.0, 1e9
        while high - low > 1e-4 * (high + low):
            price = (low + high) / 2
            new = np.clip(density * np.sqrt(gain / price), density - MOVE, density + MOVE).clip(
                0, 1
            )
            low, high = (price, high) if new.mean() > VOLUME else (low, price)
        density = new
        yield float(modulus @ energy), density.reshape(nx, ny)


if __name__ == "__main__":
    for number, (compliance, density) in zip(range(40), rounds(), strict=False):  # noqa: B007
        if number % 10 == 9:
            print(f"round {number + 1}: compliance {compliance:.1f}")
    for line in density.T[::-2].tolist():
        print("".join(" .:*#"[int(4.99 * x)] for x in line))
