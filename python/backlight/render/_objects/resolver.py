"""Where files are looked for."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_Name = str | os.PathLike[str]


class FileResolver:
    """A list of folders. It starts with the working one, or as a copy of another."""

    def __init__(self, other: Iterable[_Name] | None = None) -> None:
        self._folders = [Path.cwd()] if other is None else [*map(Path, other)]

    def __len__(self) -> int:
        return len(self._folders)

    def __iter__(self) -> Iterator[Path]:
        return iter(self._folders)

    def __contains__(self, folder: _Name) -> bool:
        return Path(folder) in self._folders

    def __getitem__(self, index: int) -> Path:
        return self._folders[index]

    def __setitem__(self, index: int, folder: _Name) -> None:
        self._folders[index] = Path(folder)

    def __delitem__(self, index: int) -> None:
        del self._folders[index]

    def __repr__(self) -> str:
        return "FileResolver[\n" + ",\n".join(f'  "{folder}"' for folder in self) + "\n]"

    def append(self, folder: _Name) -> None:
        self._folders.append(Path(folder))

    def prepend(self, folder: _Name) -> None:
        self._folders.insert(0, Path(folder))

    def clear(self) -> None:
        self._folders.clear()

    def resolve(self, name: _Name) -> Path:
        """The file in the first folder that has it, or else the name as it is."""
        return next((folder / name for folder in self if (folder / name).exists()), Path(name))


_shared = FileResolver()
_while_loading: ContextVar[FileResolver | None] = ContextVar("resolver", default=None)


def file_resolver() -> FileResolver:
    """The one that loading uses. While a scene loads, it is a copy that has the scene's own folders too."""
    own = _while_loading.get()
    return _shared if own is None else own


def set_file_resolver(resolver: FileResolver) -> None:
    global _shared
    _shared = resolver


@contextmanager
def searching(folders: Iterable[_Name]) -> Iterator[FileResolver]:
    """Has this thread look in these folders first."""
    resolver = FileResolver([*folders, *file_resolver()])
    token = _while_loading.set(resolver)
    try:
        yield resolver
    finally:
        _while_loading.reset(token)
