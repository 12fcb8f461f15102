"""The scalar types."""

from typing import ClassVar

from .. import _ir
from .layout import Layout


class Scalar:
    _family_ = "scalar"
    _shape_ = ()
    _layout_: ClassVar[Layout]
    _wp_scalar_type_: ClassVar[type["Scalar"]]

    def __init__(self, value: float = 0) -> None:
        self.value = value


SCALAR_OF: dict[_ir.Kind, type[Scalar]] = {}


def _scalar(kind: _ir.Kind) -> type[Scalar]:
    made = SCALAR_OF[kind] = type(kind.name, (Scalar,), {"_layout_": Layout.packed(kind)})
    SCALAR_OF[kind]._wp_scalar_type_ = made
    return made


bool_ = _scalar(_ir.BOOL)
int8, int16, int32, int64 = map(_scalar, (_ir.I8, _ir.I16, _ir.I32, _ir.I64))
uint8, uint16, uint32, uint64 = map(_scalar, (_ir.U8, _ir.U16, _ir.U32, _ir.U64))
float16, float32, float64 = map(_scalar, (_ir.F16, _ir.F32, _ir.F64))
