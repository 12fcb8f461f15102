"""The built-in `prb`, as a class to derive from."""

from typing import Any

from .... import jit as dr
from ..._types import types
from .common import RBIntegrator

__all__ = ["PRBIntegrator"]


class PRBIntegrator(RBIntegrator):
    """Its `sample` calls the built-in path tracer. Until a subclass replaces a step, so do its pictures."""

    def _built_in(self) -> Any:
        depth = -1 if self.max_depth >= 2**31 else self.max_depth
        settings = {"max_depth": depth, "rr_depth": self.rr_depth, "hide_emitters": self.hide_emitters}
        return types.load_dict({"type": "prb", **settings})

    def _renderer(self) -> Any:
        steps = "sample", "sample_rays", "prepare", "aov_names"
        unchanged = all(getattr(type(self), step) is getattr(PRBIntegrator, step) for step in steps)
        return self._built_in() if unchanged else super()

    def render(self, *args: Any, **options: Any) -> Any:
        return self._renderer().render(*args, **options)

    def render_forward(self, *args: Any, **options: Any) -> Any:
        return self._renderer().render_forward(*args, **options)

    def render_backward(self, *args: Any, **options: Any) -> None:
        self._renderer().render_backward(*args, **options)

    def sample(  # type: ignore[override]
        self,
        mode: dr.ADMode,
        scene: Any,
        sampler: Any,
        ray: Any,
        δL: Any = None,
        state_in: Any = None,
        active: Any = True,
        **unused: Any,
    ) -> tuple[Any, Any, list[Any], Any]:
        with dr.resume_grad(when=mode != dr.ADMode.Primal):
            radiance, valid, _ = self._built_in().sample(scene, sampler, dr.detach(ray), None, active)
            result = radiance
            if mode == dr.ADMode.Forward:
                result = dr.forward_to(radiance, flags=dr.ADFlag.ClearInterior | dr.ADFlag.AllowNoGrad)
            elif mode == dr.ADMode.Backward:
                dr.backward_from(δL * radiance, flags=dr.ADFlag.Default | dr.ADFlag.AllowNoGrad)
        return dr.detach(result), valid, [], dr.detach(radiance)
