"""The distributions of normals that the rough BSDFs use, from `plugins/microfacet.h`."""

from typing import Any

from ... import jit as dr
from .._types import types
from .flags import MicrofacetType
from .formulas import formula
from .struct import describe

__all__ = ["MicrofacetDistribution"]


def _from_properties(props: Any) -> tuple[Any, ...]:
    name = props.get("distribution", "beckmann").lower()
    if name not in ("beckmann", "ggx"):
        raise RuntimeError(f'the distribution "{name}" is neither "beckmann" nor "ggx"')
    if ("alpha_u" in props) != ("alpha_v" in props) or ("alpha" in props and "alpha_u" in props):
        raise RuntimeError('a distribution takes either "alpha", or both "alpha_u" and "alpha_v"')
    alphas = [props["alpha_u"], props["alpha_v"]] if "alpha_u" in props else [props.get("alpha", 0.1)]
    return MicrofacetType(name == "ggx"), *alphas, props.get("sample_visible", True)


class MicrofacetDistribution:
    """Made as `(type, alpha)` or `(type, alpha_u, alpha_v)`, then `sample_visible`; or from `Properties`."""

    def __init__(self, type: Any, *args: Any, sample_visible: bool = True, **named: Any) -> None:
        if not isinstance(type, int):
            type, *args = _from_properties(type)  # type: ignore[assignment]
        alphas = [*args, *(named.pop(key) for key in ("alpha", "alpha_u", "alpha_v") if key in named)]
        if alphas and isinstance(alphas[-1], bool):
            sample_visible = alphas.pop()
        if named or len(alphas) not in (1, 2):
            raise TypeError("a MicrofacetDistribution takes a type, one or two alphas, and sample_visible")
        self._type, self._visible = MicrofacetType(type), sample_visible
        self._alpha = types.Vector2f(alphas[0], alphas[-1])

    def _call(self, method: str, result: str, *args: Any) -> Any:
        # The type and the way of sampling are in the name, so that only their own code is compiled.
        name = f"facets.{self._type.name.lower()}_{'visible' if self._visible else 'all'}_{method}"
        return formula(name, result, self._alpha, *args)

    def type(self) -> MicrofacetType:
        return self._type

    def sample_visible(self) -> bool:
        return self._visible

    def alpha_u(self) -> Any:
        return types.Float(self._alpha.x)

    alpha = alpha_u

    def alpha_v(self) -> Any:
        return types.Float(self._alpha.y)

    def is_isotropic(self) -> bool:
        return bool(dr.all(self._alpha.x == self._alpha.y))

    def is_anisotropic(self) -> bool:
        return not self.is_isotropic()

    def scale_alpha(self, value: Any) -> None:
        self._alpha = self._alpha * value

    def eval(self, m: Any) -> Any:
        return self._call("eval", "Float", types.Vector3f(m))

    def pdf(self, wi: Any, m: Any) -> Any:
        return self._call("pdf", "Float", types.Vector3f(wi), types.Vector3f(m))

    def sample(self, wi: Any, sample: Any) -> tuple[Any, Any]:
        """A normal and its density."""
        m = self._call("sample", "Normal3f", types.Vector3f(wi), types.Point2f(sample))
        return m, self.pdf(wi, m)

    def smith_g1(self, v: Any, m: Any) -> Any:
        return self._call("masking", "Float", types.Vector3f(v), types.Vector3f(m))

    def G(self, wi: Any, wo: Any, m: Any) -> Any:
        return self.smith_g1(wi, m) * self.smith_g1(wo, m)

    def __repr__(self) -> str:
        members = {"type": self._type.name, "alpha": self._alpha, "sample_visible": self._visible}
        return describe("MicrofacetDistribution", **members)
