"""`lapwing bench` finds OpenVINO, sets it up, times its operators and explains its errors."""

import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest
from openvino_runs import (
    BOTH,
    each_openvino_fixture,  # noqa: F401
    openvino_fixture,  # noqa: F401
    scaling_xml,
)
from test_bench_support import FLOAT, helper, node, np, onnx, save, tensor

CPUS = sorted(os.sched_getaffinity(0))


@pytest.fixture
def model():
    return save([node("Neg", ["x"], ["y"])], [tensor("x", FLOAT, [4])], opset=17)


def warnings(report):
    return {warning["code"]: warning["message"] for warning in report["warnings"]}


def test_the_report_has_what_decides_the_result_and_no_other_file_is_left(each_openvino, model):
    Path("home").mkdir()
    home = {"HOME": str(Path("home").resolve()), "XDG_CACHE_HOME": ""}
    report = each_openvino.report("-o", "out", model, env=os.environ | home)
    facts = report["facts"]
    release = each_openvino.library.name.rsplit(".", 1)[1]
    assert facts["backend"] == "openvino 20{}{}.{}.{}".format(*release)
    assert (facts["library"], facts["threads"]) == (str(each_openvino.library.resolve()), "1")
    assert facts["precision"].startswith("the model's own types")
    assert facts["instruction sets"]
    assert list(report["phases"]) == ["load", "prepare", "warmup", "execute"]
    assert sorted(os.listdir()) == ["home", model, "out"] and not os.listdir("home")


def test_the_threads_are_those_that_openvino_reports(each_openvino, model):
    def confine():
        os.sched_setaffinity(0, CPUS[-1:])

    report = each_openvino.report("--threads=3", model, preexec_fn=confine)
    assert report["facts"]["threads"] == "1"
    assert "OpenVINO uses 1" in warnings(report)["threads_not_passed"]
    if len(CPUS) > 1:
        report = each_openvino.report("--threads=2", model)
        assert report["facts"]["threads"] == "2" and "threads_not_passed" not in warnings(report)


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("INFERENCE_NUM_THREADS=1", "uses 1, since INFERENCE_NUM_THREADS overrides it"),
        ("NUM_STREAMS=2", "shared its 2 threads among 2 streams"),
    ],
)
def test_an_option_that_takes_threads_from_a_run_is_named(openvino, model, require, option, words):
    require(len(CPUS) > 1, "two CPUs")
    report = openvino.report("--threads=2", f"--provider-option={option}", model)
    assert words in warnings(report)["threads_not_passed"]


def test_onnxruntimes_name_for_the_cpu_suits_both_runtimes(openvino, model):
    report = openvino.against_onnxruntime("--provider=CPUExecutionProvider", model)
    assert report["facts"]["provider"] == "cpu"


def test_both_runtimes_get_the_same_threads_by_default(openvino, model):
    command = [openvino.lapwing, "bench", "-o", "out", "--runs=1", "--warmup=0", *BOTH, model]
    subprocess.run(command, capture_output=True, check=True)
    facts = openvino.saved_report("out")["facts"]
    [threads] = {fact["value"] for fact in facts if fact["key"] == "threads"}
    assert 1 <= int(threads) <= len(CPUS)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="oneDNN's limits are for x86-64")
def test_a_limit_on_instruction_sets_shows_and_rules_out_bf16(openvino, model):
    limited = os.environ | {"ONEDNN_MAX_CPU_ISA": "sse41"}
    report = openvino.report("--provider-option=INFERENCE_PRECISION_HINT=bf16", model, env=limited)
    assert report["facts"]["instruction sets"] == "SSE4.1 (ONEDNN_MAX_CPU_ISA=sse41)"
    assert "bf16 did not take effect" in warnings(report)["precision_not_applied"]


def test_a_dynamically_quantised_model_is_said_to_run_in_floating_point(each_openvino, model):
    assert "precision_not_applied" not in warnings(each_openvino.report(model))
    nodes = [
        node("DynamicQuantizeLinear", ["x"], ["q", "scale", "zero"]),
        node("MatMulInteger", ["q", "w", "zero"], ["y"]),
    ]
    weights = {"w": np.ones((8, 8), np.int8)}
    report = each_openvino.report(save(nodes, [tensor("x", FLOAT, [2, 8])], weights, opset=17))
    assert "but f32 for its integer products" in report["facts"]["precision"]
    assert "in floating point" in warnings(report)["precision_not_applied"]


def test_properties_are_taken_as_people_type_them(each_openvino, model):
    options = [
        "inference_precision_hint=F32",
        "Enable_CPU_Pinning=True",
        "PERFORMANCE_HINT=latency",
    ]
    report = each_openvino.report(*(f"--provider-option={each}" for each in options), model)
    assert report["facts"]["precision"] == "f32"


def test_auto_hands_the_settings_to_the_device_that_it_chooses(each_openvino, model):
    flags = ["--provider=Auto:cpu", "--provider-option=INFERENCE_PRECISION_HINT=f32"]
    facts = each_openvino.report(*flags, model)["facts"]
    assert (facts["device"][:3], facts["threads"], facts["precision"]) == ("CPU", "1", "f32")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--provider=cuda"], "no device 'cuda' here, only cpu, "),
        (["--provider-option=SPEED=1"], "CPU has no property 'SPEED'\nlapwing: its properties are"),
        (["--provider=auto", "--provider-option=SPEED=1"], "AUTO has no property 'SPEED'"),
        (["--provider-option=NUM_STREAMS=many"], "cannot set OpenVINO's NUM_STREAMS to 'many': "),
    ],
)
def test_a_wrong_setting_is_refused(each_openvino, model, flags, words):
    message = each_openvino.error(*flags, model)
    assert words in message and ".cpp" not in message


