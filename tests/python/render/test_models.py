"""glTF, and OBJ with its materials, against the same scenes written out in full."""

import numpy as np
import pytest
from backlight import render as mi
from model_files import SQUARE, UVS, Gltf, png


def triangles(mesh):
    params = mi.traverse(mesh)
    return np.array(params["vertex_positions"]).reshape(-1, 3)[np.array(params["faces"]).reshape(-1, 3)]


def load(path, **more):
    return mi.load_dict({"type": "gltf", "filename": path, **more})


def values(scene):
    return {key: np.array(value).squeeze() for key, value in mi.traverse(scene).items() if "to_" not in key}


def linear(code):
    return ((np.array(code) / 255 + 0.055) / 1.055) ** 2.4


CLEAN = np.array(SQUARE)[[[0, 1, 2], [0, 2, 3]]]


@pytest.mark.parametrize(("name", "embed"), [("a.glb", False), ("a.gltf", False), ("a.gltf", True)])
def test_each_container_holds_the_same_mesh(tmp_path, name, embed):
    g = Gltf()
    mesh = load(g.show(g.square()).write(tmp_path / name, embed))
    np.testing.assert_array_equal(triangles(mesh), CLEAN)
    np.testing.assert_array_equal(mi.traverse(mesh)["vertex_texcoords"], np.ravel(UVS))
    assert not mesh.has_vertex_normals()


def interleaved(g):
    view = g.view(np.hstack([UVS, SQUARE]).astype("f4").tobytes(), byteStride=20)
    return g.add("accessors", bufferView=view, byteOffset=8, componentType=5126, count=4, type="VEC3")


def sparse(g):
    places, rows = g.view(bytes([1, 3])), g.view(np.array(SQUARE, "f4")[[1, 3]].tobytes())
    changes = {
        "count": 2,
        "indices": {"bufferView": places, "componentType": 5121},
        "values": {"bufferView": rows},
    }
    return g.accessor(np.array(SQUARE) * [[1], [7], [1], [0]], sparse=changes)


LAYOUTS = {
    "no indices": lambda g: {"attributes": {"POSITION": g.accessor(CLEAN.reshape(6, 3))}},
    "fan": lambda g: {"attributes": {"POSITION": g.accessor(SQUARE)}, "mode": 6},
    "strip": lambda g: g.square(indices=g.accessor([1, 2, 0, 3], "u1"), mode=5),
    "interleaved": lambda g: g.square(attributes={"POSITION": interleaved(g)}),
    "sparse": lambda g: g.square(attributes={"POSITION": sparse(g)}),
    "quantised": lambda g: g.square(
        attributes={"POSITION": g.accessor(np.array(SQUARE) * 32767, "i2", normalized=True)}
    ),
    "shared vertices": lambda g: {
        "attributes": {"POSITION": g.accessor([[9, 9, 9]] * 5 + SQUARE)},
        "indices": g.accessor([5, 6, 7, 5, 7, 8], "u4"),
    },
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_square_facing_forwards(tmp_path, layout):
    g = Gltf()
    t = triangles(load(g.show(LAYOUTS[layout](g)).write(tmp_path / "a.glb")))
    np.testing.assert_array_equal(np.cross(t[:, 1] - t[:, 0], t[:, 2] - t[:, 0]), [[0, 0, 4]] * 2)
    np.testing.assert_array_equal(np.unique(t.reshape(-1, 3), axis=0), np.unique(SQUARE, axis=0))


def test_nodes_compose_and_a_mirror_keeps_the_front(tmp_path):
    g = Gltf()
    child = g.add(
        "nodes", mesh=g.add("meshes", primitives=[g.square()]), scale=[-2, 1, 1], translation=[0, 0, 1]
    )
    turned = g.add("nodes", children=[child], rotation=[0, np.sqrt(0.5), 0, np.sqrt(0.5)])
    g.root(children=[turned], matrix=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 5, 0, 1])
    path = g.write(tmp_path / "a.glb")
    for mesh in load(path), mi.load_file(path).shapes()[0]:
        t = triangles(mesh)
        np.testing.assert_allclose([t.min((0, 1)), t.max((0, 1))], [[1, 4, -2], [1, 6, 2]], atol=1e-6)
        np.testing.assert_allclose(np.cross(t[:, 1] - t[:, 0], t[:, 2] - t[:, 0]), [[8, 0, 0]] * 2, atol=1e-5)
    np.testing.assert_array_equal(triangles(load(path, shape_index=0)), CLEAN)


def test_a_material_takes_its_channels_times_its_factors(tmp_path):
    g = Gltf()
    pbr = {
        "baseColorTexture": g.texture([[[200, 100, 50, 255], [200, 100, 50, 100]]] * 2),
        "baseColorFactor": [0.5, 1, 1, 1],
        "metallicRoughnessTexture": g.texture([[[0, 51, 255]] * 2] * 2),
        "metallicFactor": 0.25,
    }
    g.show(g.square(material=g.add("materials", name="Leaf.001", pbrMetallicRoughness=pbr, alphaMode="MASK")))
    found = values(mi.load_file(g.write(tmp_path / "a.glb")))
    inner = "Leaf_001.nested_bsdf.brdf_0"
    np.testing.assert_allclose(
        found[f"{inner}.base_color.data"][0, 0], linear([200, 100, 50]) * [0.5, 1, 1], rtol=1e-5
    )
    np.testing.assert_allclose(found[f"{inner}.roughness.data"], np.full((2, 2), 0.2), rtol=1e-6)
    np.testing.assert_allclose(found[f"{inner}.metallic.data"], np.full((2, 2), 0.25))
    np.testing.assert_array_equal(found["Leaf_001.opacity.data"], [[1, 0], [1, 0]])


