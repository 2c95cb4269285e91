"""Usage: python splits.py [numpy]

Runs in three functions, and waits in four for different things.
"""

import os
import subprocess
import sys
import threading
import time

from truth import lasting, measure

if "numpy" in sys.argv:
    import numpy as np

    matrix = np.random.default_rng(1).random((300, 300))
    steps = [lambda: matrix @ matrix, lambda: np.sort(matrix), lambda: np.exp(matrix).sum()]
else:
    steps = [
        lambda: sum(each * each for each in range(5000)),
        lambda: sorted(range(5000), key=lambda each: -each),
        lambda: ",".join(map(str, range(5000))),
    ]


def run_long():
    for _ in lasting(500):
        steps[0]()


def run_medium():
    for _ in lasting(300):
        steps[1]()


def run_short():
    for _ in lasting(100):
        steps[2]()


def wait_sleep():
    time.sleep(0.6)


def wait_lock():
    lock.acquire()


def wait_read():
    os.read(source, 1)


def wait_child(child):
    child.wait()


def keep_waiting():
    time.sleep(0.45)
    lock.release()
    time.sleep(0.3)
    os.write(sink, b".")


lock, (source, sink) = threading.Lock(), os.pipe()
measure(run_long)
measure(wait_sleep)
measure(run_medium)
lock.acquire()
threading.Thread(target=keep_waiting).start()
measure(wait_lock)
measure(wait_read)
measure(run_short)
measure(wait_child, subprocess.Popen(["sleep", "0.15"]))
