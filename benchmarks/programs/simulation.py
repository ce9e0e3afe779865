"""Particles and Monte Carlo methods."""

import math

import numpy


def argon_inputs(rng, atoms):
    side, spacing = round(atoms ** (1 / 3)), 1.1
    lattice = (numpy.indices((side,) * 3).reshape(3, -1).T + 0.5) * spacing
    positions = lattice + rng.normal(0, 0.02, lattice.shape)
    velocities = rng.normal(0, 1, lattice.shape)
    return positions, velocities - velocities.mean(axis=0), side * spacing, max(atoms // 5, 3)


def argon(np, positions, velocities, box, steps):
    """Lennard-Jones atoms in a periodic box, by velocity Verlet over all pairs."""
    pos, vel = np.array(positions), np.array(velocities)
    n, dt, cutoff = len(pos), 0.004, min(2.5, box / 2)

    def forces(pos):
        d = pos[:, np.newaxis, :] - pos[np.newaxis, :, :]
        d -= box * np.round(d / box)
        r2 = np.sum(d**2, axis=-1)
        np.fill_diagonal(r2, np.inf)
        inv_r2 = np.where(r2 < cutoff**2, 1 / r2, 0.0)
        inv_r6 = inv_r2**3
        potential = 2 * np.sum(inv_r6**2 - inv_r6)
        strength = 24 * (2 * inv_r6**2 - inv_r6) * inv_r2
        return np.sum(strength[:, :, np.newaxis] * d, axis=1), potential

    force, _ = forces(pos)
    energies = []
    for step in range(steps):
        vel += 0.5 * dt * force
        pos = (pos + dt * vel) % box
        force, potential = forces(pos)
        vel += 0.5 * dt * force
        kinetic = 0.5 * np.sum(vel**2)
        energies.append(kinetic + potential)
        if step % 20 == 0:
            temperature = 2 * kinetic / (3 * n)
            vel *= np.sqrt(0.9 / temperature)
    return {"positions": pos, "velocities": vel, "energies": np.array(energies)}


def ising_inputs(rng, n):
    return rng.choice([-1, 1], (n, n)), rng.random((min(n // 2, 20), n, n))


def ising(np, start, uniforms):
    """Metropolis sweeps over the two colours of a checkerboard, near the critical temperature."""
    spins, uniforms = np.array(start), np.asarray(uniforms)
    n, beta = len(spins), 0.44
    i, j = np.meshgrid(np.arange(n), np.arange(n), indexing="ij")
    black = (i + j) % 2 == 0

    def neighbours(s):
        return np.roll(s, 1, 0) + np.roll(s, -1, 0) + np.roll(s, 1, 1) + np.roll(s, -1, 1)

    magnetisation, energy = [], []
    for draws in uniforms:
        for colour in (black, ~black):
            cost = 2 * spins * neighbours(spins)
            flip = colour & ((cost <= 0) | (draws < np.exp(-beta * cost)))
            spins[flip] *= -1
        magnetisation.append(spins.mean())
        energy.append(-0.5 * np.mean(spins * neighbours(spins)))
    return {"spins": spins, "magnetisation": np.array(magnetisation), "energy": np.array(energy)}


def put_inputs(rng, paths):
    return (rng.standard_normal((min(paths // 50, 50), paths)),)


def put(np, normals):
    """The price of an American put, by Longstaff and Schwartz's regression on simulated paths."""
    z = np.asarray(normals)
    dates, paths = z.shape
    spot, strike, rate, sigma, maturity = 36.0, 40.0, 0.06, 0.2, 1.0
    dt = maturity / dates
    discount = math.exp(-rate * dt)

    prices = np.zeros((dates + 1, paths))
    prices[0] = spot
    for t in range(1, dates + 1):
        growth = (rate - 0.5 * sigma**2) * dt + sigma * math.sqrt(dt) * z[t - 1]
        prices[t] = prices[t - 1] * np.exp(growth)

    payoff = np.maximum(strike - prices, 0)
    value = payoff[-1].copy()
    exercised = []
    for t in range(dates - 1, 0, -1):
        value *= discount
        in_money = payoff[t] > 0
        x = prices[t, in_money] / strike
        basis = np.column_stack([np.ones_like(x), x, x**2, x**3])
        coefficients = np.linalg.lstsq(basis, value[in_money], rcond=None)[0]
        continuation = basis @ coefficients
        exercise = np.zeros(paths, dtype=bool)
        exercise[in_money] = payoff[t, in_money] > continuation
        value[exercise] = payoff[t, exercise]
        exercised.append(exercise.mean())
    value *= discount
    return {
        "price": value.mean(),
        "standard error": value.std() / math.sqrt(paths),
        "exercised": np.array(exercised),
    }
