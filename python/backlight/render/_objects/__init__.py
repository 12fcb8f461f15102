"""Objects and scenes: loading them, their parameters, and the base of plugins written in Python."""

from .base import Object, ObjectType
from .base import SceneBase as SceneBase
from .base import kind_of as kind_of
from .base import wrap as wrap
from .catalogue import plugins as plugins
from .fields import edit as edit
from .fields import sync as sync
from .loading import (
    PluginManager,
    load_dict,
    load_file,
    load_string,
    register_bsdf,
    register_emitter,
    register_film,
    register_integrator,
    register_medium,
    register_phase,
    register_phasefunction,
    register_rfilter,
    register_sampler,
    register_sensor,
    register_shape,
    register_texture,
)
from .parameters import SceneParameters, traverse
from .properties import Properties
from .resolver import FileResolver, file_resolver, set_file_resolver
from .traversal import ParamFlags, TraversalCallback, get_property

__all__ = [
    "FileResolver", "Object", "ObjectType", "ParamFlags", "PluginManager", "Properties", "SceneParameters",
    "TraversalCallback", "file_resolver", "get_property", "load_dict", "load_file", "load_string",
    "register_bsdf", "register_emitter", "register_film", "register_integrator", "register_medium",
    "register_phase", "register_phasefunction", "register_rfilter", "register_sampler", "register_sensor",
    "register_shape", "register_texture", "set_file_resolver", "traverse",
]  # fmt: skip
