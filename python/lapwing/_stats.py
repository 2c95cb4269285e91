"""Stats, barriers and facts."""

from typing import NamedTuple

from lapwing import _native
from lapwing._figures import check_range, known


class StatFigures(NamedTuple):
    """Durations are in nanoseconds. A figure with too few samples behind it is None."""

    samples: int = 0
    total: float = 0.0
    mean: float | None = None
    min: float | None = None
    p50: float | None = None
    p90: float | None = None
    p99: float | None = None
    max: float | None = None


def _encode(set: str, name: str) -> tuple[bytes, bytes]:
    return _native.encode(set, "a set's name"), _native.encode(name, "a name")


class Stat:
    """Durations or plain values, from any thread. Each scope's name is also a stat."""

    def __init__(self, name: str, set: str = "") -> None:
        self.name, self.set = name, set
        self._handle = _native.get_stat(*_encode(set, name))

    def add(self, value: float) -> None:
        _native.add_value(self._handle, value)

    def add_duration(self, duration_ns: int) -> None:
        _native.add_duration(self._handle, duration_ns)

    def read(self) -> StatFigures:
        """Merged over this process's threads."""
        return StatFigures(*known(_native.read_stat(*_encode(self.set, self.name)) or ()))

    def reset(self) -> None:
        _native.reset_stat(*_encode(self.set, self.name))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.name, self.set)


class Barrier:
    """Finds who keeps the others waiting. It watches the program's own barrier, and never waits.

    Each participant, from 0 to `size` - 1, reports once for each round. All report arrivals, or
    all report durations. `round` is a number that they agree on and that rises.
    """

    def __init__(self, name: str, size: int, set: str = "") -> None:
        check_range("a barrier's size", size, 2, 65536, whole=True)
        self.name, self.size, self.set = name, size, set
        self._handle = _native.get_barrier(*_encode(set, name), size)

    def arrive(self, participant: int, round: int) -> None:
        _native.arrive(self._handle, participant, round)

    def add_duration(self, participant: int, round: int, duration_ns: int) -> None:
        _native.add_work(self._handle, participant, round, duration_ns)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.name, self.size, self.set)


def fact(key: str, value: object) -> None:
    """Records `str(value)` as a fact about the run. The last value of a key wins."""
    _native.set_fact(_native.encode(key, "a fact's key"), _native.encode(str(value), "a fact"))
