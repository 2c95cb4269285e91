"""When `lapwing bench` fails, it names the cause and the flag that would help."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from test_bench_support import (
    FLOAT,
    INT64,
    accepting,
    bench_fixture,  # noqa: F401
    lookup,
    node,
    np,
    save,
    tensor,
)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name a model"),
        ("absent.onnx", "cannot read the model 'absent.onnx': No such file"),
        (".", "is not a file"),
        ("--runs -1 model.onnx", "--runs takes a whole number from 0 to 10000000, not '-1'"),
        ("--threads 0 model.onnx", "--threads takes a whole number from 1"),
        ("--shape index=2x model.onnx", "--shape takes INPUT=SHAPE"),
        ("--dim 3 model.onnx", "--dim takes NAME=SIZE"),
        ("--range index=2:1 model.onnx", "lowest first"),
        ("--range index=nan model.onnx", "--range takes"),
        ("--dim n=1 --dim n=2 model.onnx", "--dim is given twice for 'n'"),
        ("--optimize more model.onnx", "none, basic, extended or all"),
        ("--fast model.onnx", "unknown option '--fast'"),
        ("model.onnx --seed", "--seed needs a value"),
        ("--runtime-lib absent.so model.onnx", "cannot use --runtime-lib: ./absent.so"),
        ("--runtime-lib . model.onnx", "onnxruntime/capi/libonnxruntime.so.VERSION"),
        ("--provider abacus model.onnx", "has no provider 'abacus', only "),
        ("--provider-option a=b model.onnx", "the cpu provider takes no --provider-option"),
        ("--session-option intra_op_num_threads=2 model.onnx", "see also --threads"),
        ("--session-option execution_mode=1 model.onnx", "takes sequential or parallel, not '1'"),
        ("--session-option inter_op_num_threads=x model.onnx", "takes 0 to 1024, not 'x'"),
    ],
)
def test_a_bad_command_is_refused_and_leaves_no_recording(bench, arguments, message):
    lookup()
    assert message in bench.error(*arguments.split())
    assert list(Path().glob("lapwing-runs/*")) == []


def test_the_same_folder_serves_after_the_wrong_library(bench, build_dir):
    other = build_dir / "lib" / "liblapwing.so"
    assert "is some other library" in bench.error("-o", "out", "--runtime-lib", other, lookup())
    assert bench.report("-o", "out", lookup())["phases"]["execute"]["runs"] == 2


def test_files_that_the_runtime_cannot_load(bench):
    whole = Path(lookup()).read_bytes()
    for contents in [whole[: len(whole) // 2], b"<html>Not Found</html>"]:
        Path("bad.onnx").write_bytes(contents)
        assert "is not an ONNX model, or it is cut short" in bench.error("bad.onnx")
    Path("bad.onnx").write_bytes(b"")
    assert "is empty" in bench.error("bad.onnx")


@pytest.mark.parametrize("version", [{"ir_version": 99}, {"opset": 99}])
def test_a_model_that_is_too_new(bench, version):
    message = bench.error(accepting(tensor("x", FLOAT, [1]), **version))
    assert "newer than the runtime: name a later one with --runtime-lib" in message
    assert "onnxruntime::" not in message


def test_a_value_out_of_range_points_to_range_and_input(bench):
    message = bench.error("--range", "index=10", lookup())
    assert "the warmup phase failed" in message
    assert "index (all 10); if the model needs others, try --range" in message
    np.save("index.npy", np.int64(10))
    assert "--input: index (from index.npy)" in bench.error("--input", "index=index.npy", lookup())


def test_a_wrong_size_points_to_dim(bench):
    model = save([node("Reshape", ["x", "to"], ["y"])], [tensor("x", FLOAT, ["n"])], {"to": [2, 2]})
    assert "set to 1: n; if the model needs others, try --dim n=N" in bench.error(model)
    assert "x (3); if the model needs others, change --dim" in bench.error("--dim", "n=3", model)
    assert bench.report("--dim", "n=4", model)["phases"]["execute"]["runs"] == 2


def test_an_impossible_allocation(bench):
    model = save([node("ConstantOfShape", ["size"], ["y"])], [tensor("size", INT64, [3])])
    assert "ran out of memory" in bench.error("--range", "size=1000000", model)


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="only x86 traps a division by zero")
def test_a_division_by_zero(bench):
    """This kills the worker, except in those runtimes that check the divisor."""
    model = save([node("Mod", ["a", "b"], ["y"])], [tensor(name, INT64, [4]) for name in "ab"])
    assert bench.report(model)["phases"]["execute"]["runs"] == 2
    message = bench.error("--range", "b=0", model)
    assert "warmup phase" in message
    assert "by zero" in message
    assert "b (all 0); if the model needs others, try --range" in message


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def running(bench):
    """A bench that has finished some timed runs and has very many left, and its worker's id."""
    model = save([node("MatMul", ["x", "x"], ["y"])], [tensor("x", FLOAT, [400, 400])])
    command = bench.command("-o", "out", "--runs", "1000000", model)

    def has_runs():
        assert process.poll() is None, process.stderr.read()
        text = subprocess.run([bench.lapwing, "report", "out"], capture_output=True, check=False)
        return b"the median of" in text.stdout

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            wait_until(has_runs)
            yield process, bench.saved_report("out")["processes"][0]["pid"]
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        (signal.SIGSEGV, "ONNX Runtime crashed in the execute phase: Segmentation fault"),
        (signal.SIGKILL, "killed in the execute phase, and not for lack of memory"),
        (signal.SIGTERM, "stopped in the execute phase: Terminated"),
    ],
)
def test_a_dead_worker_is_explained_and_its_runs_are_kept(bench, running, sent, message):
    process, worker = running
    os.kill(worker, sent)
    errors = process.communicate(timeout=60)[1]
    assert process.returncode == 2
    assert message in errors
    assert errors.endswith("the runs that finished are recorded in out\n")
    assert bench.saved_report("out")["phases"][-1]["runs"] > 1


def test_the_worker_does_not_outlive_the_command(running):
    process, _ = running
    process.kill()
    assert process.communicate(timeout=60)[1] == ""  # The worker holds the pipe while it lives.
