"""A program that uses the nvtx package and multiprocessing, and knows nothing of Lapwing."""

import multiprocessing
import sys
import time

import nvtx


@nvtx.annotate()
def step():
    with nvtx.annotate("forward", domain="model", category="compute", payload=1):
        time.sleep(0.002)
    nvtx.push_range("backward")
    nvtx.pop_range()


def train():
    with nvtx.annotate("train"):
        for _ in range(5):
            step()
        nvtx.mark("epoch")


if __name__ == "__main__":
    context = multiprocessing.get_context(sys.argv[1])
    job = nvtx.start_range("job")
    with nvtx.annotate("main"):
        step()
        workers = [context.Process(target=train) for _ in range(2)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
    nvtx.end_range(job)
    sys.exit(max(abs(worker.exitcode) for worker in workers))
