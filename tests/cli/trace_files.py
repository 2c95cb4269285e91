"""Small Chrome traces, shaped as torch.profiler writes them. Times are microseconds.

The last three functions read what Lapwing makes of one.
"""

import json
import subprocess

HOST, AUTOGRAD = 4000, 4007
GEMM = "void cutlass::Kernel<cutlass_80_gemm_128x64>(Params)"
RELU = "void at::native::vectorized_elementwise_kernel<4, at::native::relu<float> >(int, float*)"
WGRAD = "sm80_xmma_wgrad_implicit_gemm"
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<4096ul>)"
COPY = "Memcpy HtoD (Pageable -> Device)"


def call(name, start, length, tid=HOST, pid=HOST, cat="cpu_op", **args):
    event = {"ph": "X", "cat": cat, "name": name, "pid": pid, "tid": tid}
    return event | {"ts": start, "dur": length, "args": args}


def work(name, start, length, stream=7, device=0, cat="kernel", **args):
    return call(name, start, length, stream, device, cat, device=device, stream=stream, **args)


def launch(start, correlation, tid=HOST, name="cudaLaunchKernel"):
    return call(name, start, 5, tid, cat="cuda_runtime", correlation=correlation)


def step(number, gemm=200):
    """One step of 1,000 µs. The GPU is idle for the first 300, while the host loads data. Then it
    copies for 20, and computes for `gemm` (up to 240) + 40 + 150. An all-reduce of 200 has 50 of
    that hidden behind compute."""
    at, ids = number * 1000, number * 10
    backward = "autograd::engine::evaluate_function: AddmmBackward0"
    return [
        call(f"ProfilerStep#{number}", at, 1000, cat="user_annotation"),
        call("load", at, 280, cat="user_annotation"),
        call("aten::to", at + 280, 20),
        launch(at + 285, ids, name="cudaMemcpyAsync"),
        work(COPY, at + 300, 20, cat="gpu_memcpy", correlation=ids),
        call("forward", at + 300, 100, cat="user_annotation"),
        call("aten::addmm", at + 305, 30),
        launch(at + 310, ids + 1),
        work(GEMM, at + 320, gemm, correlation=ids + 1),
        call("aten::relu", at + 340, 30),
        launch(at + 345, ids + 2),
        work(RELU, at + 560, 40, correlation=ids + 2),
        call("backward", at + 400, 300, cat="user_annotation"),
        call(backward, at + 420, 200, AUTOGRAD),
        call("aten::mm", at + 430, 40, AUTOGRAD),
        launch(at + 440, ids + 3, AUTOGRAD),
        work(WGRAD, at + 600, 150, correlation=ids + 3),
        call("nccl:all_reduce", at + 500, 40, AUTOGRAD, cat="user_annotation"),
        launch(at + 510, ids + 4, AUTOGRAD),
        work(ALL_REDUCE, at + 700, 200, stream=20, correlation=ids + 4),
    ]


def training(steps=3, gemm=200):
    return [event for number in range(steps) for event in step(number, gemm)]


def save(path, events, **header):
    """Writes the object form, with one named GPU unless `header` says otherwise."""
    header = {"deviceProperties": [{"id": 0, "name": "Test GPU"}]} | header
    path.write_text(json.dumps(header | {"traceEvents": events}))
    return path


def report(lapwing, source, *flags):
    return json.loads(subprocess.check_output([lapwing, "report", source, "--format=json", *flags]))


def paths(result):
    """A JSON report's scopes, by paths such as "outer/inner"."""
    names = []
    for row in result["scopes"]:
        names.append(("" if row["parent"] is None else names[row["parent"]] + "/") + row["name"])
    return dict(zip(names, result["scopes"], strict=True))


def timeline(lapwing, source):
    """The name, start and length in nanoseconds of each slice and span, in the order of time."""
    text = subprocess.check_output([lapwing, "report", source, "--format=chrome"])
    found = []
    for event in json.loads(text)["traceEvents"]:
        at = round(event.get("ts", 0) * 1000)
        if event["ph"] in "Xb":
            found.append((event["name"], at, round(event.get("dur", 0) * 1000)))
        elif event["ph"] == "e":  # It follows its beginning.
            found[-1] = (*found[-1][:2], at - found[-1][1])
    return sorted(found, key=lambda each: (each[1], -each[2], each[0]))
