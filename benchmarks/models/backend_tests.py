"""Runs each of ONNX's backend test models from its test_data_set_0.

Of those that the onnxruntime package can run, `lapwing bench` must run 99% with its library.
"""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import onnx
from commands import DEPS, bench_report, run_parts
from onnx import numpy_helper
from table_row import add_row

WHEEL = DEPS / "onnxruntime-wheel"
sys.path.append(str(WHEEL))

import onnxruntime  # noqa: E402

TARGET = 0.99


def read_input(path: Path, kind: str) -> object:
    if kind.startswith("optional"):
        return numpy_helper.to_optional(onnx.OptionalProto.FromString(path.read_bytes()))
    if kind.startswith("seq"):
        return numpy_helper.to_list(onnx.SequenceProto.FromString(path.read_bytes()))
    return numpy_helper.to_array(onnx.load_tensor(path))


def python_can_run(folder: Path) -> bool:
    """Python cannot pass types that NumPy lacks, so a model with one counts once it has loaded."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    try:
        session = onnxruntime.InferenceSession(folder / "model.onnx", options)
        types = " ".join(each.type for each in session.get_inputs() + session.get_outputs())
        if not any(name in types for name in ["bfloat", "float8", "float4", "int4)", "int2)"]):
            feeds = {
                each.name: read_input(folder / f"test_data_set_0/input_{number}.pb", each.type)
                for number, each in enumerate(session.get_inputs())
            }
            session.run(None, feeds)
    except Exception as error:
        if not type(error).__module__.startswith("onnxruntime"):
            raise
        return False
    return True


def lapwing_can_run(build: Path, folder: Path) -> bool:
    """It must generate no input."""
    (library,) = WHEEL.glob("onnxruntime/capi/libonnxruntime.so*")
    flags = ["--runs=1", "--warmup=0", "--threads=1", "--runtime-lib", library]
    try:
        report = bench_report(
            build, *flags, "--input", folder / "test_data_set_0", folder / "model.onnx"
        )
        if "inputs_not_given" in str(report):
            raise RuntimeError("some inputs were generated")
    except RuntimeError as error:
        print(f"{folder.name}: {error}", flush=True)
        return False
    return True


def backend(build: Path) -> None:
    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(4)
    sets = sorted(Path(onnx.__file__).parent.glob("backend/test/data/*/*/test_data_set_0"))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0)) + 1) as pool:
        runs = [
            pool.submit(lapwing_can_run, build, each.parent)
            for each in sets
            if python_can_run(each.parent)
        ]
    ran = sum(run.result() for run in runs)
    add_row(
        "backend",
        f"ONNX {onnx.__version__}'s test models that run from their own inputs",
        f"{ran:,} of {len(runs):,}",
        f"{TARGET:.0%}",
        f"ONNX Runtime {onnxruntime.__version__} can run {len(runs):,} of {len(sets):,}",
        ran >= TARGET * len(runs) > 0,
    )


if __name__ == "__main__":
    run_parts(backend)
