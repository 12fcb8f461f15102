"""Samplers on arrays."""

from typing import Any, ClassVar, Self

from ... import _native
from ... import jit as dr
from .. import _objects
from .._calls import call
from .._types import types

_UNCHANGED = 2**32 - 1


class _Lanes:
    """Which sequence each lane draws from, and which of a wavefront's samples of it. No loop changes it."""

    def __init__(self, seed: Any, size: int, together: int) -> None:
        self.seed, self.size, self.together = seed, size, together
        self.sequence = self.number = 0
        if types.jit:
            lane, step = dr.arange(types.UInt32, size), _uniform(together)
            self.sequence = lane // step if together > 1 else lane
            self.number = lane - self.sequence * step if together > 1 else 0


def _uniform(value: Any) -> Any:
    """The same number, but so that kernels do not depend on it."""
    if not types.jit:
        return value % 2**32
    if isinstance(value, int):
        return dr.opaque(types.UInt32, value % 2**32)
    return (
        dr.opaque(types.UInt32, value[0]) if value.state is dr.VarState.Literal and len(value) == 1 else value
    )


class Sampler(_objects.Object):
    """Random numbers for each lane, as a function of the seed, the lane, the sample and the dimension."""

    _kind = "sampler"
    DRJIT_STRUCT: ClassVar[dict[str, Any]] = dict.fromkeys(
        ["_handle", "_lanes", "_first", "_dimension"], object
    )

    _lanes: _Lanes | None = None
    _first: Any = 0
    """The number of the wavefront's first sample."""
    _dimension: Any = 0
    m_samples_per_wavefront, m_wavefront_size = 1, 0

    def __init__(self, props: Any = None) -> None:
        if props is None and type(self) is Sampler:
            return  # A PyTree is being rebuilt.
        super().__init__(props)
        self.m_sample_count = self._numbers("sample_count")[0]
        self.m_base_seed = 0 if props is None else props.get("seed", 0)

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def sample_count(self) -> int:
        count: int = self.m_sample_count if self._foreign else self._numbers("sample_count")[0]
        return count

    def set_sample_count(self, spp: int) -> None:
        """Rounds it up to a count that the sampler can use."""
        if spp < 1:
            raise ValueError(f"the sample count must be at least 1, unlike {spp}")
        if self._foreign:
            self.m_sample_count = spp
        elif (rounded := _native.round_samples(self._handle, spp)) != self.sample_count():
            self._edit(sample_count=rounded)

    def set_samples_per_wavefront(self, samples_per_wavefront: int) -> None:
        """From the next `seed` on, that many neighbouring lanes are samples of one pixel."""
        if samples_per_wavefront < 1 or self.sample_count() % samples_per_wavefront:
            raise RuntimeError(
                f"the sample count {self.sample_count()} is no multiple of {samples_per_wavefront}"
            )
        self.m_samples_per_wavefront = samples_per_wavefront

    def wavefront_size(self) -> int:
        return self._lanes.size if self._lanes else self.m_wavefront_size

    def seed(self, seed: Any, wavefront_size: int = _UNCHANGED) -> None:
        """Starts afresh, with that many lanes. The sampler's own "seed" is added."""
        size = (
            1 if not types.jit else self.wavefront_size() if wavefront_size == _UNCHANGED else wavefront_size
        )
        if size == 0 and wavefront_size:
            raise RuntimeError("the first seed() needs a wavefront_size")
        self.m_wavefront_size = size
        if self._foreign:
            self._carry_attributes()
            return
        word = types.UInt32(seed) if dr.is_jit_v(seed) else int(seed)
        self._lanes = _Lanes(_uniform(word + self._numbers("seed")[0]), size, self.m_samples_per_wavefront)
        self._first, self._dimension = types.UInt32(0), types.UInt32(0)

    def _carry_attributes(self) -> None:
        """A subclass's arrays are what a loop has to carry."""
        type(self).DRJIT_STRUCT = {
            name: type(value) for name, value in vars(self).items() if dr.is_jit_v(value)
        }

    def advance(self) -> None:
        """Moves on to the next samples of the same pixels."""
        self._first = self._first + (self._lanes.together if self._lanes else 1)
        self._dimension = types.UInt32(0)

    def _take(self, dimensions: int) -> tuple[Any, ...]:
        """A `bl_sequence_place`, which it then moves past."""
        if self._foreign:
            raise NotImplementedError(f"only integrators written in Python can use a {type(self).__name__}")
        if self._lanes is None:
            self.seed(0, 1)
        lanes: Any = self._lanes
        number = _uniform(self._first) + lanes.number
        place = lanes.seed, lanes.sequence, _uniform(self.sample_count()), number, _uniform(self._dimension)
        self._dimension = self._dimension + dimensions
        return place

    def next_1d(self, active: Any = True) -> Any:
        """Lanes that are not `active` move on too."""
        return call("sampler.next_1d", self._take(1), on=self).float()

    def next_2d(self, active: Any = True) -> Any:
        return call("sampler.next_2d", self._take(2), on=self).vector(types.Point2f)

    def fork(self) -> Any:
        """Another sampler with the same settings, not yet seeded."""
        if self._foreign:
            raise NotImplementedError(f"{type(self).__name__} must define fork() and clone()")
        (plugin,) = (each for each in _objects.plugins("sampler") if each.name == self._about().plugin)
        settings = {field.name: self._numbers(field.name)[0] for field in plugin.fields}
        settings |= {
            field.name: bool(settings[field.name]) for field in plugin.fields if field.type == "boolean"
        }
        other = _objects.load_dict({"type": plugin.name, **settings})
        other.m_samples_per_wavefront = self.m_samples_per_wavefront
        return other

    def clone(self) -> Any:
        """Another sampler that will give the same numbers."""
        other = self.fork()
        other._lanes, other.m_wavefront_size = self._lanes, self.m_wavefront_size
        other._first, other._dimension = dr.copy((self._first, self._dimension))
        return other

    def schedule_state(self) -> None:
        dr.schedule(self._first, self._dimension)
