"""Usage: backend_tests.py BUILD_FOLDER

Runs each of ONNX's backend test models from its test_data_set_0. Of those that the onnxruntime
package can run, `lapwing bench` must run 99% with that package's library. Exits with 1 otherwise.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import onnx
from onnx import numpy_helper

WHEEL = Path(__file__).resolve().parents[2] / ".deps/onnxruntime-wheel"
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


def lapwing_error(build: Path, folder: Path) -> str | None:
    """None if it ran, and generated no input."""
    (library,) = WHEEL.glob("onnxruntime/capi/libonnxruntime.so*")
    with tempfile.TemporaryDirectory() as recording:
        command: list[str | Path] = [
            build / "bin/lapwing",
            "bench",
            "--runs=1",
            "--warmup=0",
            "--threads=1",
        ]
        command += ["--runtime-lib", library, "--format=json", "-o", recording]
        command += ["--input", folder / "test_data_set_0", folder / "model.onnx"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        return result.stderr.splitlines()[0]
    return "some inputs were generated" if "inputs_not_given" in result.stdout else None


def main(build: Path) -> int:
    onnxruntime.disable_telemetry_events()
    onnxruntime.set_default_logger_severity(4)
    sets = sorted(Path(onnx.__file__).parent.glob("backend/test/data/*/*/test_data_set_0"))
    runnable = [each.parent for each in sets if python_can_run(each.parent)]
    ran = 0
    for folder in runnable:
        error = lapwing_error(build, folder)
        ran += error is None
        if error:
            print(f"{folder.name}: {error}", flush=True)
    print(
        f"ONNX {onnx.__version__} has {len(sets)} backend tests, and ONNX Runtime "
        f"{onnxruntime.__version__} can run {len(runnable)}. Lapwing ran {ran} of those from their "
        f"inputs: {ran / len(runnable):.1%}, against a target of {TARGET:.0%}."
    )
    return int(ran < TARGET * len(runnable))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
