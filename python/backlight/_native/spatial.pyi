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

# On the card, where a structure is an address and a size. The caller frees it by `card_free`.
def card_tree(
    kind: int, count: int, points: int, point_count: int, others: int, groups: int, dipoles: bool, /
) -> tuple[int, int]: ...
def card_tree_refit(
    kind: int, count: int, points: int, point_count: int, others: int, structure: int, /
) -> None: ...
def card_grid(
    kind: int, x: int, y: int, z: int, width: float, count: int, points: int, groups: int, /
) -> tuple[int, int]: ...
