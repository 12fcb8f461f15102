"""Random numbers and noise, which are kernel C. Drawing a number advances the state that it is given."""

from typing import Any

from .._ir import F32, I32, U32, Kind, Reg, call, constant
from .._value import Value, scalar
from .algebra import Vec, formula, packed
from .patterns import FLOAT32, INT32, UINT32, of
from .registry import BUILTINS, Mismatch, Pattern, builtin


def _draw(name: str, state: Value, arguments: list[Value], kind: Kind, count: int = 1) -> Any:
    operands = [state.reg, *(argument.reg for argument in arguments)]
    after, *drawn = call(f"builtin.random.{name}", operands, [U32, *[kind] * count])
    state.regs = (after,)
    return packed(drawn[0] if count == 1 else Vec(drawn))


@formula(INT32)
def rand_init(seed: Reg) -> Reg:
    return call("builtin.random.seed", [seed], [U32])[0]


@formula(INT32, INT32, name="rand_init")
def _rand_init_at(seed: Reg, offset: Reg) -> Reg:
    return call("builtin.random.seed_at", [seed, offset], [U32])[0]


def _sampler(name: str, routine: str, kind: Kind, count: int = 1) -> None:
    builtin(UINT32, name=name, updates=True)(lambda state: _draw(routine, state, [], kind, count))


def _uniform(name: str, routine: str, kind: Kind, bound: Pattern) -> None:
    _sampler(name, routine, kind)

    @builtin(UINT32, bound, bound, name=name, updates=True)
    def between(state: Value, low: Value, high: Value) -> Any:
        return _draw(f"{routine}_between", state, [low, high], kind)


_uniform("randi", "integer", I32, INT32)
_uniform("randu", "integer", U32, UINT32)
_uniform("randf", "uniform", F32, FLOAT32)
_sampler("randn", "normal", F32)
for _shape in ("triangle", "unit_ring", "unit_disk", "unit_square"):
    _sampler(f"sample_{_shape}", _shape, F32, 2)
for _shape in (
    "unit_sphere",
    "unit_sphere_surface",
    "unit_hemisphere",
    "unit_hemisphere_surface",
    "unit_cube",
):
    _sampler(f"sample_{_shape}", _shape, F32, 3)


@builtin(UINT32, FLOAT32, updates=True)
def poisson(state: Value, lam: Value) -> Any:
    return _draw("poisson", state, [lam], U32)


@builtin(UINT32, updates=True)
def sample_cdf(state: Value, cdf: Any) -> Any:
    return BUILTINS["lower_bound"].expand([cdf, _draw("uniform", state, [], F32)], {})


# --- Noise ---

_POINTS = {"x": FLOAT32} | {"xyzt"[:n]: of("vector", shape=(n,), holding=F32) for n in (2, 3, 4)}
_PERIODS = ("px", "py", "pz", "pt")


def _bound(args: tuple[Any, ...], kwargs: dict[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    """The arguments by name, the point as "point": its keyword tells its dimension."""
    given = dict(zip(("point", *names), args, strict=False))
    for name, value in kwargs.items():
        key = "point" if name in _POINTS and _POINTS[name](value) else name
        if key in given or key not in ("point", *names):
            raise Mismatch(f"`{name}` is not expected")
        given[key] = value
    if len(args) > 1 + len(names) or not any(fits(given.get("point")) for fits in _POINTS.values()):
        raise Mismatch
    return given


def _padded(regs: list[Reg], kind: Kind) -> list[Reg]:
    return regs + [constant(kind, 0)] * (4 - len(regs))


def _perlin(state: Value, point: Value, periods: list[Reg]) -> Value:
    operands = [
        state.reg,
        constant(I32, len(point.regs)),
        *_padded([*point.regs], F32),
        *_padded(periods, I32),
    ]
    return scalar(call("builtin.noise.perlin", operands, [F32])[0])


@builtin(UINT32)
def noise(state: Value, *args: Any, **kwargs: Any) -> Value:
    return _perlin(state, _bound(args, kwargs, ())["point"], [])


@builtin(UINT32)
def pnoise(state: Value, *args: Any, **kwargs: Any) -> Value:
    given = _bound(args, kwargs, _PERIODS)
    point = given.pop("point")
    names = _PERIODS[: len(point.regs)]
    if given.keys() != set(names) or not all(map(INT32, given.values())):
        raise Mismatch("each axis needs an int32 period")
    return _perlin(state, point, [given[name].reg for name in names])


@builtin(UINT32)
def curlnoise(state: Value, *args: Any, **kwargs: Any) -> Any:
    defaults = {"octaves": constant(U32, 1), "lacunarity": constant(F32, 2), "gain": constant(F32, 0.5)}
    given = _bound(args, kwargs, tuple(defaults))
    point = given.pop("point").regs
    if len(point) == 1 or not all(of("scalar", holding=defaults[k].kind)(v) for k, v in given.items()):
        raise Mismatch("it takes a vector, then a uint32 and two float32")
    options = defaults | {name: value.reg for name, value in given.items()}
    operands = [state.reg, constant(I32, len(point)), *_padded([*point], F32), *options.values()]
    return packed(Vec(call("builtin.noise.curl", operands, [F32] * 3)[: len(point)]))
