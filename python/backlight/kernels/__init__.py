"""The kernel language, which `import warp` means under `backlight run`."""

raise ImportError("Backlight does not support the kernel language (warp) yet", name=__name__)
