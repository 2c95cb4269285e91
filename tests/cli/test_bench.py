"""`lapwing bench` measures a model with the real ONNX Runtime."""

import csv
import fcntl
import json
import os
import pty
import re
import shutil
import struct
import subprocess
import termios
from pathlib import Path

import pytest
from test_bench_support import (
    FLOAT,
    Bench,
    accepting,
    bench_fixture,  # noqa: F401
    node,
    np,
    save,
    tensor,
)

MIB = 2**20


@pytest.fixture
def model():
    return accepting(tensor("x", FLOAT, [2, 3]))


def test_each_phase_has_time_cpu_and_memory(bench, model):
    report = bench.report("--warmup", "3", "--runs", "7", model)
    runs = [(name, phase["runs"]) for name, phase in report["phases"].items()]
    assert runs == [("load", 1), ("prepare", 1), ("warmup", 3), ("execute", 7)]
    for name, phase in report["phases"].items():
        assert len(phase["run_ns"]) == phase["runs"]
        assert min(phase["p50_ns"], phase["cpu_cores"], phase["peak_rss_bytes"]) > 0
        assert re.search(rf"^{name} .*s .* \d\.\d\d +[\d.]+ MiB$", report["text"], re.MULTILINE)
    assert re.match(r"execute takes .*, the median of 7 runs", report["text"])
    assert report["warnings"] == []
    assert report["facts"]["backend"].startswith("onnxruntime 1.")


def test_the_report_names_the_command_that_repeats_it(bench):
    report = bench.report("--", accepting(tensor("x", FLOAT, [1]), path="-my model.onnx"))
    expected = "lapwing bench --threads 1 --warmup 1 --runs 2 -- '-my model.onnx'"
    assert [process["command"] for process in report["processes"]] == [expected]


def test_memory_is_charged_to_the_phase_that_uses_it(bench):
    nodes = [node("Tile", ["x", "times"], ["wide"]), node("ReduceMax", ["wide"], ["y"])]
    model = save(nodes, [tensor("x", FLOAT, [8 * MIB])], {"times": [3]})
    peaks = {k: v["peak_rss_bytes"] / MIB for k, v in bench.report(model)["phases"].items()}
    assert peaks["prepare"] - peaks["load"] == pytest.approx(32, abs=8)
    assert peaks["warmup"] - peaks["prepare"] == pytest.approx(96, abs=16)


def test_pss_comes_from_an_untimed_run_and_nothing_polls_it_from_outside(bench):
    nodes = [node("Tile", ["x", "times"], ["wide"]), node("ReduceMax", ["wide"], ["y"])]
    model = save(nodes, [tensor("x", FLOAT, [4 * MIB])], {"times": [4]})
    report = bench.report("--session-option", "enable_cpu_mem_arena=0", model)
    execute = report["phases"]["execute"]
    assert (execute["peak_pss_bytes"] - execute["end_pss_bytes"]) / MIB > 16
    assert execute["peak_pss_bytes"] <= report["usage"]["peak_pss_bytes"]
    assert report["process_tree"]["pss_samples"] == 0
    counts = {scope["name"]: scope["count"] for scope in report["scopes"]}
    assert (counts["execute"], counts["execute (untimed)"], len(execute["run_ns"])) == (2, 1, 2)
    assert "Call tree" not in report["text"]


def test_keep_peak_leaves_the_peak_for_gnu_time(bench, require):
    require(shutil.which("time"), "GNU time")
    nodes = [node("Tile", ["x", "times"], ["wide"]), node("ReduceMax", ["wide"], ["y"])]
    model = save(nodes, [tensor("x", FLOAT, [4 * MIB])], {"times": [4]})
    flags = ["--keep-peak", "--format=json", "--session-option", "enable_cpu_mem_arena=0", model]
    output = subprocess.check_output(["time", "-o", "kib", "-f", "%M", *bench.command(*flags)])
    peak = json.loads(output)["usage"]["peak_rss_bytes"]
    assert peak == pytest.approx(int(Path("kib").read_text()) * 1024, rel=0.02)


