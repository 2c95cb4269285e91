"""A rank's wait for other ranks: a scope, the step's communication, and perhaps a round."""

import ctypes
import threading
from dataclasses import dataclass

from . import groups, native

_pointer, _total = ctypes.c_void_p, ctypes.c_int64
_begin = native.declare("begin_wait", _pointer, ctypes.c_char_p, _pointer, ctypes.c_uint32, _total)
_end = native.declare("end_wait", _total, _pointer, ctypes.c_bool)
launches = native.declare("launches", ctypes.c_uint64)

_WORLD = 0
_local = threading.local()

_ON_GPU = (
    "A collective on a GPU returns once it is launched, so the host's times cannot say which rank "
    "is late. Such collectives are no barriers, and name no straggler. For the time of their "
    "kernels, import a torch.profiler trace of each rank with lapwing import."
)


@dataclass
class Collective:
    call: str
    group: groups.Group | None = None  # None if its wait is no round.
    is_barrier: bool = False  # It ends only once every rank has launched it.
    tag: int = 0


def launched(call: str, group: groups.Group | None, is_barrier: bool, on_cpu: bool) -> Collective:
    """Every rank launches a group's collectives in one order, which is what joins their rounds."""
    if not group:
        return Collective(call)
    group.tag += 1
    if not on_cpu:
        groups.warn_once("gpu_collectives", _ON_GPU)
        return Collective(call)
    return Collective(call, group, is_barrier, group.tag & 0xFFFFFFFF)


def _marks() -> dict[int, int]:
    """For each set of members: how long this thread had waited in all, when they last met."""
    return vars(_local).setdefault("marks", {})  # type: ignore[no-any-return]


def begin(collective: Collective) -> int | None:
    """A rank that has waited elsewhere since its group last met is not late by its own doing."""
    group, window, since = collective.group, None, 0
    if group:
        window = groups.window(group, collective.call, collective.is_barrier)
        since = max(_marks().get(group.members, 0), _marks().get(_WORLD, 0))
    wait: int | None = _begin(collective.call.encode(), window, collective.tag, since)
    return wait


def end(collective: Collective, wait: int | None, has_finished: bool) -> None:
    total = _end(wait, has_finished)
    if collective.group and collective.is_barrier and has_finished:
        _marks()[_WORLD if groups.is_world(collective.group) else collective.group.members] = total
