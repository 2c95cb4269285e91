"""Lets the sides of a comparison take turns, so that a change in the machine's speed hits all."""

import contextlib
import os
import random
import subprocess
from collections.abc import Callable, Sequence
from typing import Any


def use_one_core() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def take_turns(number: int, first: Callable[[], Any], second: Callable[[], Any]) -> tuple[Any, Any]:
    """Both results, in that order. In a round with an odd number, the second goes first."""
    if number % 2:
        result = second()
        return first(), result
    return first(), second()


def _time_batch(child: "subprocess.Popen[str]") -> float:
    """A profiler may write its own messages among the program's."""
    assert child.stdin and child.stdout
    with contextlib.suppress(BrokenPipeError):
        os.write(child.stdin.fileno(), b"\n")
        for line in child.stdout:
            if line[0].isdigit():
                return float(line)
    raise RuntimeError(f"this failed: {child.args!r}")


def time_team(commands: Sequence[Sequence[Any]], warmups: int, rounds: int) -> list[list[float]]:
    """Each command times one batch for each line of input. They run one at a time, in a new order
    in each round. Gives each command's seconds, by round.

    Python's seed for hashes sways its speed, so a team shares one."""
    options: Any = {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.DEVNULL,
    }
    options["env"] = os.environ | {"PYTHONHASHSEED": str(random.randrange(1 << 32))}
    with contextlib.ExitStack() as stack:
        team = [stack.enter_context(subprocess.Popen(c, text=True, **options)) for c in commands]
        times: dict[Any, list[float]] = {child: [] for child in team}
        for _ in range(warmups + rounds):
            for child in random.sample(team, len(team)):
                times[child].append(_time_batch(child))
        for child in team:
            child.communicate()
    return [each[warmups:] for each in times.values()]


def ratios_of(times: Sequence[float], floor_times: Sequence[float]) -> list[float]:
    return [time / floor for time, floor in zip(times, floor_times, strict=True)]