def test_the_csv_summary_is_one_row_with_the_same_columns_for_every_run(bench):
    model = accepting(tensor("x", FLOAT, [1]), path='=a,"b".onnx')
    fresh = bench.run("-o", "out", "--format", "csv", model).stdout
    saved = [bench.lapwing, "report", "out", "--view", "summary", "--format", "csv"]
    assert subprocess.check_output(saved, text=True) == fresh
    (row,) = csv.DictReader(fresh.splitlines())
    assert (row["model"], row["backend"][:12]) == (f"'{model}", "onnxruntime ")
    report = bench.saved_report("out")
    for phase in report["phases"]:
        for key in ["runs", "p50_ns", "peak_rss_bytes", "end_hwm_bytes", "end_pss_bytes"]:
            assert int(row[f"{phase['name']}_{key}"]) == phase[key] > 0
    assert int(row["overall_peak_rss_bytes"]) == max(p["peak_rss_bytes"] for p in report["phases"])
    assert int(row["overall_hwm_bytes"]) == report["usage"]["peak_rss_bytes"]
    assert int(row["overall_peak_pss_bytes"]) == report["usage"]["peak_pss_bytes"]
    assert row["load_peak_pss_bytes"] == ""
    assert "; load_peak_pss_bytes: " in row["unknown"]

    (cold,) = csv.DictReader(bench.run("--format=csv", "--warmup=0", model).stdout.splitlines())
    assert (list(cold), cold["warmup_runs"]) == (list(row), "")


@pytest.mark.parametrize("flag", ["--format=pdf", "--format=chrome", "--view=x", "--interval=1"])
def test_a_bad_report_or_sampling_flag_is_refused_before_the_run(bench, model, flag):
    assert flag.split("=")[1] in bench.error(flag, model)
    assert not Path("lapwing-runs").exists()


def test_zero_runs_leave_out_the_phase(bench, model):
    report = bench.report("--warmup", "0", "--runs", "0", model)
    assert list(report["phases"]) == ["load", "prepare"]


def test_an_output_may_change_shape_between_runs(bench):
    nodes = [
        node("RandomUniformLike", ["x"], ["noise"], seed=1.0),
        node("Less", ["noise", "x"], ["chosen"]),
        node("NonZero", ["chosen"], ["y"]),
    ]
    report = bench.report("--runs", "20", save(nodes, [tensor("x", FLOAT, [1000])]))
    assert report["phases"]["execute"]["runs"] == 20


def test_weights_in_a_file_beside_the_model(bench):
    os.mkdir("folder")
    model = save(
        [node("Add", ["x", "weights"], ["y"])],
        [tensor("x", FLOAT, [4096])],
        {"weights": np.ones(4096, np.float32)},
        path="folder/model.onnx",
        save_as_external_data=True,
        location="weights.bin",
    )
    assert bench.report(model)["phases"]["execute"]["runs"] == 2
    os.remove("folder/weights.bin")
    assert "must stay beside it" in bench.error(model)


@pytest.mark.parametrize(
    ("name", "first_input", "defaulted"),
    [("resnet50", "float32 1x3x224x224", []), ("all-MiniLM-L6-v2", "int64 1x1", [True])],
)
def test_real_models_need_no_input_flags(bench, source_dir, require, name, first_input, defaulted):
    model = source_dir / ".deps" / "models" / f"{name}.onnx"
    require(model.exists(), f"{name}.onnx (make deps)")
    report = bench.report(model)
    assert report["phases"]["execute"]["runs"] == 2
    assert report["phases"]["load"]["peak_rss_bytes"] > 80 * MIB
    assert any(value.startswith(first_input) for value in report["facts"].values())
    of_model = [w["message"] for w in report["warnings"]]
    assert ["batch_size, sequence_length" in message for message in of_model] == defaulted


def test_a_folder_is_reused_only_with_append(bench, model):
    bench.report("-o", "out", model)
    assert "--append" in bench.error("-o", "out", model)
    assert bench.report("-o", "out", "--append", model)["phases"]["execute"]["runs"] == 4


def test_it_records_even_where_recording_is_switched_off(bench, model, monkeypatch):
    monkeypatch.setenv("LAPWING_ENABLE", "0")
    assert bench.report(model)["phases"]["execute"]["runs"] == 2


def test_optimize_decides_whether_constants_are_folded_while_loading(bench):
    nodes = [
        node("ConstantOfShape", ["size"], ["zeros"]),
        node("ReduceMax", ["zeros"], ["most"]),
        node("Add", ["x", "most"], ["y"]),
    ]
    model = save(nodes, [tensor("x", FLOAT, [1])], {"size": [16 * MIB]})
    folded, kept = (bench.report("--optimize", level, model) for level in ["basic", "none"])
    peaks = [report["phases"]["load"]["peak_rss_bytes"] for report in (folded, kept)]
    assert peaks[0] - peaks[1] > 48 * MIB
    assert kept["facts"]["optimize"] == "none"


