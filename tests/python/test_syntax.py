import linecache
import traceback

import pytest
from backlight import jit as dr
from backlight.jit.auto import PCG32, Float, UInt32

total = None


class Base:
    def step(self):
        return 1


class Counter(Base):
    __limit = 3

    @dr.syntax
    def count(self, i, *, scale=10):
        """Counts."""
        while i < self.__limit:
            i = i + super().step()
        return i * scale


def test_a_method_keeps_super_private_names_defaults_and_docstring():
    assert list(Counter().count(UInt32(0, 5))) == [30, 50] and Counter.count.__doc__ == "Counts."


@dr.syntax
def test_attributes_of_ordinary_objects_are_state():
    holder, i = Base(), UInt32(0, 1)
    holder.count, holder.rng = Float(0), PCG32(2)
    while i < 3:
        if i > 0:
            holder.count += 1
        holder.rng.next_uint32()
        i += 1
    assert list(holder.count) == [2, 2] and list(holder.rng - PCG32(2)) == [3, 2]


def test_nonlocals_and_globals_are_state():
    global total
    total, x = Float(0), Float(1, 3)

    @dr.syntax
    def run():
        global total
        nonlocal x
        while x < 4:
            total = total + x
            x = x * 2

    run()
    assert list(x) == [4, 6] and list(total) == [3, 3]


@dr.syntax
def test_plain_conditions_mean_what_they_mean_in_python():
    items, seen = [1, 2, 3], []
    while items:
        if (item := items.pop()) % 2:
            seen.append(item)
    else:
        seen.append("done")
    assert seen == [3, 1, "done"] and item == 1


def test_a_variable_of_one_arm_does_not_outlive_it():
    @dr.syntax
    def f(x):
        if x > 0:
            y = x
        return y

    with pytest.raises(NameError):
        f(Float(1, -1))


def test_the_traceback_shows_the_users_line():
    @dr.syntax
    def f(x):
        while x > 0:
            x = x.no_such_thing

    with pytest.raises(RuntimeError) as caught:
        f(Float(1, 2))
    assert traceback.extract_tb(caught.value.__cause__.__traceback__)[0].line == "x = x.no_such_thing"


def test_leaving_early_is_refused_unless_the_loop_is_pythons():
    def leaves(x):
        while x > 0:
            break

    def stays(x):
        if x > 0:
            for _ in range(3):
                x += 1
                break
        return x

    with pytest.raises(SyntaxError, match="'break'"):
        dr.syntax(leaves)
    assert list(dr.syntax(stays)(Float(0, 1))) == [0, 2]


@dr.syntax(recursive=True)
def test_nested_functions_on_request():
    def magnitude(x):
        if x < 0:
            x = -x
        return x

    assert list(magnitude(Float(-2, 3))) == [2, 3]


def test_source_comes_from_the_line_cache_as_in_a_notebook(monkeypatch):
    source, scope = "def f(x):\n    while x < 5:\n        x = x * 2\n    return x\n", {}
    exec(compile(source, "<cell-1>", "exec"), scope)
    with pytest.raises(RuntimeError, match="source of f"):
        dr.syntax(scope["f"])
    monkeypatch.setitem(linecache.cache, "<cell-1>", (len(source), None, source.splitlines(True), "<cell-1>"))
    assert list(dr.syntax(scope["f"])(Float(1, 3))) == [8, 6]


def test_a_frozen_function_sees_new_values():
    doubled = dr.freeze(limit=2)(lambda x: x * 2)
    assert [doubled(Float(k))[0] for k in range(3)] == [0, 2, 4]
    with pytest.raises(TypeError, match="limits"):
        dr.freeze(limits=2)
