"""A background load that comes and goes, as other people's jobs do on a shared machine."""

import multiprocessing
import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager

MEAN_SPELL_SECONDS = 0.5
DUTIES = (0.0, 0.0, 0.3, 0.6, 1.0)  # The share of each period that a spell spends working.
PERIOD_SECONDS = 0.02
COPIED_BYTES = 8 << 20


def disturb(seed: int, parent: int) -> None:
    chance = random.Random(seed)
    source, target = bytearray(b"x" * COPIED_BYTES), bytearray(COPIED_BYTES)
    while os.getppid() == parent:
        duty = chance.choice(DUTIES)
        spell_end = time.monotonic() + chance.expovariate(1 / MEAN_SPELL_SECONDS)
        while (now := time.monotonic()) < spell_end:
            while time.monotonic() < now + duty * PERIOD_SECONDS:
                target[:] = source
            time.sleep((1 - duty) * PERIOD_SECONDS)


@contextmanager
def varying_load() -> Iterator[None]:
    """Runs one disturbing process for each core."""
    processes = [
        multiprocessing.Process(target=disturb, args=(core, os.getpid()), daemon=True)
        for core in os.sched_getaffinity(0)
    ]
    for process in processes:
        process.start()
    try:
        yield
    finally:
        for process in processes:
            process.terminate()
            process.join()
