"""What the benchmarks of verdicts and of the gate share."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any


def output_of(*words: object, statuses: Sequence[int] = (0,)) -> str:
    command = [str(word) for word in words]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode not in statuses:
        print(f"{command[0]} failed:\n{result.stderr}", end="", file=sys.stderr)
        sys.exit(2)
    return result.stdout


def timed(action: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    start = time.perf_counter()
    return action(*arguments), time.perf_counter() - start


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)


def outcome(met: bool) -> str:
    return "met" if met else "MISSED"


def steps_for(programs: Path, seconds: float) -> int:
    """How many steps of work take about that long."""
    probe = 5_000_000
    took: float = min(timed(output_of, programs / "work", probe)[1] for _ in range(20))
    return round(probe * seconds / took)


def run_parts(
    usage: str | None, prepare: Callable[[Path], Any], *parts: Callable[[Any], bool]
) -> int:
    """Runs the parts that the arguments name, or all. Each says whether it met its target."""
    named = {part.__name__: part for part in parts}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(named):
        print(usage, file=sys.stderr)
        return 2
    tools = prepare(Path(sys.argv[1]).resolve())
    all_met = True
    for name in sys.argv[2:] or named:
        all_met &= named[name](tools)
        print(flush=True)
    return 0 if all_met else 1
