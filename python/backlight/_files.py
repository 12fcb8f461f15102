"""Reading and writing text files, as the library does for its own formats."""

import codecs
import math
import os
from pathlib import Path


def read_spectrum(path: str | os.PathLike[str]) -> list[tuple[float, float]]:
    """Each line is a wavelength and a value, with blanks or a comma between them, or a comment."""
    data = Path(path).read_bytes()
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    rows = []
    for number, line in enumerate(data.decode("utf-16" if wide else "utf-8-sig", "replace").splitlines(), 1):
        if not (words := line.partition("#")[0].replace(",", " ").split()):
            continue
        try:
            wavelength, value = map(float, words)
        except ValueError:
            wavelength = value = math.nan
        if not math.isfinite(wavelength + value):
            raise RuntimeError(f'{path}:{number}: "{line[:80]}" is not a wavelength and a value')
        rows.append((wavelength, value))
    return rows


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Whole or not at all. A link is written through, and a device or pipe is written to directly."""
    if os.path.exists(path) and not os.path.isfile(path):
        Path(path).write_text(text, "utf-8")
        return
    target = Path(os.path.realpath(path))
    part = target.with_name(f"{target.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        part.write_text(text, "utf-8")
        if target.exists():
            part.chmod(target.stat().st_mode & 0o777)
        part.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        part.unlink(missing_ok=True)
