"""The shadows of instances and curves, against finite differences of pictures."""

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi
from moving_scenes import Rig, each_item, facing, glow, grow, shift
from shape_zoo import CURVES, curve_file, describe
from transport_scenes import load, matte, pose, rgb


def under_a_lamp(**casters):
    """The camera sees a wall, and the casters are behind it."""
    wall = {"type": "rectangle", "to_world": pose().scale(2), "bsdf": matte(0.7, 0.7, 0.7)}
    lamp = {"type": "rectangle", "to_world": facing([0, 0, 9]), **glow(rgb(100, 100, 100))}
    return load("direct_projective", wall=wall, lamp=lamp, **casters)


@pytest.mark.many_samples
def test_a_stretched_instance_and_its_members_move_their_shadows():
    ball = {"type": "sphere", "center": [0.5, 0, 0], "radius": 0.3}
    disk = {"type": "disk", "to_world": facing([-0.4, 0.1, 0], [0, 1, 3], 0.3)}
    place = pose().translate([0, 0, 5]).rotate([0.6, 0.8, 0], 30).scale([0.8, 1.7, 0.4])
    group = {"type": "shapegroup", "ball": ball, "disk": disk}
    it = {"type": "instance", "to_world": place, "of": {"type": "ref", "id": "group"}}
    motions = [
        ("it.to_world", grow(0, 1, 0)),
        ("group.ball.to_world", grow(1, 1, 1)),
        ("group.disk.to_world", shift(1, 0, 0)),
    ]
    rig = Rig(under_a_lamp(group=group, it=it), motions, 4096)
    assert np.allclose(rig.by_reverse(), rig.by_differences(0.04, 16384), rtol=0.05, atol=0.5)


@pytest.mark.parametrize("name", CURVES)
@pytest.mark.many_samples
def test_a_curve_moves_its_shadow(name, tmp_path):
    curves = [points * 0.7 + [0, 0, 5, 0] for points in CURVES[name]]
    scene = under_a_lamp(it={"type": name, "filename": curve_file(tmp_path / "curves.txt", curves)})
    swell = each_item(lambda values: values.reshape(-1, 4) * [0, 0, 0, 1])
    bend = each_item(lambda values: values.reshape(-1, 4) * [1, 0, 0, 0] + [0, 0.5, 0, 0])
    rig = Rig(scene, [("it.control_points", swell), ("it.control_points", bend)], 8192)
    assert np.allclose(rig.by_reverse(), rig.by_differences(0.04, 16384), rtol=0.05, atol=0.5)


def test_the_edges_of_an_sdfgrid_are_refused(tmp_path):
    scene = under_a_lamp(it=describe("sdfgrid", tmp_path))
    params = mi.traverse(scene)
    dr.enable_grad(params["it.grid"])
    params.update()
    with pytest.raises(RuntimeError, match=r'it\.grid.*silhouette of the shape "sdfgrid"'):
        dr.backward(mi.render(scene, params, spp=1))
