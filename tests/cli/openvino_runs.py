"""The copies of OpenVINO that the tests use, and small models in its own format."""

from pathlib import Path

import pytest
from test_bench_support import Bench

DEPS = Path(__file__).resolve().parents[2] / ".deps"
BOTH = ["--sweep", "runtime=onnxruntime,openvino"]


class OpenVino(Bench):
    """Runs the command with one copy of OpenVINO."""

    def __init__(self, lapwing, library):
        super().__init__(lapwing)
        self.library = library

    def command(self, *arguments):
        return super().command("--runtime-lib", self.library, *arguments)

    def against_onnxruntime(self, *arguments):
        """The report, with OpenVINO's output differences by name. All must have been compared."""
        report = self.report(*BOTH, "--runs=1", "--warmup=0", *arguments)
        assert all(output["elements"] is not None for output in report["outputs"]), report["text"]
        return report | {"outputs": {output["name"]: output for output in report["outputs"]}}


def find_copy(name, lapwing, require):
    found = list((DEPS / name / "openvino/libs").glob("libopenvino_c.so*"))
    require(found and (DEPS / "onnxruntime").exists(), "OpenVINO and ONNX Runtime (make deps)")
    return OpenVino(lapwing, found[0])


@pytest.fixture(name="each_openvino", params=["openvino", "openvino-old"])
def each_openvino_fixture(request, lapwing, require):
    """A test runs once for each release."""
    return find_copy(request.param, lapwing, require)


@pytest.fixture(name="openvino")
def openvino_fixture(lapwing, require):
    return find_copy("openvino", lapwing, require)


def layer(number, kind, data="", inputs=0, output=None, version=1):
    """`output` is the names of its tensor, if it has one. OpenVINO works out the shapes."""
    ports = "".join(f'<port id="{port}"/>' for port in range(inputs))
    names = f' names="{output}"' if output else ""
    return (
        f'<layer id="{number}" name="{kind}{number}" type="{kind}" version="opset{version}">'
        f"<data {data}/><input>{ports}</input>"
        + ("" if output is None else f'<output><port id="9" precision="FP32"{names}/></output>')
        + "</layer>"
    )


def save_xml(layers, edges, path="model.xml"):
    """An edge is from a layer, to a layer, and at which of its inputs."""
    links = "".join(
        f'<edge from-layer="{start}" from-port="9" to-layer="{end}" to-port="{port}"/>'
        for start, end, port in edges
    )
    Path(path).write_text(
        f'<?xml version="1.0"?><net name="test" version="11"><layers>{"".join(layers)}</layers>'
        f"<edges>{links}</edges></net>"
    )
    return path


def scaling_xml(weights, shape="?,?", names="x", path="model.xml"):
    """Multiplies its input by `weights`, a float32 array of one element."""
    constant = 'element_type="f32" shape="" offset="0" size="4"'
    layers = [
        layer(0, "Parameter", f'element_type="f32" shape="{shape}"', output=names),
        layer(1, "Const", constant, output=""),
        layer(2, "Multiply", inputs=2, output="y"),
        layer(3, "Result", inputs=1),
    ]
    Path(path).with_suffix(".bin").write_bytes(weights.tobytes())
    return save_xml(layers, [(0, 2, 0), (1, 2, 1), (2, 3, 0)], path)
