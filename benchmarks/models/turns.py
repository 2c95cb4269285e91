"""What the benchmarks of models share: `lapwing bench` and a peer take turns on one core."""

import os
import subprocess
import sys
from collections.abc import Callable


def output_of(*words: object) -> str:
    command = [str(word) for word in words]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(f"{command[0]} failed:\n{result.stderr}", end="", file=sys.stderr)
        sys.exit(2)
    return result.stdout


def use_one_core() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def take_turns(
    pairs: int, ours: Callable[[], float], theirs: Callable[[], float]
) -> tuple[list[float], list[float]]:
    """Each goes first in turn, so that a drift in the machine's speed favours neither."""
    our_figures, their_figures = [], []
    for pair in range(pairs):
        if pair % 2:
            our_figures.append(ours())
        their_figures.append(theirs())
        if not pair % 2:
            our_figures.append(ours())
    return our_figures, their_figures


def skip(what: str) -> int:
    """Names what is missing, and gives the exit status: in CI it is a failure."""
    in_ci = bool(os.environ.get("CI"))
    print(f"{'missing in CI' if in_ci else 'skipped'}: {what}", file=sys.stderr)
    return 2 if in_ci else 0
