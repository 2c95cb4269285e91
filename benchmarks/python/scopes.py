"""What `with lapwing.scope("name")` costs as it records to a file.

The floor is the C context manager in null_scope.c. Each peer has an interpreter of its own, where
all three take turns. No tool listens to the peers.
"""

import json
import tempfile
from pathlib import Path
from typing import Any

from commands import DEPS, output_of, run_parts
from stopping import Limit, typical
from table_row import add_row, skip_row

LOOPS = Path(__file__).with_name("loops.py")
LIMIT, MOST_PROCESSES = Limit(most=1.5, noise=0.04), 8
WHAT = "`with lapwing.scope(...)` over a C manager that does nothing"
PEERS = [
    ("torch-old", "torch", "record_function"),
    ("nvtx-python", "nvtx", "nvtx.annotate"),
    ("torch", "torch", "record_function"),
]


def measure(build: Path, python: Path, peer: str) -> Any:
    with tempfile.TemporaryDirectory(dir=build) as folder:
        path = f"PYTHONPATH={build / 'python'}:{build / 'benchmarks/python'}"
        return json.loads(output_of("env", path, f"LAPWING_OUTPUT={folder}", python, LOOPS, peer))


def compare(build: Path, python: Path, peer: str, title: str) -> None:
    ratios: list[float] = []
    while len(ratios) < MOST_PROCESSES and not LIMIT.is_clear(ratios):
        times = measure(build, python, peer)
        ratios.append(times["lapwing"] / times["null"])
    floor = times["null"]
    add_row(
        "python",
        f"{WHAT}, in Python {times['python']}",
        f"{typical(ratios):.2f} times",
        f"{LIMIT.most} times",
        f"That manager {floor:.0f} ns; as a function's body"
        f" {times['lapwing call'] / times['null call']:.2f} times; in a coroutine"
        f" {times['lapwing coroutine'] / floor:.1f} times;"
        f" `{title}` {times['peer'] / floor:.1f} times",
        LIMIT.is_met(ratios),
    )


def blocks(build: Path) -> None:
    for folder, peer, title in PEERS:
        if (python := DEPS / folder / "bin/python").exists():
            compare(build, python, peer, title)
        else:
            skip_row("python", WHAT, f"`make deps ONLY={peer}`")


if __name__ == "__main__":
    run_parts(blocks)
