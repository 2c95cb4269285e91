"""Runs a benchmark, and the programs that it measures."""

import json
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from table_row import exit_status

DEPS = Path(__file__).resolve().parents[1] / ".deps"


def output_of(*words: object, statuses: Sequence[int] = (0,)) -> str:
    command = [str(word) for word in words]
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if result.returncode not in statuses:
        raise RuntimeError(f"{command[0]} failed:\n{result.stderr}")
    return result.stdout


def timed(action: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    start = time.perf_counter()
    return action(*arguments), time.perf_counter() - start


def read_report(build: Path, recording: Path | str) -> Any:
    return json.loads(output_of(build / "bin/lapwing", "report", recording, "--format", "json"))


def bench_report(build: Path, *flags: object, statuses: Sequence[int] = (0,)) -> Any:
    """The JSON of one `lapwing bench`."""
    with tempfile.TemporaryDirectory() as folder:
        words = [build / "bin/lapwing", "bench", "-o", folder, "--format", "json", *flags]
        return json.loads(output_of(*words, statuses=statuses))


def run_parts(*parts: Callable[[Path], None]) -> NoReturn:
    """Runs the parts that the arguments name, or all, and gives each the build folder.

    Exits with 1 if a target is missed, and with 2 if a measurement fails."""
    named = {part.__name__: part for part in parts}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(named):
        print(f"usage: {sys.argv[0]} BUILD_FOLDER [{' | '.join(named)}]...", file=sys.stderr)
        sys.exit(2)
    build = Path(sys.argv[1]).resolve()
    try:
        for name in sys.argv[2:] or named:
            named[name](build)
    except RuntimeError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except Exception:
        traceback.print_exc()
        sys.exit(2)
    sys.exit(exit_status())
