"""Seeded random functions, whose values Python judges, and whose gradients finite differences do."""

import linecache
import math
import os
import random

import numpy as np
import pytest
from backlight import kernels as wp
from language_support import Doubles, gradient, run

THREADS = 11


class Writer:
    """Integers steer the flow, so the result is smooth in `x`."""

    def __init__(self, seed):
        self.random, self.loops = random.Random(seed), 0

    def pick(self, *choices):
        chosen = self.random.choice(choices)
        return chosen() if callable(chosen) else chosen

    def integer(self):
        return f"({self.pick('n', 'i', 'j', '2')} * {self.pick('1', '3', 'n')} + {self.pick('i', 'j', '1')})"

    def test(self):
        def simple():
            return f"{self.integer()} % {self.pick(2, 3, 5)} {self.pick('==', '<', '!=')} 1"

        return self.pick(simple, simple, lambda: f"{simple()} {self.pick('and', 'or', 'and not')} {simple()}")

    def place(self):
        return self.pick("a", "b", lambda: f"v[{self.integer()} % 3 - {self.pick(0, 2)}]")

    def real(self):
        return self.pick(self.place, self.place, lambda: f"x[{self.integer()} % 4 - {self.pick(0, 2)}]")

    def block(self, depth, in_loop):
        lines = [line for _ in range(self.pick(1, 2, 3)) for line in self.statement(depth, in_loop)]
        exits = [f"return {self.real()} + b", *["break", "continue"] * 2 * in_loop]
        return ["    " + line for line in lines + [self.pick(*exits)] * (depth > 1 and self.pick(0, 0, 1))]

    def statement(self, depth, in_loop):
        kind = self.pick("integer", "real", "real", *["if", "if", "else", "for", "while"] * (depth < 4))
        if kind == "integer":
            return [f"{self.pick('i', 'j')} = {self.integer()} % 7"]
        if kind == "real":
            return [f"{self.place()} {self.pick('=', '+=', '*=')} sin({self.real()} + {self.real()})"]
        if kind in ("if", "else"):
            rest = ["else:", *self.block(depth + 1, in_loop)] if kind == "else" else []
            return [f"if {self.test()}:", *self.block(depth + 1, in_loop), *rest]
        self.loops += 1
        k = f"k{self.loops}"
        if kind == "for":
            head = [
                f"for {k} in range({self.pick('2', 'n % 3', 'j % 4, 0, -2', '0')}):",
                f"    i = (i + {k}) % 7",
            ]
        else:
            head = [f"{k} = 0", f"while {k} < n % 4:", f"    {k} += 1"]
        return head + self.block(depth + 1, True)

    def function(self):
        start = [
            "def f(x: Doubles, n: int):",
            "    i, j, a, b, v = 0, 1, x[0], x[1], vector(x[2], x[3], x[0])",
        ]
        body = [*self.block(1, False), *self.block(1, False), "    return a * b + v[0] + v[1] * v[2]"]
        return "".join(line + "\n" for line in start + body)


@pytest.mark.parametrize("seed", range(4 * int(os.environ.get("BACKLIGHT_TEST_EFFORT", 1))))
def test_a_random_function_agrees_with_python(seed, monkeypatch):
    source, name = Writer(seed).function(), f"<random {seed}>"
    monkeypatch.setitem(linecache.cache, name, (len(source), None, source.splitlines(True), name))
    ours = {"Doubles": Doubles, "sin": wp.sin, "vector": wp.vec3d}
    pythons = {"Doubles": list, "sin": math.sin, "vector": lambda *items: list(items)}
    for scope in (ours, pythons):
        exec(compile(source, name, "exec"), scope)
    function = wp.func(ours["f"])

    @wp.kernel
    def apply(x: Doubles, out: Doubles):
        out[wp.tid()] = function(x, wp.tid())

    def expected(x):
        return np.array([pythons["f"](x, n) for n in range(THREADS)])

    x, weights = np.array([0.3, -0.7, 0.5, 1.1]), np.linspace(1, 2, THREADS)
    found = run(apply, THREADS, wp.array(x), dtype=wp.float64)
    np.testing.assert_allclose(found, expected(x), atol=1e-9, err_msg=source)
    slopes = [(expected(x + h) - expected(x - h)) @ weights / 2e-6 for h in 1e-6 * np.eye(4)]
    found = gradient(apply, THREADS, x, weights=weights, dtype=wp.float64)
    np.testing.assert_allclose(found, slopes, rtol=1e-4, atol=1e-6, err_msg=source)
