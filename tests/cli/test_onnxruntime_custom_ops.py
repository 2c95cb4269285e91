"""--custom-ops, with the libraries that are built from tests/onnxruntime/custom_operator.c."""

import json
import os
import shutil
from pathlib import Path

import pytest
from test_bench_support import (
    FLOAT,
    bench_fixture,  # noqa: F401
    helper,
    node,
    onnx,
    tensor,
)


@pytest.fixture(autouse=True)
def libraries(isolated, bench, build_dir):
    for factor in (2, 3):
        shutil.copy(
            build_dir / f"tests/onnxruntime/libonnxruntime_times{factor}.so", f"{factor}.so"
        )


def times(factor):
    domain, vector = f"test.times{factor}", [tensor(name, FLOAT, [4]) for name in "xy"]
    nodes = [node("Times", ["x"], ["y"], domain=domain)]
    graph = helper.make_graph(nodes, "test", vector[:1], vector[1:])
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(domain, 1)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), f"{factor}.onnx")
    return f"{factor}.onnx"


def test_each_librarys_operators_run(bench):
    flags = ["--custom-ops", "2.so", "--custom-ops=~/3.so", "--range=x=5", "--format=json"]
    result = bench.run(*flags, times(2), times(3), env=os.environ | {"HOME": os.getcwd()})
    assert result.returncode == 0, result.stderr
    [output] = json.loads(result.stdout)["outputs"]
    assert (output["elements"], output["max_difference"]) == (4, 5)


def test_a_file_may_have_any_name(bench):
    name = Path("2.so").rename("a=b, c.so").name
    assert bench.report("--custom-ops", name, times(2))["facts"]["custom operators"] == name


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "name the library that has it with --custom-ops"),
        (["--custom-ops=3.so"], "name the library that has it with --custom-ops"),
        (["--custom-ops=absent.so"], "cannot read --custom-ops 'absent.so': No such file"),
        (["--custom-ops=2.onnx"], "takes a shared library that exports RegisterCustomOps"),
        (["--custom-ops="], "--custom-ops takes a library's file"),
        (["--custom-ops=2.so", "--runtime=openvino"], "--custom-ops does not apply"),
    ],
)
def test_a_missing_operator_or_a_bad_library_is_explained(bench, flags, message):
    assert message in bench.error(*flags, times(2))


def test_a_python_module_is_explained(bench, compile_c):
    source = "extern int PyType_Type; int *RegisterCustomOps(void) { return &PyType_Type; }"
    module = compile_c(source, "-shared", "-fPIC")
    assert "is a Python module: set LD_PRELOAD" in bench.error("--custom-ops", module, times(2))
