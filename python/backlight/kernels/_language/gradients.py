"""Gradients that a kernel asks for, and those that a function brings with it.

Both need a separate function in the text, which src/array/launch/rules.c hands to differentiation."""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .._ir import HANDLE, Reg, call, constant, fresh, maths, quoted
from .._ir.registers import declared, listed
from .._value import Value
from .errors import UnsupportedError, WarpCodegenError, WarpCodegenTypeError
from .expressions import adjoint_name
from .functions import Definition
from .objects import describe, leaves, rebuilt
from .program import Bank, Role, program

Inline = Callable[[Definition, dict[str, Any]], Any]

# Skips strings, and gives a name with its type if it is being defined.
_MENTION = re.compile(r'"(?:[^"\\]|\\.)*"|(%\w+)(?:: (\w+))?')


def _floats(held: Any) -> list[Reg]:
    return [reg for reg in leaves(held) if reg.kind.is_float]


def _with_floats(held: Any, floats: Sequence[Reg], others: Any = None) -> Any:
    """With these for its floats, and the rest from `others` if that is given."""
    given = iter(floats)
    return rebuilt(held, (next(given) if reg.kind.is_float else reg for reg in leaves(others or held)))


class _Body(NamedTuple):
    lines: list[str]
    results: list[Reg]
    captured: list[Reg]  # the outer registers that it uses, which become further parameters


def _outline(write: Callable[[], Sequence[Reg]], parameters: Sequence[Reg]) -> _Body:
    p = program()
    outer, p.preamble = p.preamble, []
    try:
        with p.region() as lines:
            p.known.clear()
            results = list(write())
        lines = [*p.preamble, *lines]
    finally:
        p.preamble = outer
    mentions = [found for line in [*lines, listed(results)] for found in _MENTION.findall(line) if found[0]]
    own = {name for name, type_ in mentions if type_} | {reg.text for reg in parameters}
    captured = dict.fromkeys(name for name, _ in mentions if name not in own)
    return _Body(lines, results, [Reg(p.kinds[name], name) for name in captured])


def _define(name: str, parameters: Sequence[Reg], results: Sequence[Reg], lines: Sequence[str] = ()) -> None:
    arrow = f" -> {', '.join(reg.kind.ir for reg in results)}" if results else ""
    header = f"func @{quoted(name)}({declared(parameters)}){arrow} {{"
    program().functions += [header, *lines, f"return {listed(results)}", "}"]


def _fresh_like(regs: Sequence[Reg]) -> list[Reg]:
    return fresh([reg.kind for reg in regs])


def derivative(function: Callable[..., Any], args: Sequence[Any]) -> Any:
    """`grad(function)(*args)`"""
    inputs = _floats(tuple(args))
    parameters = _fresh_like(inputs)

    def body() -> list[Reg]:
        with program().acting_as(Role.DIFFERENTIATED):
            result = function(*_with_floats(tuple(args), parameters))
        if not isinstance(result, Value) or len(_floats(result)) != 1:
            raise WarpCodegenTypeError(
                f"`wp.grad` needs a function that gives one float, not {describe(result)}"
            )
        return _floats(result)

    lines, (result,), captured = _outline(body, parameters)
    name = f"gradient{len(program().functions)}"
    _define(name, [*parameters, *captured], [result], lines)
    given = [*inputs, *captured]
    kinds = [result.kind, *[reg.kind for reg in given if reg.kind.is_float]]
    slopes = call(f"reverse.{name}", [*given, constant(result.kind, 1)], kinds)[1:]
    values = tuple(arg for arg in args if isinstance(arg, Value | tuple))
    found = _with_floats(values, slopes, _zeros(values))
    return found[0] if len(found) == 1 else found


def _zeros(model: Any) -> Any:
    return rebuilt(model, (constant(reg.kind, 0) for reg in leaves(model)))


def _rebanked(held: Any, change: Callable[[Bank, int], Bank]) -> Any:
    """With its arrays in other memory. `change` also gets the number of the bank's argument."""
    p = program()

    def moved(handle: Reg) -> Reg:
        if handle.number == 0:
            return handle
        bank = p.banks.get(int(handle.number or 0))
        if bank is None or bank.argument is None:
            raise UnsupportedError(
                "A function with its own gradient takes only arrays that are the kernel's arguments"
            )
        return handle if bank.dtype is None else p.add_bank(change(bank, bank.argument))

    return rebuilt(held, (moved(reg) if reg.kind is HANDLE else reg for reg in leaves(held)))


def _without_shadow(bank: Bank, argument: int) -> Bank:
    has_floats = any(kind.is_float for kind in bank.dtype._layout_.kinds)
    return bank._replace(memory=program().extra("plain", argument)) if has_floats else bank


def _lasting(bank: Bank, argument: int) -> Bank:
    return bank._replace(twin=program().extra("lasting", argument))


def _shadow(bank: Bank, argument: int) -> Bank:
    return Bank(program().extra("adjoint", argument), bank.dtype, argument)


def call_with_rule(inline: Inline, forward: Definition, rule: Definition, args: Sequence[Any]) -> Any:
    """The function runs cut off from differentiation. Its results then pass, with its arguments, through a
    function that returns them as they are, and whose reverse derivative is the rule."""
    p, inputs = program(), _floats(tuple(args))
    plain = _rebanked(_with_floats(tuple(args), [maths("detach", reg) for reg in inputs]), _without_shadow)
    with p.acting_as(Role.REPEAT):
        result = inline(forward, dict(zip(forward.types, plain, strict=True)))
    results = () if result is None else result if isinstance(result, tuple) else (result,)
    if len(rule.types) != len(args) + len(results):
        raise WarpCodegenError(
            f"'{rule.source.name}' needs a parameter for the adjoint of each of {len(results)} results"
        )
    outputs = _floats(results)
    xs, ys, seeds = _fresh_like(inputs), _fresh_like(outputs), _fresh_like(outputs)

    def back() -> list[Reg]:
        names = list(map(adjoint_name, list(rule.types)[: len(args)]))
        adjoints = _with_floats(_rebanked(tuple(args), _shadow), _floats(_zeros(tuple(args))))
        given = [
            *_with_floats(_rebanked(plain, _lasting), xs),
            *_with_floats(results, seeds, _zeros(results)),
        ]
        variables = dict(zip(rule.types, given, strict=True)) | dict(zip(names, adjoints, strict=True))
        if rule in p.calls:
            raise UnsupportedError(f"'{rule.source.name}' is recursive, which kernels cannot be")
        p.calls[-1] = rule  # in place of the function, which it may call
        with p.acting_as(Role.PLAIN):
            inline(rule, variables)
        return _floats(tuple(variables[name] for name in names))

    lines, adjoints, captured = _outline(back, [*xs, *seeds])
    name, parameters = f"custom{len(p.functions)}", [*xs, *ys, *captured]
    adjoints += [constant(reg.kind, 0) for reg in (*ys, *captured) if reg.kind.is_float]
    _define(name, parameters, ys)
    _define(f"{name}.back", [*parameters, *_fresh_like(ys), *seeds], adjoints, lines)
    return _with_floats(result, call(name, [*inputs, *outputs, *captured], [reg.kind for reg in ys]))
