"""Usage: loops.py PEER

Prints the nanoseconds that each way to open a block takes in this interpreter, as JSON. They take
turns, and each figure is a median less that of the same loop with no block.
"""

import importlib
import json
import random
import statistics
import sys
import time
from collections.abc import Callable
from itertools import repeat
from typing import Any

ROUNDS, TURN_NS = 101, 2e6

# Each is compiled by itself, so that the interpreter specialises it for one manager.
BLOCK = """
def loop(passes):
    for _ in passes:
        with {}("name"):
            pass
"""
CALL = """
def function():
    with {}("name"):
        pass
def loop(passes):
    for _ in passes:
        function()
"""
COROUTINE = """
async def coroutine(passes):
    for _ in passes:
        with {}("name"):
            pass
def loop(passes):
    event_loop.run_until_complete(coroutine(passes))
"""
EMPTY = """
def loop(passes):
    for _ in passes:
        pass
"""
PEERS = {"nvtx": "nvtx.annotate", "torch": "torch.profiler.record_function"}


def compile_loop(source: str, opener: str) -> Callable[[int], float]:
    names: dict[str, Any] = {"event_loop": importlib.import_module("asyncio").new_event_loop()}
    if opener:
        module, _, function = opener.rpartition(".")
        names["module"] = importlib.import_module(module)
        source = source.format(f"module.{function}")
    exec(source, names)

    def time_one_pass(count: int) -> float:
        started = time.perf_counter_ns()
        names["loop"](repeat(None, count))
        return (time.perf_counter_ns() - started) / count

    return time_one_pass


def main(peer: str) -> None:
    loops = {
        "empty": compile_loop(EMPTY, ""),
        "null": compile_loop(BLOCK, "null_scope.scope"),
        "lapwing": compile_loop(BLOCK, "lapwing.scope"),
        "null call": compile_loop(CALL, "null_scope.scope"),
        "lapwing call": compile_loop(CALL, "lapwing.scope"),
        "lapwing coroutine": compile_loop(COROUTINE, "lapwing.scope"),
        "peer": compile_loop(BLOCK, PEERS[peer]),
    }
    counts = {name: round(TURN_NS / min(loop(1000), loop(1000))) for name, loop in loops.items()}
    times: dict[str, list[float]] = {name: [] for name in loops}
    for _ in range(ROUNDS):
        for name in random.sample(list(loops), len(loops)):
            times[name].append(loops[name](counts[name]))
    recorded = importlib.import_module("lapwing").Stat("name").read().samples
    if recorded != sum(2000 + ROUNDS * counts[name] for name in loops if "lapwing" in name):
        sys.exit(f"only {recorded} scopes were recorded")
    empty = statistics.median(times["empty"])
    medians = {name: statistics.median(each) - empty for name, each in times.items()}
    print(json.dumps({"python": "{}.{}".format(*sys.version_info), **medians}))


if __name__ == "__main__":
    main(sys.argv[1])
