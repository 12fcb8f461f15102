"""Python's own binary files, with the renderer's extra method names."""

import io
import os
from enum import Enum
from typing import Any


class MemoryStream(io.BytesIO):
    def __init__(self, capacity: int = 0) -> None:
        super().__init__()

    def size(self) -> int:
        return self.getbuffer().nbytes

    def raw_buffer(self) -> bytes:
        return self.getvalue()


class _Mode(Enum):
    ERead = "r"
    EReadWrite = "r+"
    ETruncReadWrite = "w+"


class FileStream(io.FileIO):
    EMode = _Mode
    ERead, EReadWrite, ETruncReadWrite = _Mode

    def __init__(self, p: Any, mode: _Mode = _Mode.ERead) -> None:
        super().__init__(os.fspath(p), mode.value)

    def size(self) -> int:
        return os.fstat(self.fileno()).st_size

    def path(self) -> Any:
        return self.name
