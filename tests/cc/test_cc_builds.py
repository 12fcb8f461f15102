"""`backlight cc` as a compiler driver."""

import ctypes
import os
from pathlib import Path

from compiling import attempt, cc, run, write

MAIN = """#include <backlight/autodiff.h>
#include <stdio.h>
double model(double);
int count_calls(void);
int main(void) {
    double slope = __enzyme_autodiff((void *)model, 2.0);
    printf("%a %d\\n", slope, count_calls());
}
"""
# The derivative must share the file's own variable and know its static function by its address.
MODEL = """double cube(double);
static int calls;
static double twice(double x) { return SCALE * x; }
double (*step)(double) = twice;
double model(double x) { calls++; return step(cube(x)); }
int count_calls(void) { return calls; }
"""
CUBE = "double cube(double x) { return x * x * x; }\n"
RIGHT = "0x1.8p+4 1\n"


def test_only_the_archive_members_that_are_linked_count():
    unused = "double __enzyme_autodiff(void *, ...), absent(double);\n"
    unused += "int main(void) { return (int)__enzyme_autodiff((void *)absent, 1.0); }\n"
    write(main_c=MAIN, model_c=MODEL, cube_c=CUBE, unused_c=unused)
    cc("-c", "-O2", "-DSCALE=2", "model.c", "cube.c", "unused.c")
    run("ar", "rcs", "libmodel.a", "model.o", "cube.o", "unused.o")
    cc("main.c", "-L.", "-lmodel", "-Wl,--gc-sections")
    assert run("./a.out") == RIGHT
    assert "LLVM" not in run("ldd", "a.out")
    assert ".backlight" not in run("readelf", "--sections", "--wide", "a.out")


def test_make_uses_it_as_cc_and_learns_the_headers():
    write(main_c=MAIN, model_c='#include "scale.h"\n' + MODEL, cube_c=CUBE, scale_h="#define SCALE 2\n")
    Path("Makefile").write_text("CFLAGS = -g -MMD -Wall -Werror\nmain: main.o model.o cube.o\n")
    run("make", "CC=backlight cc")
    assert run("./main") == RIGHT
    assert Path("model.d").read_text().split() == ["model.o:", "model.c", "scale.h"]


def test_cmake_uses_it_as_cc(monkeypatch):
    write(main_c=MAIN, model_c=MODEL, cube_c=CUBE)
    write(
        CMakeLists_txt="""cmake_minimum_required(VERSION 3.22)
project(model C)
add_library(model STATIC model.c cube.c)
target_compile_definitions(model PRIVATE SCALE=2)
add_executable(main main.c)
target_link_libraries(main model)
"""
    )
    monkeypatch.setenv("CC", "backlight cc")
    run("cmake", "-G", "Ninja", "-B", "build", "-DCMAKE_BUILD_TYPE=Release")
    run("cmake", "--build", "build")
    assert run("build/main") == RIGHT


def test_the_level_of_optimisation_changes_no_bit():
    write(
        slope_c="""#include <backlight/autodiff.h>
#include <math.h>
static double f(double x) {
    double sum = 0;
    for (int i = 1; i < 100; i++) sum += sin(x / i) / 3 + fmax(x, 1.5) * sum / 99;
    return sum;
}
double slope(double x) { return __enzyme_autodiff((void *)f, x); }
"""
    )
    found = set()
    for level in ("-O0", "-O3"):
        cc(level, "-shared", "-fPIC", "slope.c", "-o", f"lib{level}.so")
        slope = ctypes.CDLL(os.path.abspath(f"lib{level}.so")).slope
        slope.restype = ctypes.c_double
        found.add(tuple(slope(ctypes.c_double(x)) for x in (0.1, 1.5, 7.0)))
    assert len(found) == 1


def test_a_library_without_bitcode_can_be_given_inactive_arguments():
    write(
        library_c="""struct tree { double offset; } tree = {0.5};
void intersect(struct tree *t, double *ray) { ray[1] = ray[0] + t->offset; }
""",
        main_c="""#include <backlight/autodiff.h>
extern struct tree tree;
void intersect(struct tree *, double *);
typedef struct { struct tree *tree; double scale; } scene;
static double f(const scene *s) {
    double ray[2] = {bl_detach(s->scale)};
    intersect(s->tree, ray);
    return s->scale * ray[1];
}
int main(void) {
    scene s = {&tree, 3}, d_s = {0};
    __enzyme_autodiff((void *)f, &s, &d_s);
    return d_s.scale != 3.5;
}
""",
    )
    cc("--clang", "-c", "library.c")
    cc("main.c", "library.o")
    run("./a.out")


def test_a_callback_from_elsewhere_stops_the_program_rather_than_lose_its_gradient():
    write(cube_c=CUBE + "double (*find(void))(double) { return cube; }\n", main_c=MAIN)
    write(
        model_c=MODEL.replace("step(cube(x))", "find()(x)").replace("cube(double)", "(*find(void))(double)")
    )
    cc("--clang", "-c", "cube.c")
    cc("-DSCALE=2", "main.c", "model.c", "cube.o")
    done = attempt("./a.out")
    assert done.returncode != 0 and "model.c:5" in done.stderr and not done.stdout


def test_clangs_own_errors_come_through():
    write(
        broken_c="int main(void) { return missing; }\n",
        lacking_c="int gone(void); int main() { return gone(); }",
    )
    for source, word in [("broken.c", "missing"), ("lacking.c", "gone"), ("nowhere.c", "nowhere.c")]:
        done = attempt("backlight", "cc", source)
        assert done.returncode == 1 and word in done.stderr
    assert not Path("a.out").exists()


def test_without_clang_it_says_what_to_do(monkeypatch):
    write(cube_c=CUBE)
    monkeypatch.setenv("BACKLIGHT_CLANG", "no-such-clang")
    done = attempt("backlight", "cc", "-c", "cube.c")
    assert done.returncode == 1 and "no-such-clang" in done.stderr and "Install clang" in done.stderr
