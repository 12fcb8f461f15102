"""Fitting a `to_world`. The target is the same scene with the true pose."""

from pathlib import Path

import numpy as np
from support import backlight, fitted

SCENE = """<scene version="3.0.0">
    <default name="eye" value="1, -5, 2"/><default name="x" value="0"/><default name="angle" value="20"/>
    <integrator type="direct_projective"><integer name="sppi" value="0"/></integrator>
    <sensor type="perspective" id="camera">
        <transform name="to_world"><lookat origin="$eye" target="0, 0, 0" up="0, 0, 1"/></transform>
        <film type="hdrfilm"><integer name="width" value="32"/><integer name="height" value="32"/></film>
    </sensor>
    <shape type="rectangle" id="card">
        <transform name="to_world">
            <scale x="1" y="0.6"/><rotate x="1" angle="90"/><rotate y="1" angle="$angle"/><translate x="$x"/>
        </transform>
    </shape>
    <shape type="sphere"><point name="center" value="1, -2, 0.3"/><float name="radius" value="0.3"/></shape>
    <shape type="sphere"><point name="center" value="-2, 3, 0"/><float name="radius" value="0.6"/></shape>
    <emitter type="constant"/>
</scene>"""


def fit(key, *wrong):
    Path("scene.xml").write_text(SCENE)
    backlight("render", "scene.xml", "--spp", 256, "-o", "target.exr")
    backlight("fit", "scene.xml", *wrong, "--target", "target.exr", "--param", key, "--steps", 150)
    return np.reshape(fitted()[key], (4, 4))


def test_a_camera_finds_its_place_and_stays_rigid():
    pose = fit("camera.to_world", "-Deye=1.5,-5.5,1.6")
    assert np.allclose(pose[:, 3], [1, -5, 2, 1], atol=0.08)
    assert np.allclose(pose[:3, :3].T @ pose[:3, :3], np.eye(3), atol=1e-5)


def test_a_card_finds_its_place_and_keeps_its_size():
    pose = fit("card.to_world", "-Dx=0.3", "-Dangle=0")
    assert np.allclose(pose[:3, 3], 0, atol=0.08)
    assert np.allclose(pose[:3, 0], [np.cos(np.radians(20)), 0, -np.sin(np.radians(20))], atol=0.1)
    assert np.allclose(np.linalg.norm(pose[:3, :3], axis=0), [1, 0.6, 1], atol=1e-5)
