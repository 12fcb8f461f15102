"""Writing a file whole or not at all, as the library does for its own formats."""

import os
from pathlib import Path


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """A link is written through, and a device or pipe is written to directly."""
    if os.path.exists(path) and not os.path.isfile(path):
        Path(path).write_text(text, "utf-8")
        return
    target = Path(os.path.realpath(path))
    part = Path(f"{target}.{os.urandom(4).hex()}.part")
    try:
        part.write_text(text, "utf-8")
        if target.exists():
            part.chmod(target.stat().st_mode & 0o777)
        part.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        part.unlink(missing_ok=True)