def test_a_camera_sees_a_glowing_picture_upright(tmp_path):
    g, picture = Gltf(), [[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]]
    glow = g.add("materials", emissiveFactor=[1, 1, 0.5], emissiveTexture=g.texture(picture))
    g.show(g.square(material=glow))
    lens = {"yfov": np.pi / 2, "aspectRatio": 2, "znear": 0.1}
    g.root(camera=g.add("cameras", type="perspective", perspective=lens), translation=[0, 0, 1])
    image = np.array(mi.render(mi.load_file(g.write(tmp_path / "a.glb")), spp=1))
    assert image.shape == (384, 768, 3)
    np.testing.assert_allclose(
        image[[[10], [374]], [202, 566]], np.array(picture) / 255 * [1, 1, 0.5], atol=1e-5
    )
    assert image[:, :185].max() == 0


def test_lights_and_instances_stand_where_their_nodes_do(tmp_path):
    g = Gltf()
    g.show(g.square(), name="tile").root(mesh=0, name="tile", translation=[5, 0, 0])
    g.json["extensions"] = {
        "KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 8, "color": [1, 0.5, 1]}]}
    }
    g.root(extensions={"KHR_lights_punctual": {"light": 0}}, translation=[5, 0, 2])
    scene = mi.load_file(g.write(tmp_path / "a.glb"))
    assert [shape.id() for shape in scene.shapes()] == ["tile", "tile_1"]
    hit = scene.ray_intersect(mi.Ray3f([5, 0, 1], [0, 0, -1]))
    _, light = scene.sample_emitter_direction(hit, [0.5, 0.5], False)
    np.testing.assert_allclose(np.ravel(light), [2, 1, 2], rtol=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda j: j["accessors"][0].update(count=10**9),
            r"meshes\[0\]: an accessor promises 1000000000 rows",
        ),
        (lambda j: j["accessors"][0].update(count=3), "uses vertex 3 of 3"),
        (lambda j: j["bufferViews"][0].update(byteOffset=10**6), "past the end"),
        (lambda j: j["nodes"][0].update(children=[0]), "reached twice"),
        (lambda j: j["nodes"][0].update(mesh=4), r"meshes\[4\], of 1"),
        (
            lambda j: j.update(extensionsRequired=["KHR_draco_mesh_compression"]),
            "needs the extension KHR_draco",
        ),
        (lambda j: j["asset"].update(version="1.0"), "glTF 1.0"),
        (
            lambda j: j["accessors"][2].update(count=3 * 10**8) or j["accessors"][2].pop("bufferView"),
            "more than 64",
        ),
    ],
)
def test_a_broken_gltf_is_refused_by_name(tmp_path, change, message):
    g = Gltf()
    change(g.show(g.square()).json)
    with pytest.raises(RuntimeError, match=f"a.glb: .*{message}"):
        load(g.write(tmp_path / "a.glb"))


ROOM = """mtllib my room.mtl
v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0
f 1 2 3
usemtl wood\nf 1/1 2/1 4/1
usemtl lamp\nf 1 3 4
usemtl wood\nf 2/1 3/1 4/1
usemtl gloss\nf 1 2 3 4
"""
PAINTS = r"""# exported
newmtl wood
  Kd 0.6 0.6 0.6
  map_Kd -s 2 2 1 C:\Users\me\Oak Planks.png
newmtl lamp
  Kd 0 0 0
  Ke 5 4 3 # warm
newmtl gloss
  Kd 0.1 0.2 0.3
  Ks 0.5
  Ns 30
  d 0.25
"""


@pytest.fixture
def room(tmp_path):
    (tmp_path / "textures").mkdir()
    (tmp_path / "textures" / "oak planks.png").write_bytes(png([[[200, 100, 50]] * 2] * 2))
    (tmp_path / "my room.mtl").write_text(PAINTS, newline="\r\n")
    (tmp_path / "room.obj").write_text(ROOM, encoding="utf-16")
    return {"type": "obj", "filename": str(tmp_path / "room.obj"), "materials": True}


def test_an_obj_file_brings_its_materials_on_request(room):
    lifted = {**room, "to_world": mi.ScalarTransform4f().translate([0, 0, 2])}
    scene = mi.load_dict({"type": "scene", "a": lifted})
    faces = {shape.id(): shape.face_count() for shape in scene.shapes()}
    assert faces == {"a_room_default": 1, "a_room_gloss": 2, "a_room_lamp": 1, "a_room_wood": 2}
    assert scene.bbox().min[2] == 2
    found = values(scene)
    np.testing.assert_allclose(
        found["a_wood.brdf_0.reflectance.data"][0, 0], linear([200, 100, 50]), rtol=1e-5
    )
    np.testing.assert_allclose(found["a_room_lamp.emitter.radiance.value"], [5, 4, 3])
    np.testing.assert_allclose(found["a_gloss.nested_bsdf.brdf_0.roughness.value"], 0.5)
    np.testing.assert_allclose(found["a_gloss.opacity.value"], 0.25)
    assert mi.load_dict({**room, "materials": False}).face_count() == 6


def test_materials_are_refused_where_they_would_be_lost(room, tmp_path):
    with pytest.raises(RuntimeError, match="directly in a scene"):
        mi.load_dict(room)
    with pytest.raises(RuntimeError, match="takes no bsdf"):
        mi.load_dict({"type": "scene", "a": {**room, "bsdf": {"type": "diffuse"}}})
    (tmp_path / "textures" / "oak planks.png").unlink()
    with pytest.raises(RuntimeError, match=r"my room.mtl:4: cannot find .*Oak Planks"):
        mi.load_dict({"type": "scene", "a": room})
