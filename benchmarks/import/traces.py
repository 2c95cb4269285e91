"""Writes large traces: one laid out as torch.profiler's, and one with the shortest events."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

HOST, AUTOGRAD = 1102, 1262
EPOCH_NS = 1_712_195_495 * 10**9
LAYERS = 300

SLICE = """  {
    "ph": "X", "cat": "%s", "name": "%s", "pid": %d, "tid": %d,
    "ts": @%d@, "dur": %.3f,
    "args": {
      %s
    }
  },
"""
FLOW = """  {
    "ph": "%s", "id": #%d#, "pid": %d, "tid": %d, "ts": @%d@,
    "cat": "ac2g", "name": "ac2g"%s
  },
"""
OPERATOR = '"External id": %d,"Sequence number": %d, "Fwd thread id": 1, "Ev Idx": %d'
RUNTIME = '"External id": %d,\n      "cbid": 211, "correlation": #%d#'
KERNEL = """"External id": %d,
      "queued": 0, "device": 0, "context": 1,
      "stream": 7, "correlation": #%d#,
      "registers per thread": 30,
      "shared memory": 0,
      "blocks per SM": 5.300000,
      "warps per SM": 21.200001,
      "grid": [4, 106, 1],
      "block": [128, 1, 1],
      "est. achieved occupancy %%": 33"""
KERNEL_NAME = (
    "void at::native::vectorized_elementwise_kernel<4, at::native::Functor%d<float>, "
    "at::detail::Array<char*, 3> >(int, at::native::Functor<float>, at::detail::Array<char*, 3>)"
)
LAYER_NS = 60_000
STEP_NS = LAYERS * LAYER_NS


def one_step() -> tuple[str, str]:
    """Its operators, and its launches and kernels. Times stand between @, and ids between #."""
    choices = random.Random(1)
    operators = [SLICE % ("user_annotation", "ProfilerStep", HOST, HOST, 0, STEP_NS / 1e3, "")]
    launches = []
    for layer in range(LAYERS):
        at, kind = layer * LAYER_NS + 100, choices.randrange(40)
        tid = HOST if layer < LAYERS // 3 else AUTOGRAD
        outer = "aten::op" if tid == HOST else "autograd::engine::evaluate_function: Backward"
        for depth, name in enumerate([outer, "aten::inner", "aten::_impl", "aten::empty"]):
            length = choices.uniform(1, 3) if depth == 3 else 50 - 5 * depth - choices.random()
            args = OPERATOR % (2049 + layer, 18456 + layer, layer)
            row = ("cpu_op", f"{name}{kind}", HOST, tid, at + 1000 * depth, length, args)
            operators.append(SLICE % row)
        for number, name in enumerate(["cudaGetDevice", "cudaEventQuery", "cudaLaunchKernel"]):
            link, start = 3 * layer + number, at + 8000 + 6000 * number
            args = RUNTIME % (2049 + layer, link)
            row = ("cuda_runtime", name, HOST, tid, start, choices.uniform(1, 5), args)
            launches += [SLICE % row, FLOW % ("f", link, HOST, tid, start, ', "bp": "e"')]
        args = KERNEL % (2049 + layer, link)
        row = ("kernel", KERNEL_NAME % kind, 0, 7, start + 9000, choices.uniform(2, 55), args)
        launches += [SLICE % row, FLOW % ("s", link, HOST, tid, start, "")]
    return "".join(operators), "".join(launches)


def repeat(text: str, steps: int) -> Iterator[str]:
    marks = re.findall(r"([@#])(\d+)\1", text)
    values = [(mark == "#", int(number)) for mark, number in marks]
    template = re.sub(r"#\d+#", "%d", re.sub(r"@\d+@", "%d.%03d", text.replace("%", "%%")))
    for step in range(steps):
        numbers: list[int] = []
        for is_id, number in values:
            if is_id:
                numbers.append(100_000 + step * 3 * LAYERS + number)
            else:
                numbers += divmod(EPOCH_NS + step * STEP_NS + number, 1000)
        yield template % tuple(numbers)


def write_pytorch(path: Path, size: float) -> int:
    """All the operators come first, and then the GPU's events. Returns the count of kernels."""
    parts = one_step()
    steps = round(size / sum(len(next(repeat(part, 1))) for part in parts))
    with path.open("w") as file:
        file.write('{\n  "schemaVersion": 1,\n  "traceEvents": [\n')
        for part in parts:
            file.writelines(repeat(part, steps))
        file.write('  {"name": "Record Window End", "ph": "i", "pid": "", "tid": "", "ts": 0}]}\n')
    return steps * LAYERS


def write_dense(path: Path, size: float) -> int:
    """Beginnings and ends with no spaces, on four threads. Returns the count of calls."""
    pair = '{"ph":"B","name":"f%d","pid":1,"tid":%d,"ts":%d},{"ph":"E","pid":1,"tid":%d,"ts":%d},'
    calls = round(size / len(pair % (10, 1, 10**7, 1, 10**7)))
    with path.open("w") as file:
        file.write("[")
        file.writelines(pair % (n % 100, n % 4, 2 * n, n % 4, 2 * n + 5) for n in range(calls))
        file.write('{"ph":"M"}]')
    return calls
