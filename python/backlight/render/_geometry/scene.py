"""A scene, and the rays that meet its shapes."""

from functools import reduce
from operator import or_
from textwrap import indent
from typing import Any

from ... import jit as dr
from .._core.flags import RayFlags
from .._endpoints import SceneLights
from .._objects import SceneBase
from .._types import types
from .contacts import is_occluded, surface_interaction, trace
from .shape import box_of
from .silhouettes import SceneSilhouettes


class Scene(SceneLights, SceneSilhouettes, SceneBase):
    """In its queries `coherent` and the arguments that reorder threads are hints, which change nothing."""

    def ray_intersect_preliminary(
        self,
        ray: Any,
        coherent: Any = False,
        reorder: bool = False,
        reorder_hint: Any = 0,
        reorder_hint_bits: int = 0,
        active: Any = True,
    ) -> Any:
        """What each ray meets first. It has no derivatives."""
        return trace(self, ray, active)

    def ray_intersect(self, ray: Any, *rest: Any, **named: Any) -> Any:
        """The point that each ray meets first, with derivatives by the ray and the shapes.

        After the ray comes `active`; or `ray_flags`, `coherent` and `active`; or those with `reorder`,
        `reorder_hint` and `reorder_hint_bits` before the last.
        """
        hints = ("reorder", "reorder_hint", "reorder_hint_bits")
        if len(rest) == 1 and not named:
            given = {"active" if dr.is_mask_v(rest[0]) else "ray_flags": rest[0]}
        else:
            given = dict(
                zip(
                    ("ray_flags", "coherent", *(hints if len(rest) > 3 else ()), "active"), rest, strict=False
                )
            )
        if (
            len(rest) > 6
            or named.keys() - {"ray_flags", "coherent", "active", *hints}
            or named.keys() & given
        ):
            raise TypeError("ray_intersect(): incompatible function arguments")
        given |= named
        pi = trace(self, ray, given.get("active", True))
        return surface_interaction(pi, ray, given.get("ray_flags", RayFlags.All), True, scene=self)

    ray_intersect_naive = ray_intersect

    def ray_test(self, ray: Any, *rest: Any, coherent: Any = False, active: Any = True) -> Any:
        """Whether each ray meets anything. After the ray comes `active`, or `coherent` and `active`."""
        if len(rest) > 2:
            raise TypeError("ray_test(): incompatible function arguments")
        return is_occluded(self, ray, rest[-1] if len(rest) == 2 or (rest and active is True) else active)

    def shapes(self) -> list[Any]:
        return self._objects("shape")

    def shapes_dr(self) -> Any:
        return types.ShapePtr(self.shapes()) if types.jit else self.shapes()

    def shape_types(self) -> int:
        return reduce(or_, (shape.shape_type() for shape in self.shapes()), 0)

    def shapes_grad_enabled(self) -> bool:
        return any(shape.parameters_grad_enabled() for shape in self.shapes())

    def bbox(self) -> Any:
        return box_of(self)

    def integrator(self) -> Any:
        """None if its description has none."""
        return next(iter(self._objects("integrator")), None)

    def to_string(self) -> str:
        children = [*self._objects("integrator"), *self._objects("sensor"), *self.shapes()]
        children += [light for light in self._objects("emitter") if light.get_shape() is None]
        return "Scene[\n  children = [\n" + indent(",\n".join(map(str, children)), "    ") + "\n  ]\n]"
