"""Lets a program spend time in a known place, and print how much it truly was."""

import time
from pathlib import Path


def read_moment():
    queued = int(Path("/proc/thread-self/schedstat").read_text().split()[1])
    cpu = time.thread_time_ns()
    return cpu, time.monotonic_ns() - cpu - queued


def measure(function, *arguments):
    """Prints its name, and the nanoseconds for which the call ran and was blocked."""
    before = read_moment()
    function(*arguments)
    cpu, blocked = (now - then for now, then in zip(read_moment(), before, strict=True))
    print(f"{function.__name__} {cpu} {blocked}\n", end="", flush=True)


def lasting(ms):
    """Yields until the thread has run for that long."""
    end = time.thread_time() + ms / 1000
    while time.thread_time() < end:
        yield
