"""gpulinalg.geometry against NumPy, SciPy and known figures."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

import gpulinalg as gl
from gpulinalg import geometry
from tests.support import counted, memory_within, sample

broad = pytest.mark.only("cpu", "cuda")
on_kernels = pytest.mark.only("simulator", "cuda")
POINTS, OTHERS = sample((50, 3)), sample((50, 3), seed=1)
FACES = np.argsort(sample((20, 50)))[:, :3]


def assert_close(ours, wanted, atol=1e-14, rtol=0):
    assert isinstance(ours, gl.Array)
    np.testing.assert_allclose(ours.get(), np.asarray(wanted), rtol, atol, strict=True)


def rigid(count):
    transform = np.tile(np.eye(4), (count, 1, 1))
    transform[:, :3, :3] = Rotation.from_rotvec(sample((count, 3), seed=2)).as_matrix()
    transform[:, :3, 3] = sample((count, 3), seed=3)
    return transform


def moved(points, transform):
    return points @ transform[..., :3, :3].mT + transform[..., None, :3, 3]


def test_row_vectors():
    a, b = POINTS, OTHERS
    length = np.linalg.norm(a, axis=1)
    assert_close(geometry.lengths(a), length)
    assert_close(geometry.unit_vectors(a), a / length[:, None])
    assert_close(geometry.dots(a, b), np.vecdot(a, b))
    assert_close(geometry.crosses(a, b), np.cross(a, b))
    sine = np.linalg.norm(np.cross(a, b), axis=1)
    assert_close(geometry.angles(a, b), np.arctan2(sine, np.vecdot(a, b)))


@broad
@pytest.mark.parametrize("shape", [(2,), (0, 3), (2, 5, 9)])
def test_vectors_of_any_dimension_broadcast(shape):
    a, b = sample(shape), sample(shape[-1:], seed=1)
    assert_close(geometry.dots(a, b), a @ b)
    assert_close(
        np.cos(geometry.angles(a, b)), a @ b / np.linalg.norm(a, axis=-1) / np.linalg.norm(b)
    )


@broad
def test_narrow_dtypes_do_not_wrap_or_overflow():
    assert_close(geometry.distance_matrix(np.array([[0], [200]], "u1")), [[0, 200.0], [200, 0]])
    assert_close(geometry.lengths(np.array([[300, 400]], "f2")), np.array([500], "f4"))
    assert_close(geometry.dots(*np.full((2, 1, 2), 100, "i1")), [2e4])
    a = POINTS.astype("f4")
    results = [
        geometry.angles(a, a),
        geometry.face_normals(a, FACES),
        geometry.rigid_fit(a, a, [1] * 50),
    ]
    assert [x.dtype for x in results] == ["f4"] * 3


def test_angles_are_accurate_near_zero_and_pi():
    small = np.logspace(-100, -3, 50)
    near = 7 * np.stack([np.ones(50), np.tan(small), np.zeros(50)], 1)
    axis = np.tile([3.0, 0, 0], (50, 1))
    assert_close(geometry.angles(near, axis), small, 0, 1e-15)
    assert_close(geometry.angles(near, -axis), np.pi - small, 1e-15)


@broad
def test_zero_and_nan_vectors():
    vectors = [[0, 0, 0], [np.nan, 1, 0], [0, -2, 0]]
    assert_close(geometry.unit_vectors(vectors), [[0, 0, 0], [np.nan] * 3, [0, -1, 0]])
    assert_close(geometry.angles(vectors, [0, 1, 0]), [np.nan, np.nan, np.pi])


def test_triangles():
    a, b, c = POINTS[FACES.T]
    twice = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    assert_close(geometry.face_areas(POINTS, FACES), twice / 2)
    assert_close(geometry.face_normals(POINTS, FACES), np.cross(b - a, c - a) / twice[:, None])


@broad
def test_concave_padded_and_degenerate_polygons_far_from_the_origin():
    corners = np.array([[2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0], [0, 0, 0], [2, 0, 0]])
    faces = [[0, 1, 2, 3, 4, 5], [5, 4, 3, 3, 3, 3], [3, 1, 5, 5, 5, 5]]
    stack = np.stack([corners + 1e12, 2.0 * corners])
    assert_close(geometry.face_areas(stack, faces), [[3.0, 2, 0], [12, 8, 0]])
    assert_close(geometry.face_normals(stack[0], faces), [[0, 0, 1.0], [0, 0, -1], [0, 0, 0]])
    assert_close(geometry.face_areas(corners, faces[0]), 3.0)
    assert_close(geometry.face_areas(corners, np.empty((0, 3), int)), np.empty(0))


def test_distances_keep_their_digits_far_from_the_origin():
    a, b = POINTS + 1e9, OTHERS[:7] + 1e9
    assert_close(geometry.distance_matrix(a, b), cdist(a, b))


@broad
def test_distances_within_each_set_of_a_stack():
    stack = sample((2, 5, 9))
    assert_close(geometry.distance_matrix(stack), [cdist(x, x) for x in stack])


def test_a_projective_transform():
    transform = rigid(1)[0]
    transform[3] = [0.1, 0, -0.2, 2]
    full = np.column_stack([POINTS, np.ones(50)]) @ transform.T
    assert_close(geometry.transform_points(POINTS, transform), full[:, :3] / full[:, 3:])


@broad
def test_transforms_broadcast():
    transforms, sets = rigid(5), sample((5, 5, 3))
    assert_close(geometry.transform_points(sets, transforms), moved(sets, transforms))
    assert_close(geometry.transform_points(POINTS, transforms), moved(POINTS, transforms))
    assert_close(geometry.transform_points(POINTS[0], transforms), moved(POINTS, transforms)[:, 0])
    assert_close(geometry.transform_points([1, 2], [[0, -1, 5], [1, 0, 0], [0, 0, 1]]), [3.0, 1])


def test_rigid_fit_recovers_each_motion():
    transforms = rigid(5)
    assert_close(geometry.rigid_fit(POINTS, moved(POINTS, transforms)), transforms)


@broad
def test_a_weighted_fit_to_a_mirror_image_is_scipys_rotation():
    weights = abs(sample(50, seed=4))
    target = POINTS * [1, 2, -3] + 0.1 * OTHERS + 5
    start, end = (np.average(x, 0, weights) for x in (POINTS, target))
    wanted = np.eye(4)
    wanted[:3, :3] = Rotation.align_vectors(target - end, POINTS - start, weights)[0].as_matrix()
    wanted[:3, 3] = end - wanted[:3, :3] @ start
    assert_close(geometry.rigid_fit(POINTS, target, weights), wanted)


@broad
@pytest.mark.parametrize(
    "extent", [[1, 1, 0], [1, 0, 0], [0, 0, 0]], ids=["plane", "line", "point"]
)
def test_flat_point_sets_still_get_a_rotation(extent):
    source = POINTS * extent
    target = moved(source, rigid(20))
    fit = geometry.rigid_fit(source, target)
    assert_close(geometry.transform_points(source, fit), target)
    assert_close(np.linalg.det(fit), np.ones(20))


@on_kernels
@pytest.mark.parametrize(
    "call",
    [
        "lengths(a - b)",
        "unit_vectors(crosses(a, b))",
        "angles(a, b)",
        "face_areas(a, faces)",
        "face_normals(a, faces)",
        "distance_matrix(a, b)",
        "transform_points(a, transform)",
    ],
)
def test_each_helper_is_one_kernel_with_no_temporary(call):
    given = {"a": POINTS, "b": OTHERS, "faces": FACES, "transform": rigid(1)[0]}
    names = {**vars(geometry), **{name: gl.give_cuda(x) for name, x in given.items()}}
    size = eval(call, names).nbytes  # the first use of an index array checks its range
    with memory_within(size + 512), counted() as change:
        gl.synchronize(eval(call, names))
    assert change.launches == 1


@pytest.mark.parametrize(
    "call, error, word",
    [
        ("lengths(1.0)", ValueError, "vectors"),
        ("lengths([1j])", TypeError, "real"),
        ("dots(a, a[:, :1])", ValueError, "dimension"),
        ("crosses(a[:, :2], a[:, :2])", ValueError, "3 components"),
        ("face_areas(a[:, :2], [[0, 1, 2]])", ValueError, "3 coordinates"),
        ("face_areas(a, [[0, 1]])", ValueError, "3 or more"),
        ("face_areas(a, [[True, True, False]])", TypeError, "integers"),
        ("face_normals(a, [[0, 1, 50]])", IndexError, "50"),
        ("distance_matrix(a, a[0])", ValueError, "2-dimensional"),
        ("transform_points(a, a[:3])", ValueError, "4x4"),
        ("rigid_fit(a, a[:1])", ValueError, "equally many"),
        ("rigid_fit(a[:0], a[:0])", ValueError, "equally many"),
        ("rigid_fit(a, a, [1])", ValueError, "weights"),
    ],
)
def test_bad_input_is_named(call, error, word):
    with pytest.raises(error, match=word):
        eval(call, {**vars(geometry), "a": POINTS})
