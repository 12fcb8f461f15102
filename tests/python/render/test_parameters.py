"""Parameters are live, are updated together or not at all, and pass gradients on."""

import gc

import numpy as np
import pytest
from backlight import _native
from backlight import jit as dr
from backlight import render as mi
from backlight.render._objects import sync

COLOUR = "box.bsdf.reflectance.value"


@pytest.fixture
def scene():
    return mi.load_dict({
        "camera": {"type": "perspective", "film": {"type": "hdrfilm", "width": 4, "height": 2}},
        "box": {"type": "cube", "bsdf": {"type": "diffuse", "reflectance": {"type": "rgb", "value": 0.5}}},
        "photo": {"type": "bitmap", "data": np.full((2, 2, 3), 0.5), "raw": True},
        "sky": {"type": "constant", "radiance": {"type": "uniform", "value": 2}},
    })  # fmt: skip


def held(params, key):
    """What the library has, past anything that Python remembers."""
    field = params._entries[key].parameter
    return list(_native.field_numbers(field.handle, field.name))


def source(params, key):
    field = params._entries[key].parameter
    return _native.field_array(field.handle, field.name, mi.Float)


def test_types_are_those_of_mitsuba(scene):
    params = mi.traverse(scene)
    wanted = {
        COLOUR: mi.Color3f, "box.faces": mi.UInt32, "box.vertex_positions": mi.Float,
        "photo.data": mi.TensorXf, "photo.to_uv": mi.ScalarTransform3f, "sky.sampling_weight": float,
        "camera.to_world": mi.Transform4f, "camera.x_fov": mi.Float, "camera.near_clip": float,
        "camera.film.size": mi.ScalarVector2u,
    }  # fmt: skip
    assert {key: type(params[key]) for key in wanted} == wanted
    assert params.flags("box.faces") == mi.ParamFlags.NonDifferentiable
    assert COLOUR in repr(params) and dict(iter(params)).keys() == params.keys()


def test_assignments_and_edits_in_place_reach_the_library(variant, scene):
    params = mi.traverse(scene)
    alias = params[COLOUR]
    params[COLOUR] = [0.25, 0.5, 1]
    params["camera.film.size"].x = 8
    params["photo.data"][0, 0, 1] = 0.125
    changed = params.update()
    assert held(params, COLOUR) == np.ravel(alias).tolist() == [0.25, 0.5, 1]
    assert held(params, "camera.film.size") == list(params["camera.film.crop_size"]) == [8, 2]
    assert held(params, "photo.data")[:3] == [0.5, 0.125, 0.5]
    assert changed[0][1] == {"value"} and changed[-1] == (scene, {"box", "camera", "photo"})
    assert params.update() == []
    assert mi.traverse(scene)[COLOUR] is alias


def test_reading_through_numpy_is_no_edit(scene):
    params = mi.traverse(scene)
    views = np.asarray(params["box.vertex_normals"]), params["photo.data"].numpy()
    assert params.update() == [] and views[1][0, 0, 0] == 0.5


@pytest.mark.parametrize(
    ("key", "bad"),
    [
        ("box.faces", lambda: mi.UInt32(0, 1, 999)),
        ("box.vertex_positions", lambda: dr.full(mi.Float, np.nan, 72)),
        ("photo.data", lambda: dr.zeros(mi.TensorXf, (2, 2, 3, 1))),
        ("sky.sampling_weight", lambda: 0),
        ("camera.x_fov", lambda: mi.Float(30, 40)),
        ("camera.film.size", lambda: [0, 2]),
    ],
)
def test_a_rejected_update_changes_nothing(scene, key, bad):
    params = mi.traverse(scene)
    dr.enable_grad(params[COLOUR])
    params.update()
    before = {key: (held(params, key), str(value)) for key, value in params}
    params[COLOUR] = 0.125
    params[key] = bad()
    with pytest.raises(ValueError, match=key):
        params.update()
    assert {key: (held(params, key), str(value)) for key, value in params} == before
    assert dr.grad_enabled(params[COLOUR]) and params.update() == []


def test_a_mesh_and_a_picture_change_size(scene):
    params = mi.traverse(scene)
    normals = params["box.vertex_normals"]
    params["box.vertex_positions"] = np.float32([0, 0, 0, 0, 1, 0, 1, 0, 0])
    sync()  # which must not try half of the change
    params["box.faces"] = [0, 1, 2]
    params["photo.data"] = dr.ones(mi.TensorXf, (3, 5, 3))
    params.update()
    assert list(normals) == [0, 0, -1] * 3
    assert held(params, "photo.data") == [1] * 45 and params["photo.data"].shape == (3, 5, 3)


