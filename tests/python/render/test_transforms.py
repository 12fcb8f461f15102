"""Transforms and bounds, judged by NumPy and by geometry."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi


def matrix(transform):
    return np.array(transform.matrix).reshape(4, 4)


def test_a_chain_multiplies_on_the_right(variant):
    chain = mi.Transform4f.translate([1, 2, 3]).rotate([0, 0, 1], 90).scale([2, 3, 4])
    expected = [[0, -3, 0, 1], [2, 0, 0, 2], [0, 0, 4, 3], [0, 0, 0, 1]]
    np.testing.assert_allclose(matrix(chain), expected, atol=1e-6)
    np.testing.assert_allclose(matrix(chain.inverse()), np.linalg.inv(expected), atol=1e-6)
    assert dr.allclose(mi.Transform3f().translate([1, 0]).rotate(90) @ [1, 0], [1, 1])


def test_points_vectors_and_normals_go_their_own_ways(variant):
    m = np.vstack([np.random.default_rng(0).normal(size=(3, 4)), [0, 0, 0, 1]])
    transform, x = mi.Transform4f(m), [1, 2, 3]
    linear = m[:3, :3]
    images = linear @ x + m[:3, 3], linear @ x, np.linalg.inv(linear).T @ x
    for cls, image in zip((mi.Point3f, mi.Vector3f, mi.Normal3f), images, strict=True):
        assert type(transform @ cls(x)) is cls
        np.testing.assert_allclose(np.ravel(transform @ cls(x)), image, rtol=1e-4)
    ray = transform @ mi.Ray3f(x, x)
    assert dr.allclose(ray(1), images[0] + images[1])


def test_a_camera_sees_its_target_in_the_middle(variant):
    camera = mi.Transform4f.look_at(origin=[1, 2, 3], target=[4, 6, 3], up=[0, 0, 1])
    assert dr.allclose(camera @ [0, 0, 5], [4, 6, 3]) and not dr.any(camera.has_scale())
    projection = mi.perspective_projection([200, 100], [100, 100], [100, 0], 90, 1, 9)
    assert dr.allclose(projection @ [0, 0, 1], [0, 0.5, 0], atol=1e-6)
    assert dr.allclose(projection.inverse() @ [1, 0, 1], [-9, 4.5, 9])


def test_gradients_pass_through_the_inverse():
    angle = mi.Float(30)
    dr.enable_grad(angle)
    dr.backward((mi.Transform4f.rotate([0, 0, 1], angle).scale(2).inverse() @ mi.ScalarPoint3f(1, 0, 0)).y)
    assert dr.allclose(angle.grad, -np.cos(np.pi / 6) / 2 * np.pi / 180)


def test_misuse_is_refused():
    with pytest.raises(RuntimeError, match="@"):
        mi.Transform4f() * mi.Point3f(1)
    with pytest.raises(TypeError):
        mi.Transform4f(mi.Transform3f())


def test_a_box_grows_and_meets_rays(variant):
    box = mi.BoundingBox3f()
    assert not dr.any(box.valid())
    for point in ([0, 0, 0], [1, 4, 2]):
        box.expand(point)
    assert dr.allclose([box.surface_area(), box.major_axis(), box.distance([4, 8, 1])], [28, 1, 5])
    assert dr.allclose(box.ray_intersect(mi.Ray3f([0.5, -1, 1], [0, 2, 0]))[1:], [0.5, 2.5])
    assert not dr.any(box.ray_intersect(mi.Ray3f([2, -1, 1], [0, 1, 0]))[0])
    hit, near, far = box.bounding_sphere().ray_intersect(mi.Ray3f([0.5, 2, -9], [0, 0, 1]))
    assert dr.all(hit) and dr.allclose([near + far, far - near], [20, 21**0.5])
