"""Tubes round curves: where rays meet them, their files and their parameters."""

import numpy as np
import pytest
from backlight import render as mi
from shape_zoo import CURVES, aimed_rays, as_ray, curve_file, filled_mesh, rows, scene_of, tube_triangles

KINDS = pytest.mark.parametrize("name", CURVES)


def tubes(name, folder, curves, **more):
    return {"type": name, "filename": curve_file(folder / "curves.txt", curves), **more}


def first_entries(corners, origins, directions):
    """Goes on through the faces that it meets from behind."""
    mesh = scene_of(filled_mesh(corners.reshape(-1, 3), np.arange(corners.size // 3).reshape(-1, 3)))
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    passed = np.zeros(len(origins), "f")
    for _ in range(3):
        pi = mesh.ray_intersect_preliminary(as_ray(origins + passed[:, None] * directions, directions))
        t = np.array(pi.t)
        behind = np.isfinite(t) & ((normals[np.array(pi.prim_index)] * directions).sum(1) > 0)
        found, passed = passed + t, np.where(behind, passed + t + 1e-4, passed)
    return found


@KINDS
def test_rays_end_where_they_do_on_a_fine_mesh(name, tmp_path):
    origins, directions = aimed_rays(20_000)
    si = scene_of(tubes(name, tmp_path, CURVES[name])).ray_intersect(as_ray(origins, directions))
    t, expected = np.array(si.t), first_entries(tube_triangles(name, CURVES[name], 48), origins, directions)
    hit = np.isfinite(t)
    assert hit.mean() > 0.3 and np.isclose(t, expected, atol=3e-3).mean() > 0.998
    assert np.allclose(rows(si.p)[hit], origins[hit] + t[hit, None] * directions[hit], atol=2e-4)
    assert (rows(si.n) * directions).sum(1)[hit].max() < 0.01


@KINDS
@pytest.mark.parametrize("radius", [0.2, 1e-3])
def test_no_ray_slips_through(name, radius, tmp_path):
    """Rays at the joints of a straight tube, from square to it to nearly along it."""
    rng, count = np.random.default_rng(1), 5000
    scene = scene_of(tubes(name, tmp_path, [[[x, 0, 0, radius] for x in range(-6, 7)]]))
    turn, aside = rng.random(count) * 2 * np.pi, rng.uniform(-0.99, 0.99, count) * radius
    lean = rng.choice([0, 1e-6, -1e-4, 0.01, -0.1, 1, 10], count)
    directions = np.stack([lean, np.cos(turn), np.sin(turn)], 1) / np.hypot(1, lean)[:, None]
    targets = np.stack([rng.integers(-4, 5, count) / 2, -aside * np.sin(turn), aside * np.cos(turn)], 1)
    pi = scene.ray_intersect_preliminary(as_ray(np.float32(targets - 3 * directions), np.float32(directions)))
    assert np.allclose(pi.t, 3 - np.sqrt(radius**2 - aside**2) * np.hypot(1, lean), atol=1e-4)


@KINDS
def test_repeated_points_and_no_radius_do_no_harm(name, tmp_path):
    curves = [
        [[-1, 0, 0, 0.3]] * 3 + [[1, 0, 0, 0.3]] * 3,
        [[0, 0, 0, 0]] * 4,
        [[0, y, 1, 0] for y in range(4)],
    ]
    origins, directions = aimed_rays(2000)
    si = scene_of(tubes(name, tmp_path, curves)).ray_intersect(as_ray(origins, directions))
    p, n = (rows(each)[np.array(si.is_valid())] for each in (si.p, si.n))
    spokes = p - np.clip(p, [-1, 0, 0], [1, 0, 0])
    assert len(p) > 500 and np.allclose(spokes, 0.3 * n, atol=1e-4)


@KINDS
def test_an_edit_may_change_every_size(name, tmp_path):
    scene = scene_of(tubes(name, tmp_path, CURVES[name], to_world=mi.ScalarTransform4f().scale(2)))
    params, points = mi.traverse(scene), np.concatenate(CURVES[name])
    assert np.allclose(params["it.control_points"], (points * [2, 2, 2, 1]).ravel())
    params["it.control_points"] = np.float32([[x, 0, 0, 0.5] for x in (-3, 1, 2, 3)]).ravel()
    with pytest.raises(RuntimeError, match=r"segment \d needs \d control points"):
        params.update()
    params["it.control_points"] = np.float32([[x, 0, 0, 0.5] for x in (-3, -1, 1, 3)]).ravel()
    params["it.segment_indices"] = [int(name == "linearcurve")]
    params.update()
    assert params["it.control_point_count"] == 4
    assert np.allclose(scene.ray_intersect(mi.Ray3f([0, 0, 2], [0, 0, -1])).t, 1.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no control points"),
        ("0 0 0 1\n1 0 0\n", r"curves.txt:2: a control point is four finite numbers"),
        ("0 0 0 1 5\n", "four finite numbers"),
        ("0 0 1e39 1\n", "four finite numbers"),
        ("0 0 0 -1\n", "radius is negative"),
        (
            "0 0 0 1\r\n" * 4 + " \r\n\n" + "0 0 0 1\n" * 3,
            r"curves.txt:9: a curve needs at least 4 control points, not 3",
        ),
    ],
)
def test_a_bad_file_is_refused_at_its_line(text, message, tmp_path):
    (tmp_path / "curves.txt").write_text(text)
    with pytest.raises(RuntimeError, match=message):
        mi.load_dict({"type": "bsplinecurve", "filename": str(tmp_path / "curves.txt")})


@KINDS
def test_a_curve_cannot_emit(name, tmp_path):
    with pytest.raises(RuntimeError, match=f"a {name} cannot be sampled"):
        mi.load_dict(tubes(name, tmp_path, CURVES[name], light={"type": "area"}))
