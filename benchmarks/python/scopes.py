"""Usage: scopes.py BUILD_FOLDER

What `with lapwing.scope("name")` costs as it records to a file, over the C context manager in
null_scope.c. Each peer has an interpreter of its own, where all three take turns. No tool listens
to the peers. It exits with 1 if a target is missed.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
MOST = 1.5
ROW = "{:<52}{:>10}{:>10}  {}"
PEERS = [
    ("nvtx-python", "nvtx", "nvtx.annotate"),
    ("torch", "torch", "record_function"),
    ("torch-old", "torch", "record_function"),
]


def measure(build: Path, python: Path, peer: str) -> Any:
    with tempfile.TemporaryDirectory(dir=build) as folder:
        path = f"{build / 'python'}:{build / 'benchmarks/python'}"
        environment = os.environ | {"PYTHONPATH": path, "LAPWING_OUTPUT": folder}
        command = [str(python), str(HERE / "loops.py"), peer]
        return json.loads(subprocess.check_output(command, env=environment))


def show(name: str, ns: float, floor_ns: float, target: str = "", outcome: str = "") -> None:
    row = ROW.format(f"{name} ({ns:.0f} ns)", f"{ns / floor_ns:.2f}x", target, outcome)
    print(row.rstrip(), flush=True)


def judge(times: Any, peer: str) -> bool:
    floor = times["null"]
    is_met = bool(times["lapwing"] <= MOST * floor)
    show(f"Python {times['python']}: a C manager that does nothing", floor, floor)
    show("  lapwing.scope", times["lapwing"], floor, f"{MOST}x", "ok" if is_met else "MISSED")
    show("  as a function's body, with the call", times["lapwing call"], times["null call"])
    show("  in a coroutine", times["lapwing coroutine"], floor)
    show(f"  {peer}", times["peer"], floor)
    return is_met


def main(build: Path) -> int:
    print(ROW.format("A `with` block in Python", "measured", "target", "").rstrip(), flush=True)
    results = []
    for folder, peer, title in PEERS:
        python = HERE.parents[1] / ".deps" / folder / "bin/python"
        if not python.exists():
            raise RuntimeError(f"{python} is missing: run make deps")
        results.append(judge(measure(build, python, peer), title))
    return 0 if all(results) else 1


if __name__ == "__main__":
    try:
        sys.exit(main(Path(sys.argv[1]).resolve()))
    except (RuntimeError, subprocess.CalledProcessError) as error:
        print(f"python: {error}", file=sys.stderr)
        sys.exit(2)
