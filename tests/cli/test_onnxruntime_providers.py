"""The calls that ONNX Runtime's providers get, as tests/onnxruntime/standin.c prints them."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from test_bench_support import (
    FLOAT,
    TensorProto,
    bench_fixture,  # noqa: F401
    node,
    np,
    save,
    tensor,
)

ALL = "Tensorrt NvTensorRTRTX CUDA MIGraphX ROCM CANN Dnnl Xnnpack OpenVINO QNN CPU"
STANDIN = "packages [1]/onnxruntime/capi/libonnxruntime.so.1"
OWN = "the model's own types"
NOT_PASSED = "1 for nodes on the CPU; not passed to the provider"


def scaling(factor=2, path="model.onnx"):
    nodes = [node("Mul", ["x", "factor"], ["y"])]
    return save(nodes, [tensor("x", FLOAT, [2, 3])], {"factor": np.float32(factor)}, path)


@pytest.fixture
def standin(bench, build_dir, source_dir):
    """standin(provider, "KEY=VALUE ...", *arguments) gives the calls and the report."""
    Path(STANDIN).parent.mkdir(parents=True)
    shutil.copy(build_dir / "tests/onnxruntime/libonnxruntime_standin.so", STANDIN)
    Path("gpu").mkdir()
    for name in ["cuda.so.1", "onnxruntime_providers_rocm.so", "onnxruntime_providers_migraphx.so"]:
        Path(f"gpu/lib{name}").symlink_to(Path(STANDIN).resolve())

    def run(provider, options="", *arguments, has=ALL, version="1.24.0", fails=False):
        settings = {key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"}
        settings |= {
            "STANDIN_REAL": source_dir / ".deps/onnxruntime/lib/libonnxruntime.so",
            "STANDIN_VERSION": version,
            "STANDIN_PROVIDERS": has,
            "LD_LIBRARY_PATH": Path("gpu").resolve(),
        }
        flags = [f"--provider={provider}", *(f"--provider-option={o}" for o in options.split())]
        flags += ["--runtime-lib", STANDIN, "--gpus=none", "--format=json"]
        result = bench.run(*flags, *(arguments or [scaling()]), env=settings)
        assert result.returncode == (2 if fails else 0), result.stderr
        if fails:
            return result.stderr
        report = json.loads(result.stdout)
        calls = [line[6:] for line in result.stderr.splitlines() if line.startswith("call: ")]
        return SimpleNamespace(
            calls=lambda *starts: [call for call in calls if call.startswith(starts)],
            facts={fact["key"]: fact["value"] for fact in report["facts"]},
            warnings={each["code"]: each["message"] for each in report["warnings"]},
            report=report,
        )

    return run


@pytest.mark.parametrize(
    ("provider", "options", "appended"),
    [
        ("cuda", "device_id=1", ["CUDA device_id=1"]),
        ("tensorrt", "", ["TensorRT", "CUDA device_id=0"]),
        (
            "TensorrtExecutionProvider",
            "device_id=2 trt_fp16_enable=1",
            ["TensorRT device_id=2 trt_fp16_enable=1", "CUDA device_id=2"],
        ),
        ("nvtensorrtrtx", "device_id=1", ["by name NvTensorRtRtx device_id=1", "CUDA device_id=1"]),
        ("migraphx", "device_id=1", ["by name MIGraphX device_id=1", "ROCM device_id=1"]),
        ("ROCm", "a=b", ["ROCM a=b"]),
        ("cann", "a=b", ["CANN a=b"]),
        ("dnnl", "use_arena=0", ["Dnnl use_arena=0"]),
        ("xnnpack", "", ["by name XNNPACK intra_op_num_threads=1"]),
        ("xnnpack", "intra_op_num_threads=3", ["by name XNNPACK intra_op_num_threads=3"]),
        ("openvino", "", ['by name OpenVINO load_config={"CPU":{"INFERENCE_NUM_THREADS":"1"}}']),
        ("openvino", "load_config={}", ["by name OpenVINO load_config={} num_of_threads=1"]),
        ("openvino", "device_type=GPU", ["by name OpenVINO device_type=GPU"]),
        ("qnn", "a=b", ["by name QNN a=b"]),
        ("cpu", "", []),
    ],
)
def test_each_is_added_by_its_own_call(standin, provider, options, appended):
    assert standin(provider, options).calls("append") == [f"append {each}" for each in appended]


def test_a_build_may_lack_the_provider_that_follows(standin):
    assert standin("migraphx", has="MIGraphX CPU").calls("append") == ["append by name MIGraphX"]


def test_older_releases_get_only_their_own_calls(standin):
    old = standin("migraphx", "device_id=1", version="1.22.0")
    assert old.calls("append", "entry") == ["append MIGraphX on 1", "append ROCM device_id=1"]
    assert old.facts["nodes"].startswith("unknown: ")
    assert "takes only device_id=N, not 'a=1'" in standin(
        "migraphx", "a=1", version="1.22.0", fails=True
    )
    assert standin("openvino", version="1.22.0").calls("append") == [
        "append by name OpenVINO num_of_threads=1"
    ]
    assert "needs ONNX Runtime 1.16" in standin("rocm", version="1.15.1", fails=True)


@pytest.mark.parametrize(
    ("provider", "options", "memory"),
    [("cuda", "device_id=1", "Cuda 1"), ("tensorrt", "", "Cuda 0"), ("migraphx", "", "Hip 0")],
)
def test_a_run_on_a_gpu_waits_and_copies_nothing(standin, provider, options, memory):
    result = standin(provider, options)
    steps, bind = result.calls("bind", "run", "wait", "copy"), f"bind y to {memory}"
    assert steps == [bind] + ["run", "wait", bind] * steps.count("run")
    assert steps.count("run") >= 3
    assert result.facts["timed copies"].startswith("none")


@pytest.mark.parametrize(
    ("provider", "option"),
    [("cuda", "enable_cuda_graph=1"), ("tensorrt", "trt_cuda_graph_enable=True")],
)
def test_a_captured_graph_keeps_its_outputs(standin, provider, option):
    assert standin(provider, option).calls("bind") == ["bind y to Cuda 0"]


def test_what_a_gpu_cannot_hold_goes_to_the_host(standin):
    nodes = [
        node("Cast", ["x"], ["out_text"], to=TensorProto.STRING),
        node("SequenceConstruct", ["x"], ["out_list"]),
        node("Neg", ["x"], ["y"]),
    ]
    calls = standin("cuda", "", save(nodes, [tensor("x", FLOAT, [1])])).calls("bind")
    assert set(calls) == {"bind out_text to host", "bind out_list to host", "bind y to Cuda 0"}


def test_other_devices_copy_their_outputs_and_say_so(standin):
    result = standin("cann")
    assert set(result.calls("bind", "wait")) == {"bind y to host"}
    assert result.facts["timed copies"].startswith("outputs to the host")


@pytest.mark.parametrize(
    ("provider", "options", "memory"),
    [("cuda", "", "Cuda"), ("cuda", "enable_cuda_graph=1", "Cuda"), ("rocm", "", "Hip")],
)
def test_outputs_on_a_gpu_are_fetched_to_be_compared(standin, provider, options, memory):
    result = standin(provider, options, "--range=x=4", scaling(2, "a.onnx"), scaling(5, "b.onnx"))
    assert set(result.calls("copy")) == {f"copy 24 from {memory}"}
    [output] = result.report["outputs"]
    assert (output["elements"], output["max_difference"], output["mean_difference"]) == (6, 12, 12)


def test_a_provider_that_took_no_node_is_reported(standin):
    result = standin("cuda")
    assert result.facts["nodes"] == "1 on cpu (Mul)"
    assert "cuda took none of the model's nodes" in result.warnings["provider_unused"]


@pytest.mark.parametrize(
    ("provider", "options", "threads", "warns"),
    [
        ("cpu", "", "1", False),
        ("dnnl", "", "1", False),
        ("xnnpack", "", "1", False),
        ("xnnpack", "intra_op_num_threads=3", "3", True),
        ("cuda", "", NOT_PASSED, False),
        ("openvino", "device_type=GPU", NOT_PASSED, False),
        ("openvino", "device_type=AUTO", NOT_PASSED, True),
        ("qnn", "", NOT_PASSED, True),
    ],
)
def test_threads_reach_the_provider_or_the_report_says_not(
    standin, provider, options, threads, warns
):
    result = standin(provider, options)
    assert (result.facts["threads"], "threads_not_passed" in result.warnings) == (threads, warns)
    assert result.calls("threads") == [f"threads 1, OpenMP {1 if provider == 'dnnl' else 'unset'}"]


def test_beside_another_runtime_the_threads_are_not_left_to_this_one(
    bench, standin, source_dir, require, monkeypatch
):
    libraries = source_dir / ".deps/openvino/openvino/libs"
    require(libraries.exists(), "OpenVINO: make deps ONLY=openvino")
    monkeypatch.setenv("VIRTUAL_ENV", os.path.abspath("venv"))
    Path("venv/lib/python3").mkdir(parents=True)
    Path("venv/lib/python3/site-packages").symlink_to(libraries.parents[1])
    monkeypatch.setattr(bench, "command", lambda *more: [bench.lapwing, "bench", "--runs=1", *more])
    result = standin("cpu", "", "--warmup=0", "--sweep=runtime=onnxruntime,openvino", scaling())
    [threads] = {value for key, value in result.facts.items() if key.endswith("threads")}
    assert set(result.calls("threads")) == {f"threads {threads}, OpenMP unset"}


def test_the_sessions_pool_does_not_spin_beside_xnnpacks_unless_told_to(standin):
    key = "session.intra_op.allow_spinning"
    assert standin("xnnpack").calls(f"entry {key}") == [f"entry {key}=0"]
    told = standin("xnnpack", "", f"--session-option={key}=1", scaling())
    assert told.calls(f"entry {key}") == [f"entry {key}=1"]


@pytest.mark.parametrize(
    ("provider", "options", "precision"),
    [
        ("cpu", "", OWN),
        ("cuda", "", f"{OWN}; may use TF32"),
        ("cuda", "use_tf32=0", OWN),
        ("tensorrt", "trt_fp16_enable=True trt_int8_enable=0", f"{OWN}; may use TF32, float16"),
        ("migraphx", "migraphx_int8_enable=1", f"{OWN}; may use int8"),
        ("openvino", "", "float32"),
        ("openvino", "device_type=GPU.1", "float16"),
        ("openvino", "device_type=GPU precision=FP32", "float32"),
        ("openvino", "device_type=GPU_FP32", "float32"),
        ("openvino", "precision=ACCURACY", OWN),
        ("openvino", "device_type=AUTO:GPU,CPU", "unknown: the device chooses"),
        ("qnn", "", "unknown: the provider chooses"),
    ],
)
def test_the_precision_follows_the_options(standin, provider, options, precision):
    assert standin(provider, options).facts["precision"] == precision


def test_the_instruction_sets_are_those_that_the_kernel_lists(standin):
    flags = set(Path("/proc/cpuinfo").read_text().split())
    names = {"AVX2": "avx2", "FMA": "fma", "AVX-512": "avx512f", "VNNI": "avx512_vnni"}
    names |= {"AVX-VNNI": "avx_vnni", "AMX": "amx_tile", "NEON": "asimd", "SVE": "sve"}
    listed = set(standin("cpu").facts["instruction sets"].split(", "))
    assert listed & set(names) == {name for name, flag in names.items() if flag in flags}


def test_nvidias_libraries_are_loaded_from_pips_packages(standin):
    """Each needs the one before it, which the linker alone would not find."""
    source = '#include <stdio.h>\n__attribute__((constructor)) static void f(void) { puts("call: '
    earlier = []
    for name in [
        "nvidia/cu13/lib/libcublasLt.so.13",
        "nvidia/cublas/lib/libcublas.so.13",
        "nvidia/cudnn/lib/libcudnn.so.9",
        "tensorrt_libs/libnvinfer.so.10",
    ]:
        file = Path("packages [1]", name)
        file.parent.mkdir(parents=True)
        build = ["cc", "-shared", "-fPIC", f"-Wl,-soname,{file.name},--no-as-needed", *earlier]
        text = f'{source}load {file.name.split(".")[0]}"); fflush(stdout); }}'
        subprocess.run([*build, "-xc", "-", "-o", file], input=text.encode(), check=True)
        earlier = [file]
    cuda = ["load libcublasLt", "load libcublas", "load libcudnn"]
    assert standin("cuda").calls("load") == cuda
    assert standin("tensorrt").calls("load") == [*cuda, "load libnvinfer"]
    assert standin("cpu").calls("load") == []
