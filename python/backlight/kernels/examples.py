"""Warp's examples find their meshes here. Backlight ships none."""

import os
import sys


def get_asset_directory() -> str:
    """That of the real Warp, if it is installed. It is not imported."""
    for folder in filter(
        os.path.isdir, (os.path.join(entry, "warp", "examples", "assets") for entry in sys.path)
    ):
        return folder
    raise FileNotFoundError("the examples' assets come with the package warp-lang, which is not installed")
