"""A textbook factorisation and a fractal."""


def arnoldi_inputs(rng, n):
    return rng.standard_normal((n, n)) / n**0.5, rng.standard_normal(n), min(n // 6, 150)


def arnoldi(np, matrix, start, steps):
    """An orthonormal basis of a Krylov space, by Gram-Schmidt done twice, as GMRES builds it."""
    a, b = np.asarray(matrix), np.asarray(start)
    q = np.zeros((len(b), steps + 1))
    h = np.zeros((steps + 1, steps))
    q[:, 0] = b / np.linalg.norm(b)
    for k in range(steps):
        w = a @ q[:, k]
        for _ in range(2):
            overlaps = q[:, : k + 1].T @ w
            w = w - q[:, : k + 1] @ overlaps
            h[: k + 1, k] += overlaps
        h[k + 1, k] = np.linalg.norm(w)
        if h[k + 1, k] < 1e-12:
            break
        q[:, k + 1] = w / h[k + 1, k]
    return {"basis": q, "Hessenberg matrix": h}


def mandelbrot_inputs(rng, width):
    # With many more iterations, rounding would decide when the points near the boundary escape.
    return width, 3 * width // 4, min(width // 2, 80)


def mandelbrot(np, width, height, iterations):
    """The iteration at which each point escapes, and a picture of it."""
    x = np.linspace(-2.1, 0.9, width)
    y = np.linspace(-1.2, 1.2, height)
    c = x[np.newaxis, :] + 1j * y[:, np.newaxis]
    z = np.zeros_like(c)
    counts = np.full(c.shape, iterations)
    active = np.ones(c.shape, dtype=bool)
    for i in range(iterations):
        z[active] = z[active] ** 2 + c[active]
        escaped = active & (np.abs(z) > 2)
        counts[escaped] = i
        active &= ~escaped
        if not active.any():
            break
    image = np.log1p(counts) / np.log1p(iterations)
    return {"image": image, "area": active.mean() * 3.0 * 2.4}
