# `points`, `others` and `groups` are addresses, or 0. The others are indices, or boxes' upper corners.
def tree_structure(
    kind: int, count: int, points: int, point_count: int, others: int, groups: int, dipoles: bool, /
) -> bytes: ...
def tree_refitted(
    kind: int, count: int, points: int, point_count: int, others: int, before: bytes, /
) -> bytes: ...
def grid_structure(
    kind: int, x: int, y: int, z: int, width: float, count: int, points: int, groups: int, /
) -> bytes: ...
