"""What kernels print, and what is said of their mistakes."""

import inspect

import pytest
from backlight import kernels as wp
from language_support import Floats, gradient, run

OUTER = wp.zeros(1)


def mixed_types(out: Floats):
    out[0] = out[0] * 2


def misspelt(out: Floats):
    out[0] = wp.squareroot(9.0)


def undefined(out: Floats):
    out[0] = nowhere  # noqa: F821


def outer_array(out: Floats):
    out[0] = OUTER[0]


def too_many_indices(out: Floats):
    out[0, 0] = 1.0


def wrong_element(out: Floats):
    out[0] = wp.vec2()


def new_type(out: Floats):
    out = 1.0  # noqa: F841


def tiled(out: Floats):
    wp.tile_store(out, wp.tile_zeros(4))


def returns(out: Floats):
    return 1.0


def plain_function(out: Floats):
    returns(out)


@pytest.mark.parametrize(
    ("function", "kind", "words"),
    [
        (mixed_types, RuntimeError, "int32"),
        (misspelt, AttributeError, "`wp` has no `squareroot`"),
        (undefined, KeyError, "'nowhere' is not defined"),
        (outer_array, TypeError, "only as an argument"),
        (too_many_indices, RuntimeError, "too many"),
        (wrong_element, TypeError, "float32, not vec2f"),
        (new_type, TypeError, "cannot become float32"),
        (tiled, NotImplementedError, "does not support warp.tile_store"),
        (returns, TypeError, "cannot return"),
        (plain_function, RuntimeError, "wp.func"),
    ],
)
def test_a_mistake_quotes_its_line_at_every_launch(function, kind, words):
    (_, line), first = inspect.getsourcelines(function)
    kernel = wp.kernel(function)
    for _ in range(2):
        with pytest.raises(kind) as caught:
            run(kernel, 1)
        assert f"messages.py:{first + 1}, in {function.__name__}:\n{line}" in str(caught.value)
        assert words in str(caught.value).splitlines()[-1]


def test_a_mistake_in_a_function_shows_the_way_there():
    @wp.func
    def forever(x: float):
        return forever(x - 1.0)

    @wp.kernel
    def start(out: Floats):
        out[0] = forever(3.0)

    with pytest.raises(NotImplementedError, match=r"(?s)forever\(3.0\).*forever\(x - 1.0\).*recursive"):
        run(start, 1)


def test_a_wrong_argument_is_named():
    with pytest.raises(TypeError, match=r"'out' of kernel 'returns' must be .*float32.*, not .*int32"):
        run(wp.kernel(returns), 1, dtype=int)


def test_output_comes_thread_by_thread(capsys):
    @wp.kernel
    def talk():
        i, j = wp.tid()
        wp.printf("%d %s %5.2f%% %x|", i - j, "of", float(j) / 3.0, -j)
        print(wp.vec2(float(i), 0.5))

    wp.launch(talk, (40, 30))
    lines = [f"{i - j} of {j / 3:5.2f}% {-j % 2**32:x}|{i} 0.5 " for i in range(40) for j in range(30)]
    assert capsys.readouterr().out.splitlines() == lines


def test_going_back_does_not_print_again(capsys):
    @wp.kernel
    def loud(x: Floats, out: Floats):
        print(x[0])
        out[0] = 2.0 * x[0]

    assert gradient(loud, 1, [1.5], weights=[1]) == 2 and capsys.readouterr().out == "1.5\n"


def test_expectations_speak_only_when_they_fail(capsys):
    @wp.kernel
    def expect(x: float):
        wp.expect_eq(wp.vec2(x), wp.vec2(1.0))
        wp.expect_neq(x, 2.0)
        wp.expect_near(x, 1.05, 0.1)

    wp.launch(expect, 1, [1.0])
    assert capsys.readouterr().out == ""
    wp.launch(expect, 1, [2.0])
    assert capsys.readouterr().out.count("failed for") == 3


def test_assert_holds_in_debug_mode(monkeypatch):
    @wp.kernel
    def small():
        assert wp.tid() < 3, "too many"

    wp.launch(small, 4)
    monkeypatch.setattr(wp.config, "mode", "debug")
    wp.launch(small, 3)
    with pytest.raises(AssertionError, match=r"'small'.*too many"):
        wp.launch(small, 4)
