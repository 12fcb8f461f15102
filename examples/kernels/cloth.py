"""Recovers a cloth's stiffness from one picture, by a gradient through the shading and the simulation.

Saves the first guess, the result and the goal side by side.
"""

# A kernel's annotations are types of the kernel language, which mypy does not know.
# mypy: disable-error-code="type-arg, valid-type, index, misc"

import math
from typing import Any

import numpy as np
from backlight import jit as dr
from backlight import kernels as wp
from backlight import render as mi

mi.set_variant("llvm_ad_rgb")

N = 21  # particles along a side
STEPS, DT, DRAG = 120, 0.01, 8.0
STIFFNESS, GUESS = 800.0, 2400.0

# --- The simulation: particles on springs, held at the four corners ---


@wp.kernel
def advance(
    stiffness: wp.array[float],
    x: wp.array2d[wp.vec3],
    v: wp.array2d[wp.vec3],
    next_x: wp.array2d[wp.vec3],
    next_v: wp.array2d[wp.vec3],
) -> None:
    i, j = wp.tid()
    pull = wp.vec3(0.0, 0.0, -2.0) - DRAG * v[i, j]
    for di in range(-1, 2):
        for dj in range(-1, 2):
            if (di != 0 or dj != 0) and 0 <= i + di < N and 0 <= j + dj < N:
                spring = x[i + di, j + dj] - x[i, j]
                rest = wp.sqrt(float(di * di + dj * dj)) * 2.0 / float(N - 1)
                pull += stiffness[0] * (1.0 - rest / wp.length(spring)) * spring
    is_held = i % (N - 1) == 0 and j % (N - 1) == 0
    velocity = wp.vec3() if is_held else v[i, j] + DT * pull
    next_v[i, j] = velocity
    next_x[i, j] = x[i, j] + DT * velocity


FLAT = np.stack([*np.meshgrid(*[np.linspace(-1, 1, N)] * 2, indexing="ij"), np.zeros((N, N))], axis=-1)


@wp.as_jit
def hang(stiffness: Any) -> Any:
    x, v = wp.array(FLAT, dtype=wp.vec3), wp.zeros((N, N), dtype=wp.vec3)
    for _ in range(STEPS):
        after = [wp.empty_like(x, requires_grad=True) for _ in range(2)]
        wp.launch(advance, (N, N), inputs=[stiffness, x, v], outputs=after)
        x, v = after
    return x


# --- The picture ---


class Lit(mi.ad.integrators.common.ADIntegrator):
    """The light that comes straight from a lamp. Written on arrays, it is differentiable in the vertices."""

    def sample(self, scene: Any, sampler: Any, ray: Any, **_: Any) -> Any:
        hit = scene.ray_intersect(ray)
        lamp, light = scene.sample_emitter_direction(hit, sampler.next_2d(), False, hit.is_valid())
        colour = hit.bsdf().eval(mi.BSDFContext(), hit, hit.to_local(lamp.d), hit.is_valid())
        return colour * light, hit.is_valid(), [], None


def cloth() -> Any:
    silk = {
        "type": "roughplastic",
        "alpha": 0.25,
        "diffuse_reflectance": {"type": "rgb", "value": [0.7, 0.1, 0.15]},
    }
    properties = mi.Properties()
    properties["bsdf"] = mi.load_dict(silk)
    mesh = mi.Mesh("cloth", N * N, 2 * (N - 1) ** 2, has_vertex_normals=True, props=properties)
    corners = np.arange(N * N).reshape(N, N)[:-1, :-1].reshape(-1, 1)
    parts = mi.traverse(mesh)
    parts["faces"] = (corners + np.array([0, N, N + 1, 0, N + 1, 1])).ravel()
    parts["vertex_positions"] = FLAT.ravel()
    parts.update()
    return mesh


mi.register_integrator("lit", Lit)
scene = mi.load_dict({
    "type": "scene",
    "integrator": {"type": "lit"},
    "camera": {
        "type": "perspective",
        "fov": 44,
        "to_world": mi.ScalarTransform4f().look_at([1.2, -3.2, 2.4], [0, 0, -0.55], [0, 0, 1]),
        "film": {"type": "hdrfilm", "width": 160, "height": 120, "pixel_format": "rgba"},
    },
    "cloth": cloth(),
    "sun": {"type": "directional", "direction": [1, -0.3, -1], "irradiance": 4.0},
})  # fmt: skip
params = mi.traverse(scene)


def photograph(stiffness: Any, spp: int = 16) -> Any:
    params["cloth.vertex_positions"] = hang(stiffness).array
    params.update()
    return mi.render(scene, params, spp=spp)


def error(image: Any, goal: Any) -> Any:
    """Only where both show cloth: the movement of its outline has no gradient."""
    both = dr.detach(image[:, :, 3:] * goal[:, :, 3:]) > 0.999
    return dr.mean(dr.select(both, dr.square(image - goal), 0), axis=None)


if __name__ == "__main__":
    goal, guess = photograph(mi.Float(STIFFNESS)), photograph(mi.Float(GUESS))
    adam = mi.ad.Adam(lr=0.2, beta_1=0.5, params={"log": mi.Float(math.log(GUESS))})
    for _ in range(20):
        dr.backward(error(photograph(dr.exp(adam["log"]), spp=1), goal))
        adam.step()
    found = dr.exp(dr.detach(adam["log"]))
    print(f"the stiffness went from {GUESS:.0f} to {found[0]:.0f}, and is really {STIFFNESS:.0f}")
    mi.util.write_bitmap("cloth.png", dr.concat([guess, photograph(found), goal], axis=1)[:, :, :3])
