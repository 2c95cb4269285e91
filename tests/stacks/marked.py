"""Usage: python marked.py lapwing|nvtx|torch

Runs under each one's marks. A truth's name is the path of its scope.
"""

import importlib
import sys

from truth import lasting, read_moment

module = importlib.import_module(sys.argv[1])


def compute(path, ms, step=lambda: sum(range(5000))):
    before, _ = read_moment()
    for _ in lasting(ms):
        step()
    print(path, read_moment()[0] - before, 0)


def mark(scope, phase):
    compute("none", 100)
    with scope("outer"):
        with scope("first"):
            compute("outer;first", 300)
        compute("outer", 200)
    with phase("load"):
        compute("load", 200)


if sys.argv[1] == "lapwing":
    mark(module.scope, module.phase)
elif sys.argv[1] == "nvtx":
    mark(module.annotate, module.annotate)
else:
    module.set_num_threads(1)
    matrix = module.rand(500, 500)
    compute("aten::mm", 600, lambda: module.mm(matrix, matrix))
    compute("aten::sort", 300, lambda: module.sort(matrix))
