"""`backlight run`, and the names that it aliases."""

import subprocess
import sys

import pytest


def python(*words, cwd=None):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, cwd=cwd, timeout=120)


def test_the_peers_names_are_our_own_modules(run_script):
    source = """
        import sys, drjit.auto.ad, drjit.opt, mitsuba.ad, backlight.jit.llvm.ad, backlight.render
        from drjit.llvm.ad import Float
        assert drjit is backlight.jit and mitsuba is backlight.render and Float is backlight.jit.llvm.ad.Float
        from mitsuba.python.ad import Adam
        assert mitsuba.python.ad.Adam is Adam is drjit.opt.Adam and drjit.__spec__.name == "backlight.jit"
        print(__name__, sys.argv)
    """
    assert run_script(source, "-m", "--help").stdout == "__main__ ['script.py', '-m', '--help']\n"


def test_nothing_is_aliased_unless_asked():
    code = "import sys, backlight.jit, backlight.compat; print('drjit' in sys.modules, len(sys.meta_path))"
    plain = python("-c", "import sys; print(False, len(sys.meta_path))").stdout
    assert python("-c", code).stdout == plain


def test_a_real_peer_that_came_first_is_reported(tmp_path):
    (tmp_path / "drjit.py").touch()
    done = python("-c", "import drjit, backlight.compat; backlight.compat.install()", cwd=tmp_path)
    assert "already imported" in done.stderr


def test_a_module_and_its_neighbours_are_found(tmp_path):
    (tmp_path / "tool.py").write_text("import drjit, sys; print(drjit.__name__, sys.argv[1:])")
    assert python("-m", "backlight", "run", "-m", "tool", "a", cwd=tmp_path).stdout == "backlight.jit ['a']\n"
    (tmp_path / "script.py").write_text("import tool")
    assert python("-m", "backlight", "run", tmp_path / "script.py").stdout == "backlight.jit []\n"


def test_spawned_workers_inherit_the_aliases(run_script):
    source = """
        import multiprocessing
        from drjit.llvm import Float
        def name(): return Float.__module__
        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool: print(pool.apply(name))
    """
    assert run_script(source).stdout == "backlight.jit.llvm\n"


def test_the_status_and_the_traceback_are_the_scripts(run_script):
    run_script("raise SystemExit(7)", status=7)
    trace = run_script("1 / 0", status=1).stderr
    assert "ZeroDivisionError" in trace and trace.count('File "') == 1


@pytest.mark.parametrize(
    "line",
    [
        "import warp.nothing",
        "import drjit.nothing",
        "import mitsuba; mitsuba.Nothing",
        "import mitsuba.nothing",
    ],
)
def test_what_is_missing_says_so(run_script, line):
    assert "does not support" in run_script(line, status=1).stderr.splitlines()[-1]


@pytest.mark.parametrize(
    "words, cause", [([], "Usage"), (["absent.py"], "no such file"), (["-x"], "no option")]
)
def test_bad_arguments_are_refused(words, cause):
    done = python("-m", "backlight", "run", *words)
    assert done.returncode == 1 and cause in done.stderr
