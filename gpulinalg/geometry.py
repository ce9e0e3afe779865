"""Helpers for meshes and point sets, in which each vector is a row: the last axis.

Leading axes broadcast. Integers are taken as float64 and float16 as float32. These are made of
the public functions, so they fuse with the code around them.
"""

from __future__ import annotations

from . import numpy as np
from ._core.array.array import Array
from ._core.types import (
    ArrayLike,
)

__all__ = [
    "angles",
    "crosses",
    "distance_matrix",
    "dots",
    "face_areas",
    "face_normals",
    "lengths",
    "rigid_fit",
    "transform_points",
    "unit_vectors",
]


def _real(x: ArrayLike, name: str, ndim: int = 1) -> Array:
    array = np.asarray(x)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must be real, not {array.dtype}")
    if array.ndim < ndim:
        raise ValueError(f"{name} must be at least {ndim}-dimensional, not of shape {array.shape}")
    if array.dtype.kind != "f":
        return array.astype(np.float64)
    return array.astype(np.float32) if array.dtype == np.float16 else array


def _pair(a: ArrayLike, b: ArrayLike, ndim: int = 1) -> tuple[Array, Array]:
    a, b = _real(a, "a", ndim), _real(b, "b", ndim)
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"the vectors of shapes {a.shape} and {b.shape} differ in dimension")
    return a, b


def _length_column(vectors: Array) -> Array:
    return np.sqrt(np.sum(vectors * vectors, -1, keepdims=True))


def lengths(vectors: ArrayLike) -> Array:
    """Return the Euclidean length of each vector.

    >>> gl.geometry.lengths([[3, 4], [5, 12]])
    array([ 5., 13.])
    """
    vectors = _real(vectors, "vectors")
    return np.sqrt(np.sum(vectors * vectors, -1))


def unit_vectors(vectors: ArrayLike) -> Array:
    """Scale each vector to length 1. A zero vector stays zero.

    >>> gl.geometry.unit_vectors([[3, 4], [0, 0]])
    array([[0.6, 0.8],
           [0. , 0. ]])
    """
    vectors = _real(vectors, "vectors")
    length = _length_column(vectors)
    return vectors / np.where(length == 0, 1, length)


def dots(a: ArrayLike, b: ArrayLike) -> Array:
    """Return the dot product of each pair of vectors.

    >>> gl.geometry.dots([[1, 2], [3, 4]], [1, 10])
    array([21., 43.])
    """
    a, b = _pair(a, b)
    return np.sum(a * b, -1)


def crosses(a: ArrayLike, b: ArrayLike) -> Array:
    """Return the cross product of each pair of vectors, which have 3 components.

    >>> gl.geometry.crosses([[1, 0, 0]], [0, 2, 0])
    array([[0., 0., 2.]])
    """
    a, b = _pair(a, b)
    if a.shape[-1] != 3:
        raise ValueError(f"cross products need vectors of 3 components, not {a.shape[-1]}")
    return np.cross(a, b)


def angles(a: ArrayLike, b: ArrayLike) -> Array:
    """Return the angle between each pair of vectors, from 0 to pi, or NaN if either is zero.

    Unlike the arccosine of a dot product, it keeps its accuracy near 0 and pi.

    >>> np.degrees(gl.geometry.angles([[0, 2], [-3, 0]], [1, 0]))
    array([ 90., 180.])
    """
    a, b = _pair(a, b)
    dtype = np.promote_types(a.dtype, b.dtype)
    a, b = np.asarray(a, dtype), np.asarray(b, dtype)
    a, b = a / _length_column(a), b / _length_column(b)
    return 2 * np.arctan2(lengths(a - b), lengths(a + b))


def _twice_vector_areas(vertices: ArrayLike, faces: ArrayLike) -> Array:
    vertices, faces = _real(vertices, "vertices", 2), np.asarray(faces)
    if vertices.shape[-1] != 3:
        raise ValueError(f"vertices must have 3 coordinates, not shape {vertices.shape}")
    if faces.dtype.kind not in "iu":
        raise TypeError(f"faces must hold integers, not {faces.dtype}")
    if not faces.ndim or faces.shape[-1] < 3:
        raise ValueError(f"faces must be rows of 3 or more vertices, not of shape {faces.shape}")
    # A fan of triangles from the first corner loses no digits far from the origin.
    first, *others = (vertices[..., faces[..., i], :] for i in range(faces.shape[-1]))
    spokes = [corner - first for corner in others]
    triangles = list(map(np.cross, spokes, spokes[1:]))
    return sum(triangles[1:], triangles[0])


