"""What `cmake --install`, the wheel and the demo give."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import BUILD, COLOUR, ROOT, WALL, backlight, fitted, mean_colour, read_pfm, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def compile_with_pkg_config(prefix, source, language="c"):
    library = next(prefix.rglob("libbacklight.so")).parent
    flags = run("pkg-config", "--cflags", "--libs", library / "pkgconfig" / "backlight.pc").stdout
    variable = {"c": "C", "c++": "CXX"}[language]
    compiler = re.search(f"CMAKE_{variable}_COMPILER:\\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())[1]
    run(
        compiler,
        "-Wall",
        "-Wextra",
        "-Werror",
        "-x",
        language,
        source,
        *shlex.split(flags),
        f"-Wl,-rpath,{library}",
    )
    return "./a.out"


def test_the_library_exports_its_headers_and_nothing_else(prefix):
    headers = "".join(file.read_text() for file in (prefix / "include" / "backlight").glob("*.h"))
    declared = set(re.findall(r"^BL_API [^(]*\b(bl_\w+)\(", headers, re.MULTILINE))
    symbols = run(
        "nm", "--dynamic", "--defined-only", "--just-symbols", next(prefix.rglob("libbacklight.so"))
    )
    assert "bl_fit_step" in declared
    assert set(symbols.stdout.split()) == declared


def test_the_installed_command_runs(prefix):
    assert run(prefix / "bin" / "backlight", "--version").stdout == backlight("--version").stdout


def test_the_c_example_finds_its_colour(prefix, wall):
    lines = run(compile_with_pkg_config(prefix, ROOT / "examples" / "recover_colour.c"), wall, WALL).stdout
    values = {label: np.array(rest, float) for label, *rest in map(str.split, lines.splitlines())}
    assert np.allclose(values["start:"], 0) and np.allclose(values["found:"], COLOUR, atol=0.02)


def test_the_manuals_program_differentiates(prefix, wall):
    Path("main.c").write_text(re.search(r"```c\n(.*?)```", (ROOT / "docs" / "c-api.md").read_text(), re.S)[1])
    printed = run(compile_with_pkg_config(prefix, "main.c"), wall, WALL).stdout
    assert np.allclose(np.array(printed.split(), float), 1 / 3, rtol=0.03)


def test_the_headers_work_from_cpp(prefix):
    Path("main.cpp").write_text("#include <backlight/backlight.h>\nint main() { return !bl_version(); }\n")
    run(compile_with_pkg_config(prefix, "main.cpp", "c++"))


def test_the_demo_recovers_its_painting_and_its_ball():
    done = backlight("demo", "-o", "demo")
    assert "demo/report.png" in done.stdout.splitlines()[-1]
    assert np.allclose(fitted("demo")["ball.reflectance.value"], [0.05, 0.45, 0.4], atol=0.02)
    # With one seed the two pictures share their noise, so what differs is the fit's error.
    backlight("render", ROOT / "examples" / "demo" / "gallery.xml", "--spp", 16, "-o", "truth.pfm")
    backlight("render", "demo/scene.xml", "--spp", 16, "-o", "result.pfm")
    assert np.sqrt(np.mean((read_pfm("result.pfm") - read_pfm("truth.pfm")) ** 2)) < 0.01


def test_info_names_the_version_and_what_is_in_use(monkeypatch):
    monkeypatch.setenv("BACKLIGHT_CACHE", "elsewhere")
    lines = backlight("info").stdout.splitlines()
    assert backlight("--version").stdout.split()[1] in lines[0]
    assert {"Kernel cache  elsewhere", "Setting       BACKLIGHT_CACHE=elsewhere"} <= set(lines)


def libraries_from_outside(file):
    found = re.findall(r"(\S+?)\.so\S* => (\S+)", run("ldd", file).stdout)
    return {name for name, path in found if "/venv/" not in path}


@pytest.mark.package
def test_the_wheel_installs_the_command_and_the_package(wall):
    [wheel] = (ROOT / "dist").glob("*-abi3-manylinux*.whl")
    assert wheel.stat().st_size <= 40e6
    run(sys.executable, "-m", "venv", "venv")
    subprocess.run(["venv/bin/pip", "install", "--quiet", wheel], check=True)
    [packages] = Path("venv").resolve().glob("lib/*/site-packages")
    for file in packages / "backlight" / "_native.abi3.so", *(packages / "backlight.scripts").iterdir():
        assert libraries_from_outside(file) <= {"libc", "libm", "libz"}
    assert "report.png" in run("venv/bin/backlight", "demo").stdout
    Path("a.c").write_text("#include <backlight/autodiff.h>\nint main(void) { return 0; }\n")
    run("venv/bin/backlight", "cc", "a.c")
    run("venv/bin/backlight", "render", wall, "-o", "out.pfm")
    assert np.allclose(mean_colour("out.pfm"), COLOUR, rtol=0.02)
    version = run("venv/bin/python", "-c", "import backlight; print(backlight.__version__)").stdout
    assert run("venv/bin/python", "-m", "backlight", "--version").stdout == f"backlight {version}"
    Path("script.py").write_text("import drjit as dr; print(dr.sum(dr.arange(dr.llvm.UInt32, 50_000))[0])")
    assert run("venv/bin/backlight", "run", "script.py").stdout == f"{sum(range(50_000))}\n"
    assert {"py.typed", "_native", "_native.abi3.so"} <= {
        file.name for file in (packages / "backlight").iterdir()
    }


@pytest.mark.package
def test_the_wheel_works_beside_other_compilers():
    [wheel] = (ROOT / "dist").glob("*-abi3-manylinux*.whl")
    run(sys.executable, "-m", "venv", "venv")
    others = "jax", "mitsuba", "numba", "torch"
    subprocess.run(
        ["venv/bin/pip", "install", "--quiet", "--no-compile", wheel, "pytest", *others], check=True
    )
    # Away from the checkout's settings, which would import the package from there.
    shutil.copy(ROOT / "tests" / "python" / "test_other_compilers.py", ".")
    done = subprocess.run(["venv/bin/pytest", "test_other_compilers.py"], capture_output=True, text=True)
    assert f" {2 * len(others)} passed" in done.stdout, done.stdout


@pytest.mark.package
def test_pip_builds_the_last_commit():
    run(sys.executable, "-m", "venv", "venv")
    subprocess.run(["venv/bin/pip", "install", "--quiet", f"git+{ROOT.as_uri()}"], check=True)
    assert "report.png" in run("venv/bin/backlight", "demo").stdout
    Path("script.py").write_text("import drjit as dr; print(dr.sum(dr.arange(dr.llvm.UInt32, 100))[0])")
    assert run("venv/bin/backlight", "run", "script.py").stdout == f"{sum(range(100))}\n"


def test_run_without_the_package_says_how_to_get_it(prefix):
    done = subprocess.run([prefix / "bin" / "backlight", "run", "a.py"], capture_output=True, text=True)
    assert done.returncode == 1 and "pip install" in done.stderr
