"""Lapwing: where a program's time, CPU, memory and GPU went."""

from collections.abc import Iterator
from contextlib import contextmanager

from lapwing import _native
from lapwing._native import counter

__all__ = ["counter", "phase", "scope"]


@contextmanager
def scope(name: str) -> Iterator[None]:
    """Times a `with` block, or each call of the function that it decorates."""
    token = _native.enter(name)
    try:
        yield
    finally:
        _native.leave(token)


@contextmanager
def phase(name: str) -> Iterator[None]:
    """A scope that also measures CPU and peak memory."""
    run = _native.begin_phase(name)
    try:
        with scope(name):
            yield
    finally:
        _native.end_phase(run)