def without_weights():
    model = scaling_xml(np.float32([2]))
    os.remove("model.bin")
    return model, "the model's weights must be beside it, in model.bin"


def with_cut_weights():
    model = scaling_xml(np.float32([2]))
    os.truncate("model.bin", 2)
    return model, "model.bin is cut short"


def cut_xml():
    os.truncate(scaling_xml(np.float32([2])), 200)
    return "model.xml", "it is cut short"


def weighty(**options):
    weights = {"w": np.ones(1000, np.float32)}
    return save(
        [node("Add", ["x", "w"], ["y"])], [tensor("x", FLOAT, [1])], weights, opset=17, **options
    )


def cut_onnx():
    os.truncate(weighty(), 2000)
    return "model.onnx", "it is cut short"


def without_external_data():
    model = weighty(save_as_external_data=True, location="weights")
    os.remove("weights")
    return model, "saved apart from the model must stay beside it"


def with_unknown_operator():
    model = onnx.load(save([node("Frob", ["x"], ["y"], domain="own")], [tensor("x", FLOAT, [1])]))
    model.opset_import.append(helper.make_opsetid("own", 1))
    onnx.save(model, "model.onnx")
    return "model.onnx", "own.Frob\nlapwing: this OpenVINO lacks an operator"


@pytest.mark.parametrize(
    "make",
    [
        without_weights,
        with_cut_weights,
        cut_xml,
        cut_onnx,
        without_external_data,
        with_unknown_operator,
    ],
)
def test_a_model_that_does_not_load_gets_a_remedy(each_openvino, make):
    model, words = make()
    message = each_openvino.error(model)
    assert words in message and ".cpp" not in message


def test_each_runtime_has_its_own_operators_which_make_up_the_run(each_openvino):
    names = ["x", "y0", "y1", "y2"]
    nodes = [node("MatMul", [names[i], "x"], [names[i + 1]], f"step{i}") for i in range(3)]
    model = save(nodes, [tensor("x", FLOAT, ["n", "n"])], opset=17)
    report = each_openvino.report("--operators", "--dim=n=256", *BOTH, model)
    assert [each["candidate"] for each in report["operators"]] == [
        "runtime=onnxruntime",
        "runtime=openvino",
    ]
    own = report["operators"][1]
    assert {each["name"]: each["calls"] for each in own["types"]}["MatMul"] == 3
    assert not {"Parameter", "Input", "Result", "Output"} & {each["name"] for each in own["types"]}
    assert sum(each["time_ns"] for each in own["types"]) > own["profiled_min_ns"] / 2
    assert own["unprofiled_min_ns"] > 0


@pytest.fixture
def search(build_dir, require, model):
    """search(**settings) runs a copy of the command that has no copy to fall back on."""
    system = ["usr/lib*", "usr/lib/*", "usr/local/lib*", "opt/intel/*/runtime/lib/*"]
    system += ["usr/lib/python3*/*/openvino/libs", "usr/local/lib/python3*/*/openvino/libs"]
    copies = [file for each in system for file in Path("/").glob(f"{each}/libopenvino_c.so*")]
    require(not copies, "a system with no OpenVINO of its own")
    for program in ("bin/lapwing", "libexec/lapwing/lapwing-openvino"):
        Path("copy", program).parent.mkdir(parents=True)
        shutil.copy(build_dir / program, Path("copy", program))
    worker = Path("copy/libexec/lapwing/lapwing-openvino")
    worker.write_bytes(worker.read_bytes().replace(b"/.deps/", b"/.gone/"))

    def run(**settings):
        command = ["copy/bin/lapwing", "bench", "--runtime=openvino", "--runs=1", model]
        settings = {"PATH": "/nowhere", "HOME": "/nowhere", **settings}
        return subprocess.run(command, env=settings, capture_output=True, text=True, check=False)

    return run


def test_a_missing_library_is_one_line_that_says_how_to_get_it(search):
    result = search()
    [line] = result.stderr.splitlines()
    assert result.returncode == 2
    assert line.startswith("lapwing: found no usable OpenVINO: run pip install openvino")


@pytest.mark.parametrize(
    "folder",
    [
        "lib/python3.12/site-packages/openvino/libs",
        "lib",
        "lib/x86_64-linux-gnu",
        "openvino_2026/runtime/lib/intel64",
    ],
)
def test_the_library_is_found_in_each_layout(search, openvino, folder):
    link = Path("environment", folder)
    link.parent.mkdir(parents=True)
    link.symlink_to(openvino.library.parent)
    result = search(CONDA_PREFIX=Path("environment").resolve())
    assert result.returncode == 0, result.stderr


def test_its_cxx_library_is_not_taken_for_the_c_one(openvino, model):
    openvino.library = next(openvino.library.parent.glob("libopenvino.so*"))
    assert "is not OpenVINO's C library, libopenvino_c.so" in openvino.error(model)