def test_a_dotted_session_option_reaches_the_runtime(bench, model):
    assert "ORT model" in bench.error("--session-option", "session.load_model_format=ORT", model)


def test_without_the_arena_memory_goes_back_after_each_run(bench):
    nodes = [node("Tile", ["x", "times"], ["wide"]), node("ReduceMax", ["wide"], ["y"])]
    model = save(nodes, [tensor("x", FLOAT, [1024])], {"times": [16 * 1024]})
    reports = [bench.report("--session-option", f"enable_cpu_mem_arena={on}", model) for on in "10"]
    held = [report["phases"]["execute"]["end_rss_bytes"] for report in reports]
    assert held[0] - held[1] > 48 * MIB
    assert reports[1]["facts"]["option enable_cpu_mem_arena"] == "0"


def test_the_provider_has_several_spellings(bench, model):
    for name in ["cpu", "CPU", "CPUExecutionProvider"]:
        assert bench.report("--provider", name, model)["facts"]["provider"] == name


def test_the_runtime_is_the_named_one_or_that_of_the_active_environment(bench, model, monkeypatch):
    library = Path(bench.report(model)["facts"]["library"])
    folder = Path("env [1]/lib/python3.12/site-packages/onnxruntime/capi").resolve()
    folder.mkdir(parents=True)
    copy = shutil.copy(library, folder / "libonnxruntime.so.1.0.0")
    for needed in library.parent.glob("lib*.so*"):
        if "onnxruntime" not in needed.name:
            (folder / needed.name).symlink_to(needed)
    assert bench.report("--runtime-lib", copy, model)["facts"]["library"] == str(copy)
    if subprocess.run(
        "/sbin/ldconfig -p | grep -q libonnxruntime", shell=True, check=False
    ).returncode:
        monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
        monkeypatch.setenv("VIRTUAL_ENV", str(Path("env [1]").resolve()))
        assert bench.report(model)["facts"]["library"] == str(copy)


@pytest.mark.usefixtures("bench")
def test_it_works_from_an_installed_prefix_that_was_moved(build_dir, model):
    subprocess.check_output(["cmake", "--install", build_dir, "--prefix", "first"])
    prefix = Path("first").rename("moved prefix").resolve()
    Path("link").symlink_to(prefix / "bin" / "lapwing")
    installed = Bench(Path("link").absolute())
    assert installed.report(model)["phases"]["execute"]["runs"] == 2
    shutil.rmtree(prefix / "libexec")
    assert "cannot run the adapter libexec/lapwing/" in installed.error(model)


def on_a_terminal(command, columns=80, term="xterm"):
    """Gives standard output, which is a pipe, and what was drawn on standard error."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    environment = os.environ | {"TERM": term}
    output = subprocess.check_output(command, stderr=theirs, env=environment, text=True)
    os.close(theirs)
    drawn = b""
    while b"again" not in drawn:
        drawn += os.read(ours, 4096)
    os.close(ours)
    return output, drawn.decode()


def test_progress_is_drawn_on_a_terminal_and_then_erased(bench, model):
    output, drawn = on_a_terminal(bench.command(model))
    *lines, last = drawn.split("\r\033[K")[1:]
    assert lines[:2] == ["Loading", "Warming up: round 1"]
    assert last.split()[:2] == ["To", "see"]
    assert "\033" not in output


def test_progress_fits_a_narrow_terminal(bench, model):
    _, drawn = on_a_terminal(bench.command(model), columns=12)
    assert max(len(line) for line in drawn.split("\r\033[K")[:-1]) == 11


def test_there_is_no_progress_elsewhere(bench, model):
    assert bench.run("-o", "out", model).stderr == "\nTo see this again: lapwing report out\n"
    assert "\033" not in on_a_terminal(bench.command(model), term="dumb")[1]


def test_the_help_has_an_example_and_the_true_defaults(bench, lapwing, model):
    text = subprocess.check_output([lapwing, "bench", "--help"], text=True)
    assert "Examples:\n  lapwing bench " in text
    assert max(len(line) for line in text.splitlines()) <= 80
    stated = dict(re.findall(r"--(min-runs|max-runs) N .*default: (\d+)", text))
    subprocess.check_output([lapwing, "bench", "-o", "out", model])
    report = bench.saved_report("out")
    runs = {phase["name"]: phase["runs"] for phase in report["phases"]}
    assert int(stated["min-runs"]) <= runs["execute"] <= int(stated["max-runs"])
    assert runs["warmup"] > 0
    assert {"key": "seed", "value": "1"} in report["facts"]
