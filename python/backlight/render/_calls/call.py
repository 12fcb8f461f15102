"""The functions of `src/render/entries`, on arrays."""

from typing import Any

from ... import _native
from .. import _objects
from .._types import types
from .._variants import variant
from .pointers import Pointers
from .reader import Reader, array_family, flatten, reader_of


def call(
    name: str,
    *args: Any,
    on: Any = None,
    scene: Any = None,
    parts: str | None = None,
    published: str = "",
    active: Any = True,
    in_picture: bool = False,
    arrays: bool = False,
    wavelengths: Any = None,
) -> Reader:
    """Calls an entry lazily, and gives a reader of its results. They are zero where `active` is off.

    `on` is an object or an array of pointers, whose id is the first argument. `parts` names the kinds of
    the scene's objects that the entry uses, and `published` those of any other ids that it looks up.
    With `arrays` the results are arrays even in a scalar variant. An entry that meets a colour needs the
    `wavelengths`, which only spectral variants look at.
    """
    family, handle = array_family(), None
    if isinstance(on, Pointers):
        args, published = (on, *args), f"{published} {on.kind}"
    elif on is not None:
        handle = on._handle
    nm = [*types.Wavelength(wavelengths)] if types.spectral and wavelengths is not None else []
    if on is not None or scene is not None or published:
        _objects.sync()
    mask = None if active is True else family.Bool(active)
    classes = family.Float32, family.Float64, family.UInt32, family.Bool
    owner = scene or (on._source() if isinstance(on, Pointers) else on)
    scene = None if scene is None else scene._handle
    results = _native.call(
        name,
        flatten((nm, args), []),
        mask,
        classes,
        handle,
        scene,
        parts,
        published,
        in_picture,
        variant(),
        bool(nm),
    )
    return reader_of(results, family if arrays else types.family, owner, nm)
