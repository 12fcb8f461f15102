"""Calls the functions of kernel C that need no object."""

from typing import Any

from .._types import types


def formula(name: str, result: str, *args: Any, active: Any = True) -> Any:
    """`result` names the types that it gives, between spaces. Several make a tuple."""
    from .._calls import call  # It takes a while to import, and building a scene does not need it.

    reader = call(name, *args, active=active)
    simple = {"Float": reader.float, "UInt32": reader.uint, "Bool": reader.bool}
    parts = [
        simple[kind]() if kind in simple else reader.vector(getattr(types, kind)) for kind in result.split()
    ]
    return parts[0] if len(parts) == 1 else tuple(parts)
