"""The classes besides arrays of which each backend module has its own: generators and textures."""

from ._pcg32 import PCG32
from ._philox import Philox4x32
from ._texture import Texture

__all__: list[str] = []

_TEXELS = {"f": "TensorXf", "f16": "TensorXf16", "f64": "TensorXf64", "f8u": "TensorXu8"}


def make_classes(module: str) -> dict[str, type]:
    """The classes, by name, for a backend module that already holds its array types."""
    classes: list[type] = [
        type(base.__name__, (base,), {"__module__": module, "__doc__": base.__doc__}, backend=module)
        for base in (PCG32, Philox4x32)
    ]
    members = {"__module__": module, "__doc__": Texture.__doc__}
    classes += [
        type(f"Texture{rank}{suffix}", (Texture,), members, backend=module, rank=rank, tensor=tensor)
        for rank in (1, 2, 3)
        for suffix, tensor in _TEXELS.items()
    ]
    return {cls.__name__: cls for cls in classes}
