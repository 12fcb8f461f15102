# A number's bits, or memory as (address, size, the address of its shadow or 0). None says that it is a shadow.
_Arguments = list[int | tuple[int, int, int | None]]

def kernel_new(text: str, serial: bool, /) -> object: ...
def kernel_uses(kernel: object, argument: int, /) -> int: ...
def kernel_has_resources(kernel: object, /) -> bool: ...
def kernel_launch(
    kernel: object,
    mode: int,
    extents: tuple[int, ...],
    arguments: _Arguments,
    resources: _Arguments,
    serial: bool = False,
    /,
) -> None: ...
