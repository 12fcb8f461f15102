"""What all optimisers share: the table of parameters, the rates, and the frame of a step."""

from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any, ClassVar

from ... import _native, jit
from .. import _tree
from .._base import ArrayBase, Flat, Nested
from . import _saving
from ._old_names import OldNames
from ._parameter import Parameter, Rate


def _checked_rate(rate: Any) -> Rate:
    if isinstance(rate, Nested):
        raise TypeError(
            f"a learning rate must be a number, a flat array or a tensor, not {type(rate).__name__}"
        )
    if isinstance(rate, ArrayBase):
        return jit.detach(rate)
    if not float(rate) >= 0:
        raise ValueError(f"a learning rate must be at least 0, not {rate}")
    return float(rate)


def factor(like: Flat, value: Rate, scale: float = 1.0) -> Flat:
    """`value * scale` as data of a kernel rather than part of its code, as it may change at each step."""
    cls = type(like)
    if isinstance(value, ArrayBase):
        product: Flat = _native.cast(cls, _tree.leaves(value)[0]) * _native.opaque(cls, scale)
        return product
    return _native.opaque(cls, value * scale)


class Optimizer(OldNames, MutableMapping[str, Any]):
    """A dict of parameters, which `step` moves against their gradients.

    It keeps attached copies of what it is given: after each step, use `optimizer[key]` anew.
    With `mask_updates`, entries whose gradient is zero keep their value and their averages. With
    `promote_fp16`, halves are kept and updated as floats.
    """

    _rule: ClassVar[str] = "Optimizer"
    _settings: ClassVar[tuple[str, ...]] = ("mask_updates",)

    def __init__(
        self,
        lr: Rate,
        params: Mapping[str, Any] | None = None,
        *,
        mask_updates: bool = False,
        promote_fp16: bool = True,
    ) -> None:
        self.lr = _checked_rate(lr)
        self.mask_updates = mask_updates
        self.promote_fp16 = promote_fp16
        self._parameters: dict[str, Parameter] = {}
        self._check_settings()
        self.update(params)

    def _check_settings(self) -> None:
        """Raises ValueError for settings that make no sense."""

    def _moment_count(self) -> int:
        return 0

    def _advance(self, moments: list[Flat], gradient: Flat) -> list[Flat]:
        """The running averages of one component, after this gradient."""
        return moments

    def _move(
        self, parameter: Parameter, values: list[Flat], gradients: list[Flat], rate: Rate
    ) -> list[Flat]:
        """The new components. The parameter's moments and its count of steps include this step."""
        raise NotImplementedError(f"{type(self).__name__} has no update rule")

    def _filter(self, params: Mapping[str, Any]) -> Mapping[str, Any]:
        """The part of a table of parameters that can be optimised."""
        return params._optimisable() if hasattr(params, "_optimisable") else params

    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other

    def __len__(self) -> int:
        return len(self._parameters)

    def __iter__(self) -> Iterator[str]:
        return iter(self._parameters)

    def __contains__(self, key: object) -> bool:
        return key in self._parameters

    def __getitem__(self, key: str) -> Any:
        parameter = self._parameters[key]
        return parameter.cls(parameter.value) if parameter.promoted else parameter.value

    def __setitem__(self, key: str, value: Any) -> None:
        """A parameter keeps its rate, and also its averages if its type and shape stay."""
        if self._hold(key, value):
            self.reset(key)

    def _hold(self, key: str, value: Any) -> bool:
        """Gives whether the parameter starts afresh, of which a subclass learns through `reset`."""
        new, old = Parameter(key, value, self.promote_fp16), self._parameters.get(key)
        self._parameters[key] = new
        new.rate = None if old is None else old.rate
        if old is not None and (old.cls._spec, old.shape) == (new.cls._spec, new.shape):
            new.steps, new.moments, new.own_state = old.steps, old.moments, old.own_state
            return False
        new.reset(self._moment_count())
        return True

    def __delitem__(self, key: str) -> None:
        del self._parameters[key]

    def __repr__(self) -> str:
        settings = "".join(f", {name}={getattr(self, name)}" for name in self._settings)
        return f"{type(self).__name__}(lr={self.lr}, params={list(self)}{settings})"

    def update(self, params: Mapping[str, Any] | None = None, **more: Any) -> None:  # type: ignore[override]
        for key, value in [*(() if params is None else self._filter(params).items()), *more.items()]:
            self[key] = value

    def learning_rate(self, key: str | None = None) -> Rate | None:
        """The default rate, or the one that a parameter has of its own, if any."""
        return self.lr if key is None else self._parameters[key].rate

    def set_learning_rate(
        self, value: Rate | Mapping[str, Rate | None] | None = None, /, **rates: Rate | None
    ) -> None:
        """Sets the default rate, or those of single parameters, for which None means the default again."""
        if isinstance(value, Mapping):
            rates, value = {**value, **rates}, None
        own = [
            (self._parameters[key], None if rate is None else _checked_rate(rate))
            for key, rate in rates.items()
        ]
        if value is not None:
            self.lr = _checked_rate(value)
        for parameter, rate in own:
            parameter.rate = rate

    def reset(self, key: str | None = None) -> None:
        """Forgets the past steps of one parameter, or of all."""
        for parameter in self._parameters.values() if key is None else [self._parameters[key]]:
            parameter.reset(self._moment_count())

    def step(self, *, eval: bool = True, grad_scale: Rate | None = None, active: Any = None) -> None:
        """Moves each parameter, and clears its gradient. Parameters of one size share a kernel.

        The gradients are first multiplied by `grad_scale`. A false `active` only clears them. Without `eval`
        the work stays pending, to be fused with what follows.
        """
        skipped = active is not None and not active
        for parameter in self._parameters.values():
            leaves = _tree.leaves(parameter.value)
            values = [_native.grad_detach(leaf) for leaf in leaves]
            if not skipped:
                values = self._step(
                    parameter, values, [_native.grad_get(leaf) for leaf in leaves], grad_scale
                )
            parameter.install(values)
            for value, moments in zip(values, parameter.moments, strict=True):
                for array in (value, *moments):
                    _native.schedule(array)
        if eval:
            _native.eval()

    def _step(
        self, parameter: Parameter, values: list[Flat], gradients: list[Flat], scale: Rate | None
    ) -> list[Flat]:
        if scale is not None:
            gradients = [gradient * factor(gradient, scale) for gradient in gradients]
        before = parameter.moments
        parameter.moments = list(map(self._advance, before, gradients))
        parameter.steps += 1
        try:
            moved = self._move(
                parameter, values, gradients, self.lr if parameter.rate is None else parameter.rate
            )
        except BaseException:
            parameter.moments, parameter.steps = before, parameter.steps - 1
            raise
        if self.mask_updates:
            for i, gradient in enumerate(gradients):
                idle = gradient == 0
                moved[i] = _native.apply("select", idle, values[i], moved[i])
                pairs = zip(before[i], parameter.moments[i], strict=True)
                parameter.moments[i] = [_native.apply("select", idle, *pair) for pair in pairs]
        return moved

    def state_dict(self) -> dict[str, Any]:
        """The values, averages, rates and settings, as plain Python data that later versions can load."""
        if any(parameter.own_state is not None for parameter in self._parameters.values()):
            raise NotImplementedError(f"what {type(self).__name__} keeps in `state` cannot be saved")
        return _saving.save(self)

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Restores `state_dict()`. The optimiser must be of that kind, with parameters of those shapes."""
        _saving.load(self, state)
