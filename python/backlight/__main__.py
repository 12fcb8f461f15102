"""`python -m backlight`: the `backlight` command of this installation, on PATH or not."""

import os
import sys


def _run_native_program() -> None:
    from importlib.metadata import PackageNotFoundError, files

    try:
        installed = files("backlight") or []
    except PackageNotFoundError:
        sys.exit("backlight: this package is not installed, so only `run` works; use build/bin/backlight")
    for file in installed:
        if file.name == "backlight":
            os.execv(str(file.locate()), ["backlight", *sys.argv[1:]])
    sys.exit("backlight: the native program is missing; install the package again")


def main() -> None:
    if sys.argv[1:2] == ["run"]:
        from . import _run

        _run.main(sys.argv[2:])
    else:
        _run_native_program()


if __name__ == "__main__":
    main()
