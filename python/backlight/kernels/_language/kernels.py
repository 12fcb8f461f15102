"""Kernels, which are translated when they are first launched with arguments of some form."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from .._types import Type, canonical, is_generic, matches, name_of, type_of
from . import settings
from .arguments import Flatten, Form, Memory, flattener
from .call import Call
from .errors import ArgumentError, UnsupportedError
from .functions import Definition
from .program import Variant
from .source import annotations_of, callers_scope
from .statements import KERNELS_RETURN_NOTHING, run_kernel
from .translate import Body, Plan, shared_translation, translate


class Kernel:
    def __init__(
        self,
        func: Callable[..., Any],
        key: str | None = None,
        module: object = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.func, self.key, self.options = func, key or func.__name__, dict(options or {})
        module = (func.__module__ or "__main__") if module is None or module == "unique" else module
        self.module: Any = settings.module_named(module) if isinstance(module, str) else module
        definition = Definition(func)
        self._body: Body = functools.partial(run_kernel, definition)
        self.__name__, self.__module__, self.__doc__ = func.__name__, func.__module__, func.__doc__
        self._take(definition.types)

    @staticmethod
    def written_by(body: Body, key: str, types: dict[str, Type]) -> "Kernel":
        """One that has no source."""
        made = object.__new__(Kernel)
        made.func, made.key, made.options, made._body = body, key, {}, body
        made.module = settings.module_named(body.__module__)
        made._take(types)
        return made

    def _take(self, types: dict[str, Type]) -> None:
        self.names, self.types = list(types), list(types.values())
        self.is_generic = any(map(is_generic, self.types))
        self._unusable = [name_of(t) for t in self.types if not is_generic(t) and not hasattr(t, "_layout_")]
        self.overloads: dict[tuple[Type, ...], Kernel] = {}
        self._plans: dict[Variant, Plan] = {}
        self._outer: dict[object, Any] = {}
        self._labels = [f"Argument '{name}' of kernel '{self.key}'" for name in types]
        self._flatteners: list[Flatten] = []

    def __repr__(self) -> str:
        return f"<Kernel {self.key}>"

    def add_overload(self, types: Sequence[Any]) -> "Kernel":
        """The kernel for these concrete types."""
        key = tuple(map(canonical, types))
        if key not in self.overloads:
            if len(key) != len(self.types):
                raise RuntimeError(f"Kernel '{self.key}' takes {len(self.types)} arguments, not {len(key)}")
            for label, pattern, type_ in zip(self._labels, self.types, key, strict=True):
                if is_generic(type_) or not matches(pattern, type_):
                    raise TypeError(f"{label} must be a {name_of(pattern)}, not {name_of(type_)}")
            made = object.__new__(Kernel)
            made.__dict__ |= self.__dict__
            made._take(dict(zip(self.names, key, strict=True)))
            self.overloads[key] = made
        return self.overloads[key]

    def bind(
        self,
        args: Sequence[Any],
        dim: Sequence[int],
        reverse: bool = False,
        replay: bool = False,
        serial: bool = False,
        counts_stores: bool = False,
        on_card: bool = False,
        unordered: bool = False,
    ) -> Call:
        """With `replay`, memory was not put back as the launch found it, so custom replays apply.

        An `unordered` call cannot be differentiated, and its threads take turns only for a lock.
        """
        if len(args) != len(self.types):
            raise RuntimeError(f"Kernel '{self.key}' takes {len(self.types)} arguments, not {len(args)}")
        if self._unusable:
            raise UnsupportedError(f"Backlight does not support {self._unusable[0]} as a kernel's parameter")
        if self.is_generic:
            return self.add_overload(self._infer(args)).bind(
                args, dim, reverse, replay, serial, counts_stores, on_card, unordered
            )
        if not self._flatteners:
            self._flatteners = [flattener(t, (k,), self._labels[k]) for k, t in enumerate(self.types)]
        arguments: list[int | Memory] = []
        forms: list[Form] = []
        try:
            for flatten, arg in zip(self._flatteners, args, strict=True):
                flatten(arg, arguments, forms)
        except TypeError as error:
            raise ArgumentError(str(error)) from None
        variant = Variant(
            tuple(forms), len(dim), settings.debug(self.module.name), counts_stores=counts_stores
        )
        plan = self._plans.get(variant) or self._plan(variant)
        if unordered:
            plan = self._plan(variant._replace(swaps=True)) if plan.translation.serial else plan
            return Call(self.key, plan, plan.translation, arguments, dim, on_card)
        repeats = serial or (bool(plan.scatters) and any(_has_repeats(arguments[k]) for k in plan.scatters))
        if reverse:
            plan = self._reverse_plan(plan, variant._replace(reverse=True, replay=replay), repeats)
        translation = shared_translation(plan.translation.text, True) if repeats else plan.translation
        return Call(self.key, plan, translation, arguments, dim, on_card)

    def _reverse_plan(self, plan: Plan, variant: Variant, serial: bool) -> Plan:
        if not (serial or plan.translation.serial or plan.serves_in_reverse):
            plan = self._plan(variant)
        return self._plan(variant._replace(as_one_thread=True)) if serial or plan.translation.serial else plan

    def _plan(self, variant: Variant) -> Plan:
        if variant not in self._plans:
            types = dict(zip(self.names, self.types, strict=True))
            outer = dict(self._outer)  # a translation that fails leaves no trace
            self._plans[variant] = translate(self._body, types, variant, outer)
            self._outer = outer
        return self._plans[variant]

    def _infer(self, args: Sequence[Any]) -> list[Type]:
        found = [type_of(arg) if is_generic(t) else t for t, arg in zip(self.types, args, strict=True)]
        if None in found:
            raise ArgumentError(f"{self._labels[found.index(None)]} is generic, and its type cannot be told")
        return found


def _has_repeats(indices: int | Memory) -> bool:
    """Whether two threads might store through these to one place, so that their order matters."""
    assert isinstance(indices, Memory)
    ids = np.sort(indices.owner.numpy())
    return bool(ids.size and (ids[0] < 0 or np.any(ids[1:] == ids[:-1])))


def kernel(
    f: Callable[..., Any] | None = None, *, name: str | None = None, module: object = None, **options: Any
) -> Any:
    """Marks a function that `launch` runs once for each thread."""
    if options.pop("entry_point_abi", None) not in (None, "warp"):
        raise UnsupportedError("Backlight does not support entry points for other launchers")
    if unknown := options.keys() - _OPTIONS:
        raise TypeError(f"kernel() got an unexpected keyword argument '{unknown.pop()}'")
    define = functools.partial(Kernel, key=name, module=module, options=options)
    return define if f is None else define(f)


# All but the first two tune code for a GPU.
_OPTIONS = {
    "enable_backward", "module_options", "launch_bounds", "cuda_max_registers", "enable_cuda_smem_spilling",
    "cluster_dim", "grid_stride",
}  # fmt: skip


def overload(kernel: Any, arg_types: Sequence[Any] | Mapping[str, Any] | None = None) -> Kernel:
    """A generic kernel's version for these types. It also decorates a stub with the kernel's name."""
    if isinstance(kernel, Kernel):
        if isinstance(arg_types, Mapping):
            if unknown := arg_types.keys() - set(kernel.names):
                raise RuntimeError(f"Kernel '{kernel.key}' has no parameter '{unknown.pop()}'")
            arg_types = [
                arg_types.get(name, type_) for name, type_ in zip(kernel.names, kernel.types, strict=True)
            ]
        return kernel.add_overload(kernel.types if arg_types is None else arg_types)
    scope = callers_scope()
    types = annotations_of(kernel, scope)
    if types.pop("return", None) not in (None, type(None)):
        raise TypeError(KERNELS_RETURN_NOTHING)
    generic = scope.get(kernel.__name__, kernel.__globals__.get(kernel.__name__))
    if not isinstance(generic, Kernel):
        raise RuntimeError(f"There is no kernel '{kernel.__name__}' in this scope to overload")
    overload(generic, types)
    return generic