@pytest.mark.parametrize("make", [lambda: mi.Float(0.25), lambda: mi.TensorXf([[0.25]])])
@pytest.mark.parametrize(("key", "count"), [(COLOUR, 3), ("sky.radiance.value", 1)])
def test_one_element_is_a_number_or_a_colour_and_keeps_its_gradient(scene, make, key, count):
    params, x = mi.traverse(scene), make()
    dr.enable_grad(x)
    params.update({key: x * 2, "no such key": 0})
    assert held(params, key) == [0.5] * count
    dr.backward(dr.sum(source(params, key)))
    assert np.ravel(dr.grad(x)).tolist() == [2 * count]


def test_a_gradient_enabled_without_an_update_is_seen(scene):
    params = mi.traverse(scene)
    dr.enable_grad(params[COLOUR].y, params["photo.data"])
    sync()
    dr.backward(dr.dot(source(params, COLOUR), mi.Float(1, 2, 3)) + dr.sum(source(params, "photo.data")))
    assert np.ravel(dr.grad(params[COLOUR])).tolist() == [0, 2, 0]
    assert np.all(dr.grad(params["photo.data"]).numpy() == 1)
    dr.disable_grad(params[COLOUR])
    sync()
    assert not dr.grad_enabled(source(params, COLOUR))


def test_a_gradient_survives_suspension_and_flows_both_ways_many_times(scene):
    params = mi.traverse(scene)
    dr.enable_grad(params[COLOUR])
    with dr.suspend_grad():
        sync()
    for times in 1, 2:
        dr.backward(dr.dot(source(params, COLOUR), mi.Float(1, 2, 3)))
        assert np.ravel(dr.grad(params[COLOUR])).tolist() == [times, 2 * times, 3 * times]
    assert list(dr.forward_to(source(params, COLOUR) * 2)) == [4, 8, 12]


def test_a_plain_number_does_not_drop_a_gradient_in_silence(scene):
    params, weight = mi.traverse(scene), mi.Float(2)
    dr.enable_grad(weight)
    params.update({"sky.sampling_weight": weight})
    assert dr.grad_enabled(source(params, "sky.sampling_weight"))
    params.update({"sky.sampling_weight": mi.Float(3)})
    assert params["sky.sampling_weight"] == 3.0 and type(params["sky.sampling_weight"]) is float


def test_keep_takes_patterns_anchored_at_the_start(scene):
    params = mi.traverse(scene)
    whole = params.copy()
    params.keep([r".*\.reflectance", "photo.d", "faces"])
    assert list(params.keys()) == [COLOUR, "photo.data"] and "box.faces" in whole


def test_a_plugin_in_python_has_parameters_too():
    class Plugin(mi.Object):
        def __init__(self):
            self.gain, self.count, self.told = mi.Float(1), 2, []
            self.inner = mi.load_dict({"type": "uniform", "value": 0.5})

        def traverse(self, callback):
            callback.put_parameter("gain", self.gain, mi.ParamFlags.Differentiable)
            callback.put("count", self.count, mi.ParamFlags.NonDifferentiable)
            callback.put_object("inner", self.inner, mi.ParamFlags.Differentiable)

        def parameters_changed(self, keys):
            self.told.append(keys)

    plugin = Plugin()
    params = mi.traverse(plugin)
    params.update({"gain": 3, "count": 4, "inner.value": 0.25})
    assert (plugin.gain[0], plugin.count, plugin.told) == (3, 4, [["count", "gain", "inner"]])
    assert plugin.gain.state == dr.VarState.Evaluated  # so that another value compiles nothing
    with pytest.raises(ValueError, match=r"inner\.value"):
        params.update({"gain": 5, "count": 6, "inner.value": np.inf})
    assert (plugin.gain[0], plugin.count, len(plugin.told)) == (3, 4, 1)


def test_a_callback_of_ones_own_sees_the_tree():
    class Lister(mi.TraversalCallback):
        def put_value(self, name, value, flags, cpptype):
            seen.append((name, value[0]))

        def put_object(self, name, node, flags):
            seen.append(name)
            node.traverse(self)

    seen = []
    mi.load_dict({"type": "diffuse", "reflectance": 0.25}).traverse(Lister())
    assert seen == ["reflectance", ("value", 0.25)]


def test_dropped_scenes_give_their_memory_back_without_a_collection():
    def live_bytes():
        return sum(row[3] for row in _native.memory_report())

    gc.collect()
    gc.disable()
    try:
        before = live_bytes()
        for _ in range(3):
            params = mi.traverse(mi.load_dict({"photo": {"type": "bitmap", "data": np.ones((64, 64, 3))}}))
            params.update({"photo.data": params["photo.data"] / 2})
        assert live_bytes() - before >= 64 * 64 * 12
        del params
        assert live_bytes() == before
    finally:
        gc.enable()
