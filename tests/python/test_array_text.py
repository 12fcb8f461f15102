"""Showing, printing and asserting on arrays."""

import io

import pytest
from backlight import jit as dr
from backlight.jit import scalar
from backlight.jit.auto import Array2f, Complex2f, Float, TensorXi, UInt


@pytest.mark.parametrize(
    "array, text",
    [
        (Float(), "[]"),
        (dr.arange(UInt, 30), "[0, 1, 2, .. 24 skipped .., 27, 28, 29]"),
        (Array2f([1, 2], 0.5), "[[1, 0.5],\n [2, 0.5]]"),
        (Array2f([1, 2], [1, 2, 3]), "[ragged array]"),
        (TensorXi([[1, 2], [3, 4]]), "[[1, 2],\n [3, 4]]"),
        (Complex2f([1, 0], -2), "[1-2j,\n -2j]"),
        (scalar.Quaternion4f(1, 0, 3, 4), "1i+3k+4"),
    ],
)
def test_repr(array, text):
    assert repr(array) == text


def test_format_fills_fields_and_names_what_is_missing():
    assert dr.format("{} {x=} {{}}", Float(1), x={"a": (2,)}) == "[1] x={\n  'a': (\n    2\n  )\n} {}"
    with pytest.raises(RuntimeError, match="missing argument y"):
        dr.format("{y}", x=1)


def test_print_shows_only_the_active_lanes():
    out, x = io.StringIO(), Float(5, 6, 7)
    dr.print("{thread_id} {}", x, active=x > 5, file=out)
    dr.print(x, active=x > 9, file=out)
    assert out.getvalue() == "[1, 2] [6, 7]\n"


def test_print_in_a_traced_loop_shows_each_trip_by_lane():
    out = io.StringIO()

    def body(i):
        dr.print("{thread_id} {}", i, file=out)
        return (i + 1,)

    dr.eval(dr.while_loop((UInt(1, 3, 2),), lambda i: i < 3, body, mode="symbolic"))
    assert out.getvalue() == "[0, 0, 2] [1, 2, 2]\n"


@pytest.mark.parametrize("mode", ["symbolic", "evaluated"])
def test_an_assertion_in_a_loop_holds_only_for_running_lanes(mode):
    def count_up(bound):
        def body(i):
            dr.assert_true(i < bound, "{}", i)
            return (i + 1,)

        dr.eval(dr.while_loop((UInt(1, 9),), lambda i: i < 4, body, mode=mode))

    with dr.scoped_set_flag(dr.JitFlag.Debug):
        count_up(4)
        with pytest.raises((AssertionError, RuntimeError)) as caught:
            count_up(3)
    assert "failure: [3]" in str(caught.value.__cause__ or caught.value)
    count_up(3)


def test_whos_names_the_file_that_made_a_live_buffer():
    live = dr.opaque(Float, 1, 100_000)
    assert "test_array_text.py" in dr.whos(as_string=True) and len(live) == 100_000
