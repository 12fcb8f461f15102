"""Dictionaries, XML and plugins in Python become the objects that they describe."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from backlight import jit as dr
from backlight import render as mi


def rgb(*value):
    return {"type": "rgb", "value": value}


def value(node, key):
    return np.array(mi.traverse(node)[key]).squeeze()


def test_values_of_every_form_are_read(variant):
    pose = mi.ScalarTransform4f().translate([1, 2, 3])
    scene = mi.load_dict({
        "type": "scene",
        "a": {"type": "point", "position": np.array([1, 2, 3]), "intensity": rgb(4, 5, 6)},
        "b": {"type": "sphere", "to_world": pose, "p": {"type": "diffuse", "reflectance": np.float32(0.25)}},
        "c": {"type": "rectangle", "to_world": np.array(pose.matrix), "flip_normals": np.True_},
        "d": {"type": "constant", "radiance": mi.Color3f(7, 8, 9)},
    })  # fmt: skip
    assert value(scene, "a.position").tolist() == [1, 2, 3]
    assert value(scene, "a.intensity.value").tolist() == [4, 5, 6]
    assert value(scene, "b.bsdf.reflectance.value") == 0.25
    assert value(scene, "d.radiance.value").tolist() == [7, 8, 9]
    for key in "b.to_world", "c.to_world":
        assert np.array(mi.traverse(scene)[key].translation()).ravel().tolist() == [1, 2, 3]


def test_equal_materials_keep_their_keys_and_a_shared_one_has_one():
    red = {"type": "diffuse", "reflectance": rgb(1, 0, 0)}
    scene = mi.load_dict({
        "a": {"type": "sphere", "bsdf": red},
        "b": {"type": "sphere", "bsdf": red},
        "c": {"type": "sphere", "bsdf": {"type": "ref", "id": "a.bsdf"}},
        "d": {"type": "sphere", "id": "e", "bsdf": {**red, "id": "named"}},
        "f": {"type": "sphere", "bsdf": {"type": "ref", "id": "named"}},
    })  # fmt: skip
    assert [key for key in mi.traverse(scene).keys() if "bsdf" in key] == [  # noqa: SIM118
        f"{name}.bsdf.reflectance.value" for name in "abe"
    ]


def test_an_object_is_shared_by_scenes_and_outlives_them():
    paint = mi.load_dict({"type": "diffuse", "reflectance": 0.25})
    scenes = [mi.load_dict({"ball": {"type": "sphere", "paint": paint}}) for _ in range(2)]
    assert scenes[0]._objects("shape")[0]._child("bsdf") is paint
    mi.traverse(scenes[0]).update({"ball.bsdf.reflectance.value": 0.75})
    assert value(scenes[1], "ball.bsdf.reflectance.value") == 0.75
    del scenes
    assert value(paint, "reflectance.value") == 0.75


def test_an_area_light_stands_alone_but_not_in_a_scene():
    lamp = mi.load_dict({"type": "area"})
    with pytest.raises(RuntimeError, match="must belong to a shape"):
        mi.load_dict({"lamp": lamp})
    shape = mi.load_dict({"type": "sphere", "lamp": lamp})
    with pytest.raises(RuntimeError, match="only one shape"):
        mi.load_dict({"type": "cube", "lamp": lamp})
    assert lamp._child("shape") is shape
    del shape
    assert lamp._child("shape") is None


def test_a_picture_in_memory_loses_its_alpha_and_keeps_its_gradient():
    pixels = np.random.default_rng(0).random((2, 3, 4), np.float32)
    tensor = mi.TensorXf(pixels)
    dr.enable_grad(tensor)
    data = mi.traverse(mi.load_dict({"type": "bitmap", "data": tensor, "raw": True}))["data"]
    assert np.array_equal(data, pixels[..., :3])
    dr.backward(dr.sum(data * data, axis=None))
    assert np.allclose(dr.grad(tensor), 2 * pixels * [1, 1, 1, 0])


def test_xml_takes_defines_and_any_root(tmp_path):
    text = '<bsdf version="3.0.0" type="diffuse" id="x"><float name="reflectance" value="$grey"/></bsdf>'
    (tmp_path / "paint.xml").write_text(text)
    for paint in mi.load_string(text, grey=0.125), mi.load_file(tmp_path / "paint.xml", grey=0.125):
        assert (paint.id(), value(paint, "reflectance.value")) == ("x", 0.125)


def test_files_are_found_through_the_resolver_or_the_scene(tmp_path):
    (tmp_path / "one.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    mesh = {"type": "obj", "filename": "one.obj"}
    scene = mi.load_dict({"here": {"type": "resources", "path": str(tmp_path)}, "a": mesh, "b": mesh})
    assert value(scene, "b.faces").tolist() == [0, 1, 2]
    with pytest.raises(OSError, match=r"one\.obj"):
        mi.load_dict(mesh)
    mi.file_resolver().append(tmp_path)
    try:
        assert len(value(mi.load_dict(mesh), "vertex_positions")) == 9
    finally:
        del mi.file_resolver()[-1]


@pytest.mark.parametrize(
    ("description", "words"),
    [
        ({"a": {"type": "sphere", "b": {"type": "difuse"}}}, 'a.b: unknown plugin "difuse".*"diffuse"'),
        ({"a": {"type": "sphere", "radios": 1}}, 'a: .*"radios".*"radius"'),
        ({"a": {"type": "sphere", "b": {"type": "ref", "id": "c"}}}, 'a.b: unknown id "c"'),
        ({"a": {"type": "twosided", "b": {"type": "ref", "id": "a"}}}, "circular"),
        ({"a": {"radius": 1}}, "a: an object needs a 'type'"),
        ({"a": {"type": "sphere", "center": None}}, "a.center: a NoneType"),
        ({"a.b": {"type": "sphere"}}, "without a '.'"),
        ({"type": "diffuse", "reflectance": rgb(1, 2)}, "reflectance: a colour has"),
        ({"type": "bitmap", "data": np.zeros((2, 2, 5))}, "four channels"),
        ({"a": {"type": "measured"}}, "not supported"),
    ],
)
def test_a_bad_description_says_where_and_why(description, words):
    with pytest.raises(RuntimeError, match=words):
        mi.load_dict(description)


def test_loading_does_not_drop_a_gradient_in_silence():
    colour = mi.Color3f(0.5)
    dr.enable_grad(colour)
    with pytest.raises(RuntimeError, match="lose its gradient"):
        mi.load_dict({"type": "diffuse", "reflectance": {"type": "rgb", "value": colour}})


def test_threads_load_scenes_that_share_an_object():
    paint = mi.load_dict({"type": "diffuse"})

    def radius(r):
        scene = mi.load_dict({"ball": {"type": "sphere", "radius": r, "paint": paint}})
        return mi.traverse(scene)["ball.to_world"].matrix[0][0][0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(radius, range(1, 41))) == list(range(1, 41))


@pytest.fixture
def recorder():
    class Recorder(mi.Object):
        _kind = "bsdf"

        def __init__(self, props):
            super().__init__(props)
            self.tint = props.get_texture("tint", 0.5)
            self.given = {name: props[name] for name in ("inner", "count", "extra") if name in props}

    mi.register_bsdf("recorder", Recorder)
    return Recorder


def test_a_plugin_in_python_is_given_its_properties(recorder):
    extra = object()
    made = mi.load_dict(
        {"type": "recorder", "tint": rgb(0, 1, 0), "inner": {"type": "diffuse"}, "count": 3, "extra": extra}
    )
    assert isinstance(made, recorder) and (made.given["count"], made.given["extra"]) == (3, extra)
    assert value(made.tint, "value").tolist() == [0, 1, 0]
    assert value(made.given["inner"], "reflectance.value") == 0.5
    text = '<bsdf version="3.0.0" type="recorder"><integer name="count" value="4"/></bsdf>'
    assert mi.load_string(text).given == {"count": 4}
    with pytest.raises(RuntimeError, match=r"unreferenced.*'tnit'"):
        mi.load_dict({"type": "recorder", "tnit": 1})


def test_a_plugin_lives_as_long_as_its_scene_even_in_a_cycle(recorder):
    scene = mi.load_dict({"ball": {"type": "sphere", "paint": {"type": "recorder", "count": 7}}})
    gc.collect()
    plugin = scene._objects("shape")[0]._child("bsdf")
    assert plugin.given == {"count": 7}
    plugin.scene, gone = scene, weakref.ref(plugin)
    del scene, plugin
    gc.collect()
    assert gone() is None
