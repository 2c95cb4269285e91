"""Gives the job and each process group keys that all their ranks agree on, without a message."""

import ctypes
import functools
import hashlib
import os
import weakref
from dataclasses import dataclass, field
from typing import Any

from . import native

# A window that keeps rounds takes 64 KiB, and one that counts them under 1 KiB.
_MOST_WINDOWS = {True: 64, False: 1024}

_key, _number, _pointer = ctypes.c_uint64, ctypes.c_uint32, ctypes.c_void_p
_add_rank = native.declare("add_rank", _pointer, _key, _number, _number)
_add_window = native.declare(
    "add_window", _pointer, _key, _number, _number, ctypes.c_char_p, ctypes.c_bool
)
_note_unrecorded = native.declare("note_unrecorded", None, _pointer)


@dataclass
class Rank:
    """This process's part in a job."""

    identity: tuple[int, int, int]  # The job's key, the rank, and the job's size.
    record: int
    windows: dict[tuple[int, int, str], int | None] = field(default_factory=dict)
    room: dict[bool, int] = field(default_factory=_MOST_WINDOWS.copy)


@dataclass
class Group:
    rank: Rank
    ranks: list[int]  # Those of the world, in the group's order.
    members: int
    twin: int  # How many living groups with the same members are older.
    tag: int  # It starts from the group's name, and counts its collectives.


_rank: Rank | None = None
_groups: weakref.WeakKeyDictionary[Any, Group] = weakref.WeakKeyDictionary()


@functools.cache
def warn_once(code: str, message: str) -> None:
    native.warn(code, message)


def _hash(*parts: object) -> int:
    return int.from_bytes(hashlib.blake2b(repr(parts).encode(), digest_size=8).digest(), "little")


def _job_key(c10d: Any, world: Any) -> int:
    """Jobs that run side by side meet at different places. Its host may have several names."""
    store = c10d._get_default_store()
    while isinstance(store, c10d.PrefixStore):
        store = store.underlying_store
    place = getattr(store, "port", None) or os.path.basename(getattr(store, "path", ""))
    attempt = [os.environ.get(f"TORCHELASTIC_{name}") for name in ("RUN_ID", "RESTART_COUNT")]
    return _hash(place, world.size(), attempt)


def window(group: Group, call: str, keeps_rounds: bool) -> int | None:
    """A group goes on in the windows of a destroyed one with the same members."""
    rank, key = group.rank, (group.members, group.twin, call)
    if key not in rank.windows and rank.room[keeps_rounds]:
        rank.room[keeps_rounds] -= 1
        rank.windows[key] = _add_window(*key[:2], len(group.ranks), call.encode(), keeps_rounds)
    found = rank.windows.get(key)
    if not found:
        _note_unrecorded(rank.record)
    return found


def is_world(group: Group) -> bool:
    return len(group.ranks) == group.rank.identity[2]


def _warn_of_unknown(error: Exception) -> None:
    warn_once(
        "unknown_group",
        f"The ranks of a process group could not be told ({type(error).__name__}), so its "
        "collectives are timed, but are no barriers. Make groups with init_process_group and "
        "new_group.",
    )


def _learn(c10d: Any, rank: Rank, handle: Any) -> Group:
    known = c10d._world.pg_group_ranks
    ranks = known[handle]
    alike = [other for other, others in list(known.items()) if others.keys() == ranks.keys()]
    members, twin = _hash(sorted(ranks)), alike.index(handle)
    group = Group(rank, sorted(ranks, key=ranks.get), members, twin, _hash(handle.group_name))
    window(group, "", False)
    return group


def find(c10d: Any, handle: Any) -> Group | None:
    """None for a group of one, and for one that torch.distributed does not know."""
    try:
        if _rank and handle not in _groups and handle.size() > 1:
            _groups[handle] = _learn(c10d, _rank, handle)
        return _groups.get(handle)
    except Exception as error:
        _warn_of_unknown(error)
        return None


def _join(c10d: Any, world: Any) -> None:
    global _rank  # noqa: PLW0603
    identity = (_job_key(c10d, world), world.rank(), world.size())
    if not _rank or _rank.identity != identity:
        record = _add_rank(*identity)
        _rank = Rank(identity, record) if record else None


def _forget() -> None:
    global _rank  # noqa: PLW0603
    _rank = None
    _groups.clear()


def watch(c10d: Any) -> None:
    """Notes the rank and its groups as they are made, since it may hang before it uses them."""
    set_world, new_group = c10d._update_default_pg, c10d._new_group_with_tag

    @functools.wraps(set_world)
    def note_world(pg: Any) -> None:
        set_world(pg)
        try:
            if isinstance(pg, c10d.ProcessGroup) and pg.size() > 1:
                _join(c10d, pg)
        except Exception as error:
            _warn_of_unknown(error)

    @functools.wraps(new_group)
    def note_group(*args: Any, **kwargs: Any) -> Any:
        made = new_group(*args, **kwargs)
        if isinstance(made, c10d.ProcessGroup):
            find(c10d, made)
        return made

    c10d._update_default_pg, c10d._new_group_with_tag = note_world, note_group
    os.register_at_fork(after_in_child=_forget)
