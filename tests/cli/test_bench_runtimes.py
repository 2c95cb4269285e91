"""Which runtime runs a model, and which options reach it."""

import shutil
from pathlib import Path

import pytest
from made_up_reports import compare_both_ways
from test_bench_support import FLOAT, accepting, bench_fixture, node, save, tensor  # noqa: F401


@pytest.fixture(autouse=True)
def models():
    accepting(tensor("x", FLOAT, [2]))
    Path("chat.gguf").write_bytes(b"GGUF\3\0\0\0")
    Path("sha256-0123").write_bytes(b"GGUF\3\0\0\0")
    Path("model.xml").write_text("<net/>")


@pytest.mark.parametrize(
    ("arguments", "worker"),
    [
        (["model.onnx"], "onnxruntime"),
        (["model.xml"], "openvino"),
        (["chat.gguf"], "llama"),
        (["sha256-0123"], "llama"),
        (["--runtime", "OpenVINO", "model.onnx"], "openvino"),
        (["--runtime", "llama.cpp", "chat.gguf"], "llama"),
        (["--runtime-lib", "lib/libopenvino_c.so.2600", "model.onnx"], "openvino"),
    ],
)
def test_the_file_or_a_flag_picks_the_worker(bench, lapwing, arguments, worker):
    """A copy of the command has no workers, and so names the one that it wants."""
    Path("bin").mkdir()
    bench.lapwing = shutil.copy(lapwing, "bin")
    assert f"libexec/lapwing/lapwing-{worker} " in bench.error(*arguments)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--runtime", "tvm", "model.onnx"], "onnxruntime, openvino or llama"),
        (["--runtime", "openvino", "chat.gguf"], "which is a model for llama.cpp"),
        (["--runtime", "onnxruntime", "model.xml"], "which is a model for OpenVINO"),
        (["--runtime", "llama", "model.onnx"], "reads only GGUF files"),
        (["--runtime", "llama", "absent"], "cannot read the model 'absent'"),
        (["absent model.gguf"], "cannot read the model 'absent model.gguf'"),
        (["model.onnx", "chat.gguf"], "give each a bench of its own"),
        (["--sweep=runtime=openvino", "--sweep=runtime-lib=a,b", "model.onnx"], "sweep only"),
        (["--new-tokens", "4", "model.onnx"], "--new-tokens does not apply to 'model.onnx'"),
        (["--sweep", "context-depth=0,4", "model.onnx"], "--context-depth does not apply"),
        (["--dim", "n=4", "chat.gguf"], "--dim does not apply to 'chat.gguf'"),
        (["--sweep", "depth=0,4", "chat.gguf"], "no 'depth' to sweep: there are prompt-tokens"),
        (["--provider", "cuda", "chat.gguf"], "--provider does not apply"),
        (["--optimize", "none", "model.xml"], "--optimize does not apply"),
        (["--session-option", "a.b=1", "model.xml"], "--session-option does not apply"),
    ],
)
def test_a_mismatch_is_refused_before_anything_is_recorded(bench, arguments, message):
    assert message in bench.error(*arguments)
    assert not Path("lapwing-runs").exists()


def test_two_runtimes_operators_are_not_set_against_each_other(bench, lapwing, source_dir, require):
    require((source_dir / ".deps/openvino").exists(), "OpenVINO: make deps ONLY=openvino")
    save([node("Exp", ["x"], ["y"])], [tensor("x", FLOAT, [4096])])
    bench.report(
        "-o", "out", "--operators", "--sweep", "runtime=onnxruntime,openvino", "model.onnx"
    )
    found, _ = compare_both_ways(lapwing, "out")
    assert found["scopes"] == []
    assert "execute" in [row["name"] for row in found["phases"]]
