"""Rendering to arrays."""

from collections.abc import Callable

from .arrays import Flat
from .objects import Handle

def render(
    cls: type[Flat],
    scene: Handle,
    sensor: Handle,
    integrator: Handle,
    own: tuple[int, int] | None,
    derivative: tuple[int, int] | None,
    share: tuple[int, int, type[Flat]] | None = None,
    /,
) -> tuple[Flat, Flat | None, int, int]:
    """The pixels, the film's, the height and the width. Each pair is a seed and a number of samples.

    Without the first the pixels are zeros and there is no film; without the second they are detached.
    `share` has the index and count of a `bl_render_share`, and the class of its gradients.
    """

def set_sharing(
    add_sums: Callable[[memoryview, str], None], add_gradients: Callable[[list[Flat]], list[Flat]], /
) -> None:
    """The functions of every share. The first gets bytes, which it must not keep, and their dtype."""

def integrator_aovs(integrator: Handle, /) -> list[tuple[str, int, int]]:
    """See `bl_aov_info`."""

def round_samples(sampler: Handle, count: int, /) -> int: ...
def survey_params(cls: type[Flat], scene_or_object: Handle, /) -> tuple[list[Flat], int]:
    """Its attached parameters, and a number that rises when any parameter is edited."""
