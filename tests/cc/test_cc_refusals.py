"""What cannot be differentiated is an error that says where and why."""

from pathlib import Path

import pytest
from compiling import attempt, write

# Each `inner` is on line 2, called from line 3, and differentiated on line 4.
PROGRAM = """#include <backlight/autodiff.h>
static double inner(double x, double *p) {{ {body} }}
static double outer(double x, double *p) {{ return 2 * inner(x, p); }}
int main(int n, char **v) {{ double p[99]; return (int){call}; }}
"""
CALL = "__enzyme_autodiff((void *)outer, 1.0 * n, enzyme_const, p)"


def refusal(body="return x;", call=CALL):
    write(main_c=PROGRAM.format(body=body, call=call))
    done = attempt("backlight", "cc", "-w", "main.c")
    assert done.returncode == 1 and not Path("a.out").exists()
    return done.stderr


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("double mystery(double); return mystery(x);", "mystery has no body"),
        ("void fill(double *); double y[2] = {x}; fill(y); return y[1];", "fill has no body"),
        ("p[(int)p[0]] = x; return p[5];", "memory that has no shadow"),
        ("union { double d; long i; } u = {x}; u.i += 1L << 52; return u.d;", "computed with as an integer"),
        ("static _Atomic double kept; kept = x; return kept;", "atomic"),
        ("volatile long kept = (long)&x | 1; return *(double *)(kept - 1);", "volatile"),
        ("return (long double)x / 3 + p[0];", "long double"),
        ('__asm__("" : "+m"(x)); return x;', "inline assembly"),
        ("return (*(double (**)(double, int))p)(x, 1);", "a call through a pointer"),
        (
            "double y[9] = {0};for (int i = 0; i < p[0]; i++) ((char *)y)[i] = ((char *)&x)[i]; return y[0];",
            "part of an active float",
        ),
    ],
)
def test_a_derivative_that_would_be_lost_is_refused_with_its_calls(body, cause):
    message = refusal(body)
    assert "main.c:2: cannot differentiate" in message and cause in message
    assert "in outer at main.c:3" in message and "asked for at main.c:4" in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("(void *)outer, 1.0, p", "the shadow of argument 2 is missing"),
        ("(void *)outer, 1.0, p, p, 3", "too many arguments"),
        ("(void *)outer, 1, p, p", "argument 1 must be a float"),
        ("(void *)outer, enzyme_dup, 1.0, 1.0, p, p", "can have no shadow"),
        ("(void *)outer, enzyme_primal_return, 1.0, p, p", "gives 2 values"),
        ("(void *)outer, enzyme_width, n, 1.0, p, p", "followed by a constant"),
        ("(void *)v[0], 1.0", "must be known"),
    ],
)
def test_a_wrong_call_is_refused(arguments, cause):
    message = refusal(call=f"__enzyme_autodiff({arguments})")
    assert "main.c:4" in message and cause in message


def test_bytes_of_no_known_type_are_refused_until_a_hint_gives_it():
    source = """#include <backlight/autodiff.h>
void __enzyme_double(const void *, long);
static void copy(char *to, const char *from, int n) { HINT; __builtin_memcpy(to, from, n); }
int main(void) {
    double x[2] = {0}, d_x[2] = {0}, y[2], d_y[2] = {3, 4};
    __enzyme_autodiff((void *)copy, y, d_y, x, d_x, (int)sizeof x);
    return (int)d_x[1];
}
"""
    write(main_c=source)
    assert "nothing shows their type" in attempt("backlight", "cc", "-DHINT=", "main.c").stderr
    assert attempt("backlight", "cc", "-DHINT=__enzyme_double(from, n)", "main.c").returncode == 0
    assert attempt("./a.out").returncode == 4


def test_a_global_with_a_shadow_cannot_also_be_used_by_name():
    write(
        main_c="""#include <backlight/autodiff.h>
static double x[2], d_x[2];
static double f(const double *p) { return p[0] * x[1]; }
int main(void) { return (int)__enzyme_autodiff((void *)f, x + 1, d_x + 1); }
"""
    )
    assert "x is passed with a shadow, and also used by name" in attempt("backlight", "cc", "main.c").stderr
