"""Small ONNX models for the tests of `lapwing bench`, and a way to run the command on them."""

import json
import os
import subprocess

import pytest

if not os.environ.get("CI"):
    pytest.importorskip("onnx")

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

FLOAT, INT64 = TensorProto.FLOAT, TensorProto.INT64
tensor = helper.make_tensor_value_info
node = helper.make_node


def save(nodes, inputs, constants=None, path="model.onnx", opset=21, ir_version=10, **options):
    """The outputs are those of the last node, and any whose names begin with "out"."""
    names = [name for each in nodes[:-1] for name in each.output if name.startswith("out")]
    outputs = [helper.make_empty_tensor_value_info(name) for name in [*names, *nodes[-1].output]]
    weights = [numpy_helper.from_array(np.asarray(v), k) for k, v in (constants or {}).items()]
    graph = helper.make_graph(nodes, "test", inputs, outputs, weights)
    opsets = [helper.make_opsetid("", opset)]
    onnx.save(
        helper.make_model(graph, opset_imports=opsets, ir_version=ir_version), path, **options
    )
    return path


def accepting(*inputs, **options):
    """A model that runs on any values and shapes."""
    nodes = [node("Size", [each.name], [f"out{i}"]) for i, each in enumerate(inputs)]
    return save(nodes, inputs, **options)


def insisting(nodes, inputs, constants):
    """A model that fails unless every element of the nodes' "good" is true."""
    check = [
        node("Not", ["good"], ["bad"]),
        node("Cast", ["bad"], ["ones"], to=INT64),
        node("ReduceSum", ["ones"], ["faults"], keepdims=0),
        node("Gather", ["single", "faults"], ["result"]),
    ]
    return save(nodes + check, inputs, constants | {"single": [0]})


def expecting(values, onnx_type=None, name="x"):
    """A model that fails unless it is given exactly these values."""
    onnx_type = onnx_type or helper.np_dtype_to_tensor_dtype(values.dtype)
    exact = onnx_type in (TensorProto.STRING, INT64, TensorProto.UINT64)
    nodes = [
        node("Cast", [name], ["given"], to=onnx_type if exact else TensorProto.DOUBLE),
        node("Equal", ["given", "expected"], ["good"]),
    ]
    expected = values if exact else values.astype(np.float64)
    return insisting(nodes, [tensor(name, onnx_type, values.shape)], {"expected": expected})


def lookup(shape=()):
    """A model whose error quotes the first value of "index" that is above 9."""
    inputs = [tensor("index", INT64, shape)]
    return save([node("Gather", ["table", "index"], ["y"])], inputs, {"table": np.arange(10)})


class Bench:
    """Runs the command in the current folder."""

    def __init__(self, lapwing):
        self.lapwing = lapwing

    def command(self, *arguments):
        return [self.lapwing, "bench", "--threads", "1", "--warmup", "1", "--runs", "2", *arguments]

    def run(self, *arguments, **options):
        command = self.command(*arguments)
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    def saved_report(self, folder):
        command = [self.lapwing, "report", folder, "--format", "json"]
        return json.loads(subprocess.check_output(command))

    def report(self, *arguments, **options):
        """The JSON report of a run that must succeed, with facts and phases by name."""
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        report = self.saved_report(result.stderr.split()[-1])
        report["facts"] = {fact["key"]: fact["value"] for fact in report["facts"]}
        report["phases"] = {phase["name"]: phase for phase in report["phases"]}
        # Other tests run beside this one.
        report["warnings"] = [each for each in report["warnings"] if each["code"] != "busy_machine"]
        return report | {"text": result.stdout}

    def inputs(self, *arguments):
        facts = self.report(*arguments)["facts"].items()
        return {key.removeprefix("input "): value for key, value in facts if key[:6] == "input "}

    def error(self, *arguments, **options):
        """The message of a run that must fail."""
        result = self.run(*arguments, **options)
        assert (result.returncode, result.stdout) == (2, ""), result.stderr
        assert all(line.startswith("lapwing: ") for line in result.stderr.splitlines())
        return result.stderr


@pytest.fixture(name="bench")
def bench_fixture(lapwing, source_dir, require):
    require((source_dir / ".deps/onnxruntime").exists(), "ONNX Runtime (make deps)")
    return Bench(lapwing)
