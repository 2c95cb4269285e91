"""The PyTorch programs that costs.py measures. They know nothing of Lapwing.

Usage: workloads.py operator|resnet [profiled]   times one batch for each line of input
       workloads.py steps COUNT                  trains a small model
"""

import contextlib
import os
import sys
import time
from collections.abc import Callable
from typing import Any

import torch

OPERATORS = 5000


def trainer(model: Any, inputs: Any, classes: int) -> Callable[[], None]:
    optimizer = torch.optim.SGD(model.parameters(), 0.01, momentum=0.9)
    labels = torch.randint(classes, inputs.shape[:1])

    def step() -> None:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(model(inputs), labels).backward()
        optimizer.step()

    return step


def operator() -> Callable[[], None]:
    left, right, add = torch.ones(1), torch.ones(1), torch.add

    def batch() -> None:
        for _ in range(OPERATORS):
            add(left, right)

    return batch


def resnet() -> Callable[[], None]:
    from torchvision.models import resnet18

    return trainer(resnet18(), torch.randn(2, 3, 224, 224), 1000)


def serve(batch: Callable[[], None], is_profiled: bool) -> None:
    """torch.profiler's time to start and to digest its events is left out."""
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for _ in sys.stdin:
        with torch.profiler.profile() if is_profiled else contextlib.nullcontext():
            started = time.perf_counter()
            batch()
            seconds = time.perf_counter() - started
        print(seconds, flush=True)


def train(steps: int) -> None:
    layers = [torch.nn.Linear(64, 256), torch.nn.ReLU(), torch.nn.Linear(256, 10)]
    step = trainer(torch.nn.Sequential(*layers), torch.randn(32, 64), 10)
    for _ in range(steps):
        step()


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_num_threads(1)
    if sys.argv[1] == "steps":
        train(int(sys.argv[2]))
    else:
        serve({"operator": operator, "resnet": resnet}[sys.argv[1]](), "profiled" in sys.argv)
