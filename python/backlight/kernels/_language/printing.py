"""Printing, and the checks that print. Threads append to a log, which is formatted after the launch."""

import functools
import operator
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .._builtins import BUILTINS, Mismatch, builtin, of_family
from .._ir import F64, FALSE, I32, I64, TRUE, U32, Reg, constant, fetch_add, maths, store, when
from .._types import Type, name_of, scalars_of, type_of
from .._value import Value, literal
from .objects import conform, describe, family_of
from .operators import equal
from .program import Message, Role, program
from .references import SHAPED

# The log is of 64-bit words. The first counts the others; a record is its message's number from 1, the
# thread's four coordinates, slowest first, and the values.
LOG_WORDS = 1 << 23
_HEADER = 5

_CONVERSION = re.compile(r"%([-+ #0]*\d*(?:\.\d*)?)(hh|h|ll|l|z|j|t|L)?(.?)", re.DOTALL)


def _log(condition: Reg, regs: Sequence[Reg], format: Callable[..., str], is_failure: bool = False) -> None:
    p = program()
    if p.role is not Role.PLAIN or condition.number == 0:
        return
    p.messages.append(Message(tuple(reg.kind for reg in regs), format, is_failure))
    with when(condition):
        words = [constant(I64, len(p.messages)), *[reg.cast(I64) for reg in reversed(p.coordinates)]]
        words += [maths("detach", reg.cast(F64)) if reg.kind.is_float else _widened(reg) for reg in regs]
        start = fetch_add(p.extra("log"), constant(I32, 0), constant(I64, len(words))) + 1
        store(p.extra("log"), start.cast(I32), words, start + len(words) <= LOG_WORDS)


def _widened(reg: Reg) -> Reg:
    return (reg if reg.number is None else constant(reg.kind, reg.number)).cast(I64)


def longest_record(messages: Sequence[Message]) -> int:
    """In words."""
    return _HEADER + max((len(message.kinds) for message in messages), default=0)


def read_log(log: Any, messages: Sequence[Message]) -> Iterator[tuple[bool, str]]:
    """Each text and whether it is a failure, thread by thread."""
    (claimed,) = struct.unpack_from("<q", log)
    end, at, records = 8 * min(claimed + 1, LOG_WORDS), 8, []
    while at < end and (number := struct.unpack_from("<q", log, at)[0]):
        message = messages[number - 1]
        codes = "".join("d" if kind.is_float else "q" for kind in message.kinds)
        words = struct.unpack_from(f"<{_HEADER}q{codes}", log, at)
        numbers = [kind.fit(word) for kind, word in zip(message.kinds, words[_HEADER:], strict=True)]
        records.append((words[1:_HEADER], message.is_failure, message.format(*numbers)))
        at += 8 * len(words)
    yield from (record[1:] for record in sorted(records, key=operator.itemgetter(0)))
    if claimed >= LOG_WORDS:
        yield (
            False,
            f"(The kernel printed more than {LOG_WORDS >> 17} MiB of values. The rest is left out.)\n",
        )


def report_failure(condition: Reg, text: str) -> None:
    _log(condition, [], lambda: text, is_failure=True)


def _shown(type_: Type, numbers: Sequence[float]) -> str:
    texts = [f"{number:g}" if isinstance(number, float) else str(number) for number in numbers]
    if type_._family_ == "scalar":
        return texts[0] + "\n"
    width = type_._shape_[-1] or 1
    return "".join(" ".join(texts[k : k + width]) + " \n" for k in range(0, len(texts), width))


@builtin(name="print")
def print_(value: Any) -> None:
    if family_of(value) in ("scalar", *SHAPED):
        _log(TRUE, value.regs, lambda *numbers: _shown(value.type, numbers))
    else:
        text = value if isinstance(value, str) else f"<{describe(value)}>"
        _log(TRUE, [], lambda: text + "\n")


@builtin(lambda fmt: isinstance(fmt, str))
def printf(fmt: str, *args: Any) -> None:
    """As in C, except that an argument's own type says how wide it is."""
    codes = [found[3] for found in _CONVERSION.finditer(fmt) if found[3] != "%"]
    if len(codes) > len(args):
        raise Mismatch(f"the format needs {len(codes)} arguments")
    for code, arg in zip(codes, args, strict=False):
        if not (
            code == "s"
            if isinstance(arg, str)
            else family_of(arg) == "scalar" and code in list("diuxXocfFeEgG")
        ):
            raise Mismatch(f"`%{code}` cannot print {describe(arg)}")

    def format(*numbers: float) -> str:
        values, given = iter(numbers), iter(args)

        def convert(found: re.Match[str]) -> str:
            if found[3] == "%":
                return "%"
            arg = next(given)
            value = arg if isinstance(arg, str) else next(values)
            if found[3] in "diuxXoc" and isinstance(value, float):
                return f"{value:g}"
            if found[3] in "uxXoc":
                value = int(value) % 256 ** (1 if found[3] == "c" else max(arg.reg.kind.size, U32.size))
            return f"%{found[1]}{found[3]}" % value

        return _CONVERSION.sub(convert, fmt)

    _log(TRUE, [arg.reg for arg in args if family_of(arg) == "scalar"], format)


def _complaint(name: str, actual: object, expected: object) -> str:
    return f"{name} failed for\n{str(actual).rstrip()}\nand\n{str(expected).rstrip()}\n"


def _expect(name: str, failed: Reg, a: Value, b: Value) -> None:
    where, type_, count = f"{program().file}:{program().line}", a.type, len(a.regs)

    def format(*numbers: float) -> str:
        actual, expected = _shown(type_, numbers[:count]), _shown(type_, numbers[count:])
        return _complaint(f"{where}: {name}", actual, expected)

    _log(failed, [*a.regs, *b.regs], format)


@builtin()
def expect_eq(a: Value, b: Value) -> None:
    _expect("expect_eq", ~equal(a, b), a, b)


@builtin()
def expect_neq(a: Value, b: Value) -> None:
    _expect("expect_neq", equal(a, b), a, b)


@builtin(of_family("scalar", *SHAPED))
def expect_near(a: Value, b: Value, tolerance: Value | None = None) -> None:
    dtype = a.type._wp_scalar_type_
    if not dtype._layout_.kinds[0].is_float:
        raise Mismatch(f"it takes floats, not {name_of(a.type)}")
    b, limit = (
        conform(b, a.type, "What is expected"),
        conform(tolerance or literal(1e-6), dtype, "The tolerance"),
    )
    apart = [maths("abs", x - y) > limit.reg for x, y in zip(a.regs, b.regs, strict=True)]
    _expect("expect_near", functools.reduce(operator.or_, apart, FALSE), a, b)


def _in_python(name: str, holds: Callable[..., Any]) -> None:
    """For a function that makes the check, and is called from Python."""

    def check(a: Any, b: Any, *more: Any, **named: Any) -> None:
        if not holds(a, b, *more, **named):
            print(_complaint(name, a, b), end="")

    BUILTINS[name].in_python = check


def _is_near(a: Any, b: Any, tolerance: Any = 1e-6) -> bool:
    pairs = zip(*[scalars_of(type_of(each), each) for each in (a, b)], strict=True)
    return not any(abs(x - y) > float(tolerance) for x, y in pairs)


_in_python("expect_eq", operator.eq)
_in_python("expect_neq", operator.ne)
_in_python("expect_near", _is_near)
BUILTINS["print"].in_python = print
