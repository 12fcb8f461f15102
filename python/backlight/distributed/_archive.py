"""Plain Python data in a file that is written whole or not at all, and whose reading runs no code.

It is a zip archive. "contents.json" has the data, with {"$bytes": NAME} for bytes that are the member NAME.
"""

import glob
import json
import numbers
import os
import uuid
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

_CONTENTS, _BYTES = "contents.json", "$bytes"


def _encoded(value: Any, keep: Callable[[bytes], str]) -> Any:
    """Refuses what would come back as something else."""
    if isinstance(value, bytes):
        return {_BYTES: keep(value)}
    if type(value) is list:
        return [_encoded(item, keep) for item in value]
    if type(value) is dict and all(isinstance(key, str) and key != _BYTES for key in value):
        return {key: _encoded(item, keep) for key, item in value.items()}
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    raise TypeError(
        "a checkpoint holds None, numbers, strings, bytes, lists, and dicts whose keys are strings; "
        f"it cannot hold this {type(value).__name__}"
    )


def _write_to(file: IO[bytes], data: Any) -> None:
    with zipfile.ZipFile(file, "w") as archive:

        def keep(blob: bytes) -> str:
            name = str(len(archive.filelist))
            archive.writestr(name, blob)
            return name

        archive.writestr(_CONTENTS, json.dumps(_encoded(data, keep)))


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write(path: Path, data: Any) -> None:
    # A rank of an earlier attempt may still be writing, so no two share a name.
    for stale in path.parent.glob(f"{glob.escape(path.name)}.{'[0-9a-f]' * 32}.partial"):
        stale.unlink(missing_ok=True)
    partial = path.with_name(f"{path.name}.{uuid.uuid4().hex}.partial")
    try:
        with open(partial, "xb") as file:
            _write_to(file, data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
    _sync_folder(path.parent)


def read(file: Path | IO[bytes], with_bytes: bool = True) -> Any:
    """Raises ValueError if it is damaged."""
    try:
        with zipfile.ZipFile(file) as archive:

            def decoded(table: dict[str, Any]) -> Any:
                return archive.read(table[_BYTES]) if with_bytes and _BYTES in table else table

            return json.loads(archive.read(_CONTENTS), object_hook=decoded)
    except (zipfile.BadZipFile, EOFError, KeyError, RuntimeError, ValueError) as error:
        raise ValueError(f"it is damaged, or is no checkpoint ({error})") from error