def face_normals(vertices: ArrayLike, faces: ArrayLike) -> Array:
    """Return each face's unit normal, by the right-hand rule. A face with no area gives zero.

    Each row of `faces` holds the indices of a polygon's corners in `vertices`.

    >>> gl.geometry.face_normals([[0, 0, 0], [2, 0, 0], [0, 3, 0]], [[0, 1, 2]])
    array([[0., 0., 1.]])
    """
    return unit_vectors(_twice_vector_areas(vertices, faces))


def face_areas(vertices: ArrayLike, faces: ArrayLike) -> Array:
    """Return each face's area. A polygon that is not flat is projected along its normal.

    >>> gl.geometry.face_areas([[0, 0, 0], [2, 0, 0], [0, 3, 0]], [[0, 1, 2]])
    array([3.])
    """
    return lengths(_twice_vector_areas(vertices, faces)) / 2


def distance_matrix(a: ArrayLike, b: ArrayLike | None = None) -> Array:
    """Return the distance from each point of `a` to each of `b`, which by default is `a`.

    It is made from differences, so close points lose no digits.

    >>> gl.geometry.distance_matrix([[0, 0], [3, 4]])
    array([[0., 5.],
           [5., 0.]])
    """
    a = _real(a, "a", 2)
    a, b = _pair(a, a if b is None else b, 2)
    return lengths(a[..., :, None, :] - b[..., None, :, :])


def transform_points(points: ArrayLike, transform: ArrayLike) -> Array:
    """Apply a homogeneous transform, 4x4 for points in space, and divide by the last coordinate.

    The translation is the last column. A stack of transforms applies to a stack of point sets.

    >>> shift = [[1, 0, 0, 10], [0, 1, 0, 20], [0, 0, 1, 30], [0, 0, 0, 1]]
    >>> gl.geometry.transform_points([[1, 2, 3]], shift)
    array([[11., 22., 33.]])
    """
    points, transform = _real(points, "points"), _real(transform, "transform", 2)
    d = points.shape[-1]
    if transform.shape[-2:] != (d + 1, d + 1):
        raise ValueError(
            f"points of shape {points.shape} need a {d + 1}x{d + 1} transform, not {transform.shape}"
        )
    if points.ndim > 1:
        transform = transform[..., None, :, :]

    def applied(rows: Array) -> Array:
        return np.sum(rows[..., :d] * points[..., None, :], -1) + rows[..., d]

    return applied(transform[..., :d, :]) / applied(transform[..., d:, :])


def rigid_fit(source: ArrayLike, target: ArrayLike, weights: ArrayLike | None = None) -> Array:
    """Return the rotation and translation that bring each point set `source` nearest `target`.

    The result is a homogeneous transform for `transform_points`, and never a reflection. It
    minimises the sum of squared distances between corresponding points, times their `weights`.

    >>> gl.geometry.rigid_fit([[0, 0], [2, 0], [0, 1]], [[5, 7], [5, 9], [4, 7]])[:2, 2].round(9)
    array([5., 7.])
    """
    source, target = _real(source, "source", 2), _real(target, "target", 2)
    n, d = source.shape[-2:]
    if target.shape[-2:] != (n, d) or not n * d:
        raise ValueError(
            f"source and target need equally many points, and some: {source.shape}, {target.shape}"
        )
    if weights is None:
        share: Array | float = 1 / n
    else:
        weights = _real(weights, "weights")
        if weights.shape[-1] != n:
            raise ValueError(f"weights of shape {weights.shape} do not fit {n} points")
        weights = np.asarray(weights, np.promote_types(source.dtype, target.dtype))
        share = (weights / np.sum(weights, -1, keepdims=True))[..., None]
    start, end = (np.sum(points * share, -2, keepdims=True) for points in (source, target))
    u, _, vh = np.linalg.svd(((target - end) * share).mT @ (source - start))
    # Reversing the weakest direction is the cheapest way to turn a reflection into a rotation.
    is_mirrored = np.linalg.det(u @ vh) < 0
    rotation = np.where(is_mirrored[..., None, None] & (np.arange(d) == d - 1), -u, u) @ vh
    transform = np.zeros((*rotation.shape[:-2], d + 1, d + 1), rotation.dtype)
    transform[..., :d, :d] = rotation
    transform[..., :d, d] = end[..., 0, :] - np.sum(rotation * start, -1)
    transform[..., d, d] = 1
    return transform
