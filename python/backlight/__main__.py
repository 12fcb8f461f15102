"""`python -m backlight`: runs the native `backlight` program of this installation, on PATH or not."""

import os
import sys
from importlib.metadata import files


def main() -> None:
    for file in files("backlight") or []:
        if file.name == "backlight":
            os.execv(str(file.locate()), ["backlight", *sys.argv[1:]])
    sys.exit("backlight: the native program is missing; install the package again")


if __name__ == "__main__":
    main()
