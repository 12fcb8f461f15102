"""What every shape must do, judged without regard to how it does it."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from shape_zoo import CURVES, NAMES, aimed_rays, as_ray, describe, distances, nearest_triangle, rows, scene_of

SAMPLED = [name for name in NAMES if name not in ("sdfgrid", "instance", *CURVES)]


def trilinear(p):
    grid = distances()[..., 0]
    last = np.array(grid.shape[::-1]) - 1
    at = np.clip(p, 0, 1) * last
    low = np.minimum(at.astype(int), last - 1)
    total = 0
    for corner in np.ndindex(2, 2, 2):
        x, y, z = np.moveaxis(low + corner, -1, 0)
        total = total + grid[z, y, x] * np.where(corner, at - low, 1 - (at - low)).prod(-1)
    return total


def radius(p):
    return np.linalg.norm(p, axis=-1)


# In the shape's own space: a function that is zero on it, and where that counts.
IMPLICIT = {
    "sphere": (lambda p: radius(p) - 1, lambda p: True),
    "instance": (lambda p: radius(p) - 1, lambda p: True),
    "disk": (lambda p: p[..., 2], lambda p: radius(p) <= 1),
    "cylinder": (lambda p: radius(p[..., :2]) - 1, lambda p: abs(p[..., 2] - 0.5) <= 0.5),
    "sdfgrid": (trilinear, lambda p: True),
}


def marched(name, to_world, origins, directions):
    level, counts = IMPLICIT[name]
    inverse = np.linalg.inv(np.array(to_world.matrix, np.float64))
    t = np.linspace(2, 6, 801)
    p = (origins[:, None] + t[:, None] * directions[:, None]) @ inverse[:3, :3].T + inverse[:3, 3]
    f = level(p)
    crosses = f[:, :-1] * f[:, 1:] < 0
    part = f[:, :-1] / np.where(crosses, f[:, :-1] - f[:, 1:], 1)
    inside = counts(p[:, :-1] + part[..., None] * np.diff(p, axis=1))
    return np.where(crosses & inside, t[:-1] + part * (t[1] - t[0]), np.inf).min(1)


@pytest.mark.parametrize("name", [name for name in NAMES if name not in CURVES])  # see test_curves.py
def test_rays_end_where_numpy_says(name, tmp_path):
    description = describe(name, tmp_path)
    scene, (origins, directions) = scene_of(description), aimed_rays(300)
    shape = scene.shapes()[0]
    if shape.is_mesh():
        positions = np.array(shape.vertex_positions_buffer()).reshape(-1, 3)
        expected, _ = nearest_triangle(
            origins, directions, positions[np.array(shape.faces_buffer()).reshape(-1, 3)]
        )
    else:
        expected = marched(name, description["to_world"], origins, directions)
    si = scene.ray_intersect(as_ray(origins, directions))
    occluded = scene.ray_test(as_ray(origins, directions))
    dr.eval(si.t, si.p, occluded)
    hit = np.isfinite(expected)
    assert 50 < hit.sum() < 300
    assert np.allclose(si.t, expected, atol=1e-3) and np.array_equal(occluded, hit)
    points = rows(si.p)[hit]
    assert np.allclose(points, origins[hit] + expected[hit, None] * directions[hit], atol=1e-3)
    box = shape.bbox()
    assert np.all(points > np.array(box.min) - 1e-5) and np.all(points < np.array(box.max) + 1e-5)


def crossings(scene, count, reach):
    """Where lines that are spread evenly through a ball cross the shape: evenly over its area, by Crofton."""
    rng = np.random.default_rng(1)
    directions, across = rng.normal(size=(2, count, 3))
    directions /= radius(directions)[:, None]
    across = np.cross(across, directions)
    across *= (reach * np.sqrt(rng.random(count)) / radius(across))[:, None]
    origins, found = across - reach * directions, []
    for _ in range(2):
        t = np.array(scene.ray_intersect_preliminary(as_ray(origins.astype("f"), directions.astype("f"))).t)
        origins, directions = (origins + directions * t[:, None])[t < np.inf], directions[t < np.inf]
        found.append(origins)
        origins = origins + 1e-4 * directions
    return np.concatenate(found)


@pytest.mark.parametrize("name", SAMPLED)
def test_points_are_sampled_evenly_over_the_area(name, tmp_path):
    scene, lines, reach = scene_of(describe(name, tmp_path)), 200_000, 2
    shape = scene.shapes()[0]
    ps = shape.sample_position(0, np.random.default_rng(2).random((2, 20_000), np.float32))
    crossed = crossings(scene, lines, reach)
    area = 2 * np.pi * reach**2 * len(crossed) / lines
    assert np.allclose(shape.surface_area(), area, rtol=0.02)
    assert np.allclose(ps.pdf, 1 / area, rtol=0.02) and np.allclose(
        shape.pdf_position(ps), 1 / area, rtol=0.02
    )

    a, b = (np.histogramdd(p, 8, [(-reach, reach)] * 3)[0].ravel() for p in (rows(ps.p), crossed))
    a, b = a[a + b > 20], b[a + b > 20]
    ratio = np.sqrt(b.sum() / a.sum())
    chi2, cells = ((a * ratio - b / ratio) ** 2 / (a + b)).sum(), len(a) - 1
    assert cells > 15 and chi2 < cells + 4 * np.sqrt(2 * cells)


@pytest.mark.parametrize("name", ["sphere", "disk", "cylinder", "rectangle"])
@pytest.mark.parametrize("eye", [(0.3, 0.1, 0.5), (1.5, 1, 2)])
def test_directions_are_sampled_by_their_pdf(name, eye, tmp_path):
    """The mean of 1 / pdf, over the samples that nothing hides, is the solid angle that rays find."""
    scene, rng = scene_of(describe(name, tmp_path)), np.random.default_rng(3)
    shape, it = scene.shapes()[0], mi.Interaction3f(p=eye)
    ds = shape.sample_direction(it, rng.random((2, 100_000), np.float32))
    assert np.allclose(shape.pdf_direction(it, ds), ds.pdf, rtol=1e-4)

    def distance(directions):
        return np.array(
            scene.ray_intersect_preliminary(
                as_ray(np.tile(np.float32(eye), (len(directions), 1)), directions)
            ).t
        )

    seen = np.isclose(distance(rows(ds.d)), ds.dist, atol=1e-3)
    solid_angle = 4 * np.pi * np.isfinite(distance(rng.normal(size=(400_000, 3)).astype("f"))).mean()
    assert np.isclose((seen / np.array(ds.pdf)).mean(), solid_angle, rtol=0.04)


def fields_of(si):
    return [si.t, *si.p, *si.n, *si.sh_frame.n, *si.uv, *si.wi]


def moved(scene, start, amount):
    """Turns, swells and shifts the shape."""
    params = mi.traverse(scene)
    motion = mi.Transform4f().translate([amount, 0, -amount]).rotate([0, 1, 0], amount * 50).scale(1 + amount)
    if "it.to_world" in params:
        params["it.to_world"] = motion @ start.setdefault("value", mi.Transform4f(params["it.to_world"]))
    elif "it.control_points" in params:
        x, y, z, r = start.setdefault("value", dr.unravel(mi.Point4f, params["it.control_points"]))
        params["it.control_points"] = dr.ravel(
            mi.Point4f(*(motion @ mi.Point3f(x, y, z + amount * x * x)), r + amount * r * x)
        )
    else:
        points = start.setdefault("value", dr.unravel(mi.Point3f, params["it.vertex_positions"]))
        params["it.vertex_positions"] = dr.ravel(motion @ points)
        dr.scatter_add(params["it.vertex_positions"], amount, 0)
    if "it.grid" in params:
        params["it.grid"] = mi.TensorXf(distances()) + 0.1 * amount
    params.update()


@pytest.mark.parametrize("name", NAMES)
def test_derivatives_are_finite_differences(name, tmp_path):
    """Of the point that a ray meets, as the shape and the ray move at once."""
    scene, start, step = scene_of(describe(name, tmp_path)), {}, 1e-3

    def meet(amount):
        moved(scene, start, amount)
        ray = as_ray(*aimed_rays(200))
        ray.o.y += amount
        ray.d.x += amount * 0.1
        return scene.ray_intersect(ray)

    def values(amount):
        si = meet(dr.opaque(mi.Float, amount))
        dr.eval(fields_of(si))
        return np.nan_to_num(np.array(fields_of(si), np.float64), posinf=0)

    before, middle, after = values(-step), values(0), values(step)
    smooth = (middle[0] > 0) & (abs(before + after - 2 * middle).max(0) < 0.05 * step)
    assert smooth.sum() > 30
    expected = (after - before) / (2 * step) * smooth

    amount = dr.opaque(mi.Float, 0)
    dr.enable_grad(amount)
    outputs = [mi.Float(x) for x in fields_of(meet(amount))]
    dr.set_grad(amount, 1)
    found = dr.forward_to(*outputs, flags=dr.ADFlag.ClearInterior)
    dr.eval(found)
    assert np.allclose(
        np.array([np.broadcast_to(x, 200) for x in found]) * smooth, expected, rtol=0.02, atol=0.02
    )

    dr.clear_grad(amount)
    weights = np.random.default_rng(4).random(expected.shape) * smooth
    for output, weight in zip(outputs, weights, strict=True):
        dr.clear_grad(output)
        dr.set_grad(output, mi.Float(weight))
    dr.enqueue(dr.ADMode.Backward, *outputs)
    dr.traverse(dr.ADMode.Backward)
    assert np.isclose(dr.grad(amount)[0], (weights * expected).sum(), atol=1e-3 * abs(expected).sum())


@pytest.mark.parametrize("name", ["sphere", "disk", "cylinder", "rectangle", *CURVES])
def test_tangents_are_the_derivatives_by_uv(name, tmp_path):
    shape, step = mi.load_dict(describe(name, tmp_path)), 1e-3
    uv = np.random.default_rng(5).uniform(0.1, 0.9, (2, 8))
    steps = np.array([[0, 0], [step, 0], [-step, 0], [0, step], [0, -step]]).T
    si = shape.eval_parameterization(
        (uv[:, None] + steps[..., None]).reshape(2, -1).astype("f"), mi.RayFlags.dNSdUV
    )
    dr.eval(si)
    assert np.allclose(np.array(si.uv)[:, :8], uv, atol=1e-5)
    for value, by_u, by_v in (si.p, si.dp_du, si.dp_dv), (si.sh_frame.n, si.dn_du, si.dn_dv):
        x = rows(value).reshape(5, 8, 3)
        assert np.allclose(rows(by_u)[:8], (x[1] - x[2]) / (2 * step), atol=5e-3)
        assert np.allclose(rows(by_v)[:8], (x[3] - x[4]) / (2 * step), atol=5e-3)


@pytest.mark.parametrize("name", ["sphere", "rectangle", "instance"])
def test_a_point_can_follow_its_shape_or_ignore_it(name, tmp_path):
    def derivatives(flag):
        scene, amount = scene_of(describe(name, tmp_path)), dr.opaque(mi.Float, 0)
        dr.enable_grad(amount)
        params = mi.traverse(scene)
        params["it.to_world"] = mi.Transform4f().scale(1 + amount) @ params["it.to_world"]
        params.update()
        si = scene.ray_intersect(as_ray(*aimed_rays(50)), mi.RayFlags.All | flag, False)
        dr.forward(amount)
        return np.array(si.p), np.array(dr.grad(si.p)), np.array(dr.grad(si.uv))

    p, motion, slide = derivatives(mi.RayFlags.FollowShape)
    assert p.any() and np.allclose(motion, p, atol=1e-4) and np.allclose(slide, 0, atol=1e-4)
    assert not derivatives(mi.RayFlags.DetachShape)[1].any()
