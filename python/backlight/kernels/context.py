"""Where older versions of Warp kept these."""

from ._language import Function, Kernel
from ._runtime import Device, DeviceLike, Graph, Launch, Module, Stream

Devicelike = DeviceLike

__all__ = ["Device", "DeviceLike", "Devicelike", "Function", "Graph", "Kernel", "Launch", "Module", "Stream"]
