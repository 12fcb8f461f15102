"""A BSDF in Python, whose colour shifts towards its rim. It joins the built-in ones in the same kernels."""

from typing import Any

from backlight import jit as dr
from backlight import render as mi
from studio import studio

mi.set_variant("llvm_ad_rgb")


class Pearl(mi.BSDF):  # type: ignore[misc]
    def __init__(self, props: Any) -> None:
        super().__init__(props)
        self.facing, self.rim = mi.Color3f(props["facing"]), mi.Color3f(props["rim"])
        self.m_flags = mi.BSDFFlags.DiffuseReflection | mi.BSDFFlags.FrontSide
        self.m_components = [self.m_flags]

    def colour(self, si: Any, wo: Any) -> Any:
        return dr.lerp(self.rim, self.facing, si.wi.z * wo.z)

    def pdf(self, ctx: Any, si: Any, wo: Any, active: Any = True) -> Any:
        return dr.select((si.wi.z > 0) & (wo.z > 0), wo.z / dr.pi, 0)

    def eval(self, ctx: Any, si: Any, wo: Any, active: Any = True) -> Any:
        return self.colour(si, wo) * self.pdf(ctx, si, wo)

    def sample(self, ctx: Any, si: Any, sample1: Any, sample2: Any, active: Any = True) -> tuple[Any, Any]:
        pick = mi.BSDFSample3f(mi.warp.square_to_cosine_hemisphere(sample2))
        pick.pdf, pick.sampled_type = self.pdf(ctx, si, pick.wo), +mi.BSDFFlags.DiffuseReflection
        return pick, self.colour(si, pick.wo)

    def traverse(self, callback: Any) -> None:
        callback.put("facing", self.facing, mi.ParamFlags.Differentiable)
        callback.put("rim", self.rim, mi.ParamFlags.Differentiable)


mi.register_bsdf("pearl", Pearl)
scene = studio({"type": "pearl", "facing": [0.9, 0.5, 0.6], "rim": [0.1, 0.5, 0.7]})

params = mi.traverse(scene)
dr.enable_grad(params["ball.bsdf.rim"])
image = mi.render(scene, params, spp=64)
dr.forward(params["ball.bsdf.rim"])
mi.util.write_bitmap("python_bsdf.png", dr.concat([image, dr.grad(image)], axis=1))
print("saved the picture, and beside it its derivative in the rim's colour")
