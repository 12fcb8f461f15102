"""Functions of vectors."""

from collections.abc import Callable

from .._ir import U32, Reg, constant, maths, select
from .algebra import Mat, Vec, choose, detached_if, formula, paired, total
from .patterns import FLOAT, FLOAT_VECTOR, QUAT, VECTOR, of
from .scalars import magnitude

_TRIPLE = of("vector", shape=(3,))
_MEASURABLE = of("vector", "quaternion", holding="floats")


@formula(VECTOR, VECTOR)
@formula(QUAT, QUAT)
def dot(a: Vec, b: Vec) -> Reg:
    result: Reg = total(x * y for x, y in paired(a, b))
    return result


@formula(_TRIPLE, _TRIPLE)
def cross(a: Vec, b: Vec) -> Vec:
    return Vec(a[i] * b[j] - a[j] * b[i] for i, j in ((1, 2), (2, 0), (0, 1)))


@formula(VECTOR, VECTOR)
def outer(a: Vec, b: Vec) -> Mat:
    return Mat(b * x for x in a)


@formula(_TRIPLE)
def skew(vec: Vec) -> Mat:
    x, y, z = vec
    zero = x.like(0)
    return Mat.of([(zero, -z, y), (z, zero, -x), (-y, x, zero)])


# --- Norms ---


@formula(of("vector", "quaternion"))
def length_sq(a: Vec) -> Reg:
    return dot(a, a)


def _root(square: Reg) -> Reg:
    return maths("sqrt", detached_if(square.eq(0), square))


@formula(_MEASURABLE)
def length(a: Vec) -> Reg:
    """Its gradient at zero is zero."""
    return _root(dot(a, a))


@formula(_MEASURABLE)
def normalize(a: Vec) -> Vec:
    """Zero stays zero, or becomes the identity if it is a quaternion."""
    size = length(a)
    fallback = [0] * (len(a) - 1) + [a.family == "quaternion"]
    result: Vec = choose(size > 0, a / size, fallback)
    return result


@formula(FLOAT_VECTOR)
def norm_l1(v: Vec) -> Reg:
    result: Reg = total(map(magnitude, v))
    return result


@formula(_MEASURABLE)
def norm_l2(v: Vec) -> Reg:
    return length(v)


@formula(_MEASURABLE, FLOAT)
def norm_huber(v: Vec, delta: Reg | float = 1.0) -> Reg:
    square = dot(v, v)
    delta = square.like(delta)
    return select(square <= delta * delta, square * 0.5, delta * (_root(square) - delta * 0.5))


@formula(_MEASURABLE, FLOAT)
def norm_pseudo_huber(v: Vec, delta: Reg | float = 1.0) -> Reg:
    return maths("sqrt", dot(v, v) / (delta * delta) + 1) * delta


@formula(_MEASURABLE, FLOAT)
def smooth_normalize(v: Vec, delta: Reg | float = 1.0) -> Vec:
    return v / norm_pseudo_huber(v, delta)


# --- Extremes ---


def _extreme(name: str, beats: Callable[[Reg, Reg], Reg]) -> None:
    """The first of the best elements wins, and any number beats a NaN."""

    def find(a: Vec) -> tuple[Reg, Reg]:
        best, position = a[0], constant(U32, 0)
        for k, x in enumerate(a[1:], 1):
            better = beats(x, best) | (best.ne(best) & x.eq(x)) if x.kind.is_float else beats(x, best)
            best, position = select(better, x, best), select(better, k, position)
        return best, position

    formula(VECTOR, name=name)(lambda a: find(a)[0])
    formula(VECTOR, name=f"arg{name}")(lambda a: find(a)[1])


_extreme("min", Reg.__lt__)
_extreme("max", Reg.__gt__)
