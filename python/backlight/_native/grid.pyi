from typing import Any

# The shape (z, y, x, channels), the box's two corners, and the floats.
_Grid = tuple[tuple[int, ...], tuple[float, ...], Any]

def read_grid(path: bytes, /) -> _Grid: ...
def write_grid(path: bytes, grid: _Grid, /) -> None: ...
