"""Times one batch for each line of input, 24 Python frames deep."""

import os
import sys
import time


def descend(depth: int, value: int) -> int:
    if depth:
        return descend(depth - 1, value) + 1
    for i in range(2000):
        value = (value * 31 + i) % 1009
    return value


if __name__ == "__main__":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for _ in sys.stdin:
        start = time.perf_counter()
        for call in range(125):
            descend(24, call)
        print(time.perf_counter() - start, flush=True)
