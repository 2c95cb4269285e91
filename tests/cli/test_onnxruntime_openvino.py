"""ONNX Runtime with OpenVINO's real provider, which has a pool of threads of its own."""

import os
import platform
import subprocess
from pathlib import Path

import pytest
from test_bench_support import (
    FLOAT,
    bench_fixture,  # noqa: F401
    node,
    np,
    save,
    tensor,
)

# OpenVINO's pool is TBB's, which starts a worker only when there is work for it.
COUNTS_WORKERS = r"""
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
int pthread_create(pthread_t *id, const pthread_attr_t *how, void *(*start)(void *), void *with)
{
    Dl_info from;
    if (dladdr(start, &from) && strstr(from.dli_fname, "libtbb"))
        fputs("TBB worker\n", stderr);
    __typeof__(pthread_create) *real = dlsym(RTLD_NEXT, "pthread_create");
    return real(id, how, start, with);
}
"""


@pytest.fixture
def provider(source_dir, require):
    if platform.machine() != "x86_64":
        pytest.skip("OpenVINO's provider is built only for x86-64")
    folder = source_dir / ".deps/onnxruntime-openvino/onnxruntime/capi"
    libraries = list(folder.glob("libonnxruntime.so*"))
    require(libraries, "OpenVINO's provider: make deps ONLY=onnxruntime-openvino")
    return ["--runtime-lib", libraries[0], "--provider", "openvino"]


def product():
    nodes = [node("MatMul", ["x", "weights"], ["y"])]
    return save(nodes, [tensor("x", FLOAT, [256, 256])], {"weights": np.eye(256, dtype="f")})


@pytest.mark.parametrize(
    ("flags", "threads"),
    [
        (["--threads=1"], 1),
        (["--threads=2"], 2),
        ([], 2),
        (["--threads=2", "--provider-option=num_of_threads=1"], 1),
        (["--threads=2", '--provider-option=load_config={"CPU":{"INFERENCE_NUM_THREADS":"1"}}'], 1),
    ],
)
def test_the_fact_is_the_providers_own_threads(bench, provider, compile_c, require, flags, threads):
    topology = "/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list"
    cores = {Path(topology.format(cpu)).read_text(): cpu for cpu in os.sched_getaffinity(0)}
    require(len(cores) > 1, "two cores")
    command = ["taskset", "-c", ",".join(map(str, [*cores.values()][:2])), bench.lapwing, "bench"]
    command += ["-o", "out", "--runs=5", "--warmup=0", *provider, *flags, product()]
    settings = os.environ | {"LD_PRELOAD": compile_c(COUNTS_WORKERS, "-shared", "-fPIC")}
    result = subprocess.run(command, capture_output=True, text=True, check=True, env=settings)
    report = bench.saved_report("out")
    facts = {fact["key"]: fact["value"] for fact in report["facts"]}
    assert (facts["threads"], 1 + result.stderr.count("TBB worker")) == (str(threads), threads)
    assert (facts["nodes"], facts["precision"]) == ("1 on openvino", "float32")
    codes = [warning["code"] for warning in report["warnings"]]
    assert ("threads_not_passed" in codes) == (len(flags) == 2)


def test_nodes_that_it_leaves_to_the_cpu_are_named(bench, provider):
    nodes = [
        node("MatMul", ["x", "x"], ["square"]),
        node("Relu", ["square"], ["positive"]),
        node("Det", ["positive"], ["y"]),
    ]
    report = bench.report(*provider, save(nodes, [tensor("x", FLOAT, [4, 4])]))
    assert report["facts"]["nodes"] == "2 on openvino, 1 on cpu (Det)"
    assert "provider_unused" not in [warning["code"] for warning in report["warnings"]]


def test_a_model_that_it_cannot_run_at_all_is_reported(bench, provider):
    report = bench.report(
        *provider, save([node("Det", ["x"], ["y"])], [tensor("x", FLOAT, [4, 4])])
    )
    assert "openvino took none of the model's nodes" in " ".join(report["text"].split())
