"""The update rules. Below, g is a gradient and η the learning rate."""

import functools
import math
from collections.abc import Mapping
from typing import Any, ClassVar

from ... import _native
from .._base import Flat, Nested
from ._optimizer import Optimizer, factor
from ._parameter import Parameter, Rate

_apply = _native.apply


def _check(optimizer: Optimizer, upper: float, *names: str) -> None:
    for name in names:
        if not 0 <= getattr(optimizer, name) < upper:
            raise ValueError(f"{name} must be at least 0 and below {upper}, not {getattr(optimizer, name)}")


def _average(old: Flat, new: Flat, decay: float) -> Flat:
    result: Flat = _apply("fma", old, decay, new * (1 - decay))
    return result


class SGD(Optimizer):
    """Gradient descent: v ← momentum v + g, and a step of -η v, or with `nesterov` -η (g + momentum v)."""

    _rule = "SGD"
    _settings = (*Optimizer._settings, "momentum", "nesterov")

    def __init__(
        self,
        lr: Rate,
        params: Mapping[str, Any] | None = None,
        *,
        momentum: float = 0.0,
        nesterov: bool = False,
        **options: bool,
    ) -> None:
        self.momentum, self.nesterov = momentum, nesterov
        super().__init__(lr, params, **options)

    def _check_settings(self) -> None:
        _check(self, 1, "momentum")
        if self.nesterov and not self.momentum:
            raise ValueError("nesterov needs a momentum above 0")

    def _moment_count(self) -> int:
        return int(self.momentum > 0)

    def _advance(self, moments: list[Flat], gradient: Flat) -> list[Flat]:
        if not self.momentum:
            return []
        return [_apply("fma", moments[0], self.momentum, gradient) if moments else gradient]

    def _move(
        self, parameter: Parameter, values: list[Flat], gradients: list[Flat], rate: Rate
    ) -> list[Flat]:
        step, moved = factor(values[0], rate, -1), []
        for value, gradient, moments in zip(values, gradients, parameter.moments, strict=True):
            slope = moments[0] if moments else gradient
            if self.nesterov:
                slope = _apply("fma", slope, self.momentum, gradient)
            moved.append(_apply("fma", slope, step, value))
        return moved


class RMSProp(Optimizer):
    """Hinton's RMSProp: v ← alpha v + (1 - alpha) g², and a step of -η g / (√v + ε)."""

    _rule = "RMSProp"
    _settings = (*Optimizer._settings, "alpha", "epsilon")

    def __init__(
        self,
        lr: Rate,
        params: Mapping[str, Any] | None = None,
        *,
        alpha: float = 0.99,
        epsilon: float = 1e-8,
        **options: bool,
    ) -> None:
        self.alpha, self.epsilon = alpha, epsilon
        super().__init__(lr, params, **options)

    def _check_settings(self) -> None:
        _check(self, 1, "alpha")
        _check(self, math.inf, "epsilon")

    def _moment_count(self) -> int:
        return 1

    def _advance(self, moments: list[Flat], gradient: Flat) -> list[Flat]:
        return [_average(moments[0], gradient * gradient, self.alpha)]

    def _move(
        self, parameter: Parameter, values: list[Flat], gradients: list[Flat], rate: Rate
    ) -> list[Flat]:
        step = factor(values[0], rate, -1)
        return [
            _apply("fma", gradient / (_apply("sqrt", square) + self.epsilon), step, value)
            for value, gradient, [square] in zip(values, gradients, parameter.moments, strict=True)
        ]


class Adam(Optimizer):
    """Kingma and Ba's Adam (2015). m and v average g and g², and step t is

        -η √(1 - β₂ᵗ) / (1 - β₁ᵗ) · m / (√v + ε).

    `amsgrad` (Reddi et al. 2018) divides by the largest v that an entry has had, and `uniform` (Nicolet et
    al. 2021) by the largest in the parameter, or for an array of vectors the largest in each vector.
    """

    _rule = "Adam"
    _settings: ClassVar[tuple[str, ...]] = (
        *Optimizer._settings,
        "beta_1",
        "beta_2",
        "epsilon",
        "uniform",
        "amsgrad",
    )

    def __init__(
        self,
        lr: Rate,
        params: Mapping[str, Any] | None = None,
        *,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-8,
        uniform: bool = False,
        amsgrad: bool = False,
        **options: bool,
    ) -> None:
        self.beta_1, self.beta_2, self.epsilon = beta_1, beta_2, epsilon
        self.uniform, self.amsgrad = uniform, amsgrad
        super().__init__(lr, params, **options)

    def _check_settings(self) -> None:
        _check(self, 1, "beta_1", "beta_2")
        _check(self, math.inf, "epsilon")

    def _moment_count(self) -> int:
        return 3 if self.amsgrad else 2

    def _advance(self, moments: list[Flat], gradient: Flat) -> list[Flat]:
        mean = _average(moments[0], gradient, self.beta_1)
        square = _average(moments[1], gradient * gradient, self.beta_2)
        return [mean, square, _apply("maximum", moments[-1], square)] if self.amsgrad else [mean, square]

    def _move(
        self, parameter: Parameter, values: list[Flat], gradients: list[Flat], rate: Rate
    ) -> list[Flat]:
        t = parameter.steps
        step = factor(values[0], rate, -math.sqrt(1 - self.beta_2**t) / (1 - self.beta_1**t))
        squares = [moments[-1] for moments in parameter.moments]
        if self.uniform:
            nested = isinstance(parameter.value, Nested)
            peaks = squares if nested else [_native.reduce(_native.REDUCE_MAX, squares[0])]
            squares = [functools.reduce(functools.partial(_apply, "maximum"), peaks)] * len(squares)
        return [
            _apply("fma", moments[0] / (_apply("sqrt", square) + self.epsilon), step, value)
            for value, moments, square in zip(values, parameter.moments, squares, strict=True)
        ]


class AdamW(Adam):
    """Adam, with a further step of -η `weight_decay` times the value (Loshchilov and Hutter 2019)."""

    _rule = "AdamW"
    _settings = (*Adam._settings, "weight_decay")

    def __init__(
        self, lr: Rate, params: Mapping[str, Any] | None = None, *, weight_decay: float = 0.01, **options: Any
    ) -> None:
        self.weight_decay = weight_decay
        super().__init__(lr, params, **options)

    def _check_settings(self) -> None:
        super()._check_settings()
        _check(self, math.inf, "weight_decay")

    def _move(
        self, parameter: Parameter, values: list[Flat], gradients: list[Flat], rate: Rate
    ) -> list[Flat]:
        decay = factor(values[0], rate, -self.weight_decay)
        return super()._move(parameter, [_apply("fma", v, decay, v) for v in values], gradients, rate)
