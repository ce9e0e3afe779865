"""Partial differential equations on grids."""

import numpy


def cavity_inputs(rng, n):
    steps, pressure_iterations = 2 * n, min(n, 50)
    return numpy.zeros((n, n)), numpy.zeros((n, n)), steps, pressure_iterations


def cavity(np, u0, v0, steps, pressure_iterations):
    """Lid-driven flow at Reynolds number 100, by Chorin's projection method."""
    u, v = np.array(u0), np.array(v0)
    p = np.zeros_like(u)
    h, nu = 1 / (u.shape[0] - 1), 0.01
    dt = min(0.2 * h**2 / nu, 0.25 * h)

    def ddx(f):
        return (f[1:-1, 2:] - f[1:-1, :-2]) / (2 * h)

    def ddy(f):
        return (f[2:, 1:-1] - f[:-2, 1:-1]) / (2 * h)

    def laplacian(f):
        return (f[1:-1, 2:] + f[1:-1, :-2] + f[2:, 1:-1] + f[:-2, 1:-1] - 4 * f[1:-1, 1:-1]) / h**2

    def set_walls(u, v):
        u[0, :] = u[:, 0] = u[:, -1] = 0
        u[-1, :] = 1
        v[0, :] = v[-1, :] = v[:, 0] = v[:, -1] = 0

    set_walls(u, v)
    changes = []
    for _ in range(steps):
        un, vn = u.copy(), v.copy()
        uc, vc = un[1:-1, 1:-1], vn[1:-1, 1:-1]
        u[1:-1, 1:-1] = uc + dt * (nu * laplacian(un) - uc * ddx(un) - vc * ddy(un))
        v[1:-1, 1:-1] = vc + dt * (nu * laplacian(vn) - uc * ddx(vn) - vc * ddy(vn))

        rhs = (ddx(u) + ddy(v)) / dt
        for _ in range(pressure_iterations):
            p[1:-1, 1:-1] = 0.25 * (
                p[1:-1, 2:] + p[1:-1, :-2] + p[2:, 1:-1] + p[:-2, 1:-1] - h**2 * rhs
            )
            p[:, -1] = p[:, -2]
            p[:, 0] = p[:, 1]
            p[0, :] = p[1, :]
            p[-1, :] = 0

        u[1:-1, 1:-1] -= dt * ddx(p)
        v[1:-1, 1:-1] -= dt * ddy(p)
        set_walls(u, v)

        change = np.abs(u - un).max()
        changes.append(change)
        if change < 1e-6:
            break
    return {"u": u, "v": v, "p": p, "changes": np.array(changes)}


def gray_scott_inputs(rng, n):
    u, v = numpy.ones((n, n)), numpy.zeros((n, n))
    middle = slice(3 * n // 8, 5 * n // 8)
    u[middle, middle], v[middle, middle] = 0.5, 0.25
    return u - 0.02 * rng.random((n, n)), v + 0.02 * rng.random((n, n)), 3 * n // 2


def gray_scott(np, u0, v0, steps):
    """Reaction and diffusion of two chemicals on a periodic grid."""
    u, v = np.array(u0), np.array(v0)
    du, dv, feed, kill, dt = 0.16, 0.08, 0.035, 0.06, 1.0

    def laplacian(z):
        return (
            np.roll(z, 1, axis=0)
            + np.roll(z, -1, axis=0)
            + np.roll(z, 1, axis=1)
            + np.roll(z, -1, axis=1)
            - 4 * z
        )

    frames, mass = [], []
    for step in range(steps):
        reaction = u * v**2
        u += dt * (du * laplacian(u) - reaction + feed * (1 - u))
        v += dt * (dv * laplacian(v) + reaction - (feed + kill) * v)
        if step % 10 == 0:
            mass.append(v.sum())
        if step % 100 == 0:
            frames.append(v.copy())
    return {"u": u, "v": v, "mass": np.array(mass), "frames": np.stack(frames)}
