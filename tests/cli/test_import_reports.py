"""The reports of imported traces: GPUs, kernels, and what a trace does not give."""

import csv
import io
import json
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest
from test_report import closed, report_on_terminal
from trace_files import (
    ALL_REDUCE,
    COPY,
    GEMM,
    RELU,
    WGRAD,
    call,
    launch,
    paths,
    report,
    save,
    training,
    work,
)

pytestmark = pytest.mark.usefixtures("yajl")

VIEWS = ["summary", "tree", "flat", "sums", "ranks", "processes", "gpus", "kernels", "functions"]


@pytest.fixture
def show(lapwing):
    return lambda *words: subprocess.check_output([lapwing, "report", *words], text=True)


@pytest.fixture
def checked(lapwing, source_dir):
    def load(source):
        parsed = report(lapwing, source)
        schema = json.loads((source_dir / "docs/report.schema.json").read_text())
        jsonschema.validate(parsed, closed(schema))
        return parsed

    return load


def trace(events, name="trace.json", **header):
    return save(Path(name), events, **header)


def record(lapwing, *traces):
    subprocess.run([lapwing, "import", "-o", "run", *traces], check=True, capture_output=True)
    return "run"


def headline(text):
    return " ".join(text.split("\n\n")[0].split())


def table(text, title):
    """The cells of each line under a heading."""
    (block,) = [block for block in text.split("\n\n") if block.startswith(title)]
    return [re.split(r"\s{2,}", line) for line in block.splitlines()[1:]]


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_json_has_the_work_the_device_and_what_launched_it(checked):
    parsed = checked(trace(training()))
    assert [(k["name"], k["kind"], k["count"], k["total_ns"]) for k in parsed["kernels"]] == [
        (ALL_REDUCE, "communication", 3, 600_000),
        (GEMM, "compute", 3, 600_000),
        (WGRAD, "compute", 3, 450_000),
        (RELU, "compute", 3, 120_000),
    ]
    assert [(k["name"], k["total_ns"]) for k in parsed["copies"]] == [(COPY, 60_000)]
    (gpu,) = parsed["gpus"]
    keys = ["window", "busy", "compute", "copy", "communication", "hidden"]
    assert [gpu[f"{key}_ns"] // 1000 for key in keys] == [3000, 1680, 1170, 60, 600, 150]
    assert gpu["peak_memory_bytes"] is None and "trace" in gpu["unknown"]["peak_memory_bytes"]
    gap = gpu["idle_gaps"][0]
    assert (gap["start_ns"], gap["length_ns"], gap["scope_ns"]) == (900_000, 400_000, 280_000)
    assert gap["path"] == parsed["scopes"][gap["scope"]]["path"] == ["ProfilerStep", "load"]
    forward = paths(parsed)["ProfilerStep/forward"]
    assert (forward["device_ns"], forward["device_self_ns"], forward["launches"]) == (720_000, 0, 0)
    (addmm,) = [row for row in parsed["flat"] if row["name"] == "aten::addmm"]
    assert (addmm["device_self_ns"], addmm["launches"]) == (600_000, 3)


def test_without_device_work_no_format_claims_that_it_took_no_time(checked, show):
    source = trace([call("parse", 0, 10)])
    assert "device_ns" not in checked(source)["scopes"][0]
    assert "device_ns" not in show(source, "--format=csv")
    assert "GPU" not in show(source)


def test_the_text_gives_the_gpus_answers_before_the_hosts(show):
    text = show(trace(training()))
    assert headline(text) == (
        "The GPU was busy for 56.0% of 3.00 ms. "
        "The host spent 70.0% of the longest idle gap, 400 µs, in load."
    )
    assert table(text, "GPUs")[0] == (
        ["GPU 0, Test GPU", "1.68 ms", "56.0%", "1.17 ms", "60.0 µs", "600 µs", "25.0%"]
    )
    assert table(text, "Idle gaps")[0] == ["ProfilerStep › load", "900 µs", "400 µs", "70.0%"]
    assert [row[0] for row in table(text, "Kernels")] == [
        "ncclDevKernel_AllReduce_Sum_f32_RING_LL",
        "cutlass::Kernel<cutlass_80_gemm_128x64>",
        WGRAD,
        "vectorized_elementwise_kernel<relu>",
    ]
    assert table(text, "Copies")[0][:3] == [COPY, "3", "60.0 µs"]
    assert ["aten::mm", "3", "450 µs", "24.6%"] in table(text, "Operators")
    assert table(text, "Call tree")[0][-1] == "1.83 ms"
    assert text.index("Operators") < text.index("Call tree")
    assert "no launch" not in text


@pytest.mark.parametrize(
    ("events", "finding"),
    [
        (
            [work(GEMM, 0, 600), work(RELU, 600, 390)],
            "The costliest kernel is cutlass::Kernel<cutlass_80_gemm_128x64>: 600 µs in 1 run.",
        ),
        (
            [work(GEMM, 0, 300), work(ALL_REDUCE, 200, 800, stream=20)],
            "Communication that no compute hid took 700 µs, 70.0% of the time.",
        ),
        (
            [work(GEMM, 0, 990), work(ALL_REDUCE, 0, 1000, stream=20)],
            "The costliest kernel is cutlass::Kernel<cutlass_80_gemm_128x64>: 990 µs in 1 run.",
        ),
        (
            [work(RELU, 0, 10), launch(1, 9), work(GEMM, 990, 10, correlation=9)],
            "The longest idle gap was 980 µs, though the next work was already queued.",
        ),
        (
            [work(RELU, at, 2) for at in range(0, 1000, 10)],
            "Most of the idle time is in many short gaps. "
            "The host spent the longest idle gap, 8.00 µs, in step.",
        ),
    ],
)
def test_the_headline_names_what_costs_most(show, events, finding):
    assert headline(show(trace([call("step", 0, 1000), *events]))).endswith(f"1.00 ms. {finding}")


def test_work_without_a_launch_is_said_to_be_under_no_scope(show):
    text = show(trace([*training(1), work("stray", 950, 40)]))
    assert "40.0 µs of the GPU's work (6.2%) has no launch in the trace" in text


def test_a_scope_that_is_costly_only_on_the_gpu_is_not_hidden(lapwing, show):
    events = [call(f"host {i}", 1000 * i, 900) for i in range(1, 60)]
    events += [call("tiny", 0, 8), launch(1, 1), work(GEMM, 10, 5000, correlation=1)]
    source = trace(events)
    assert ["tiny", "5.00 ms"] in [[row[0], row[-1]] for row in table(show(source), "Call tree")]
    for view in ["tree", "flat", "sums"]:
        shown = rows(show(source, "--format=csv", f"--view={view}", "--min-share=50%"))
        assert "tiny" in [row["name"] for row in shown]
        assert "host 1" not in [row["name"] for row in shown]
    first = rows(show(source, "--format=csv", "--view=flat", "--sort=gpu"))[0]
    assert (first["name"], first["device_ns"], first["launches"]) == ("tiny", "5000000", "1")


def kernel_names(lapwing, names, width):
    record(lapwing, trace([work(name, 100 * i, 90 - i) for i, name in enumerate(names)]))
    return [row[0] for row in table(report_on_terminal(lapwing, width, NO_COLOR="1"), "Kernels")]


def test_short_names_keep_what_tells_kernels_apart(lapwing):
    elementwise = (
        "void at::native::elementwise<4, at::native::{}, at::detail::Array<char*, 3> >(int)"
    )
    names = {
        elementwise.format("Add<float>"): "elementwise<Add> [float]",
        elementwise.format("Add<c10::Half>"): "elementwise<Add> [Half]",
        elementwise.format(
            "(anonymous namespace)::clamp(at::Iterator&)::{lambda()#1}::operator()() const"
        ): "elementwise<clamp>",
        "std::enable_if<true, void>::type internal::gemvx::kernel<int>(Params)": "gemvx::kernel",
        "void pool(float*) [clone .kd]": "pool",
        "my own kernel (v2)": "my own kernel (v2)",
        "void broken<<(": "broken",
    }
    assert kernel_names(lapwing, names, 120) == list(names.values())


@pytest.mark.parametrize("width", [60, 80, 120])
def test_no_two_kernels_look_the_same(lapwing, width):
    pad = "_x" * 60
    names = [f"gemm{pad}_{a}{pad}_{b}{pad}" for a in ["64", "128"] for b in ["nn", "nt"]]
    names += ["void fill(float*)", "void fill(float&)", "void fill(float**)"]
    assert len(set(kernel_names(lapwing, names, width))) == len(names)


def test_of_many_ranks_the_summary_shows_the_extremes(lapwing, show):
    gemms = dict.fromkeys(range(20), 200) | {5: 100, 11: 240}
    traces = [
        trace(training(1, gemm), f"{rank}.json", distributedInfo={"rank": rank, "world_size": 20})
        for rank, gemm in gemms.items()
    ]
    text = show(record(lapwing, *traces))
    assert headline(text).startswith("The 20 GPUs were busy for 46.0% to 60.0% of 1.00 ms.")
    assert [row[0] for row in table(text, "GPUs, the extremes")[:-1]] == [
        *(f"rank {rank} GPU 0, Test GPU" for rank in [5, 11]),
        "mean of all 20",
    ]
    assert len(table(show("run", "--view=gpus"), "GPUs")) == 22  # With the mean and a note.
    assert [row["rank"] for row in rows(show("run", "--view=gpus", "--format=csv"))] == [
        str(rank) for rank in gemms
    ]
    metrics = show("run", "--format=prometheus")
    assert 'lapwing_gpu_busy_seconds{rank="5",gpu="0"} 0.00046\n' in metrics


def test_csv_has_every_kernel_by_its_whole_name(show):
    found = rows(show(trace(training()), "--view=kernels", "--format=csv"))
    assert [row["name"] for row in found] == [ALL_REDUCE, GEMM, WGRAD, RELU, COPY]


def assert_saved_is_the_same(show, source):
    show(source, "-o", "saved.json")
    assert show("saved.json", "--format=json") == Path("saved.json").read_text()
    for view in VIEWS:
        for form in ["text", "markdown", "csv"]:
            flags = [f"--view={view}", f"--format={form}"]
            assert show("saved.json", *flags) == show(source, *flags)


def test_a_saved_report_gives_what_its_recording_does(lapwing, show):
    assert_saved_is_the_same(show, record(lapwing, trace(training())))


def test_a_saved_report_that_hides_a_gaps_scope_does_not_deny_it(show):
    show(trace(training()), "--depth=1", "-o", "saved.json")
    assert table(show("saved.json"), "Idle gaps")[0][0] == "(a scope that the saved report hides)"


def test_an_import_claims_no_date_end_or_resources(lapwing, checked, show):
    """Its two processes follow each other, so they are two runs."""
    source = record(lapwing, trace([call("a", 5e6, 10, pid=1), call("a", 6e6, 20, pid=2)]))
    parsed = checked(source)
    starts = [parsed["usage"], *parsed["processes"]]
    assert [(row["started_unix_ns"], row["unknown"]["started_unix_ns"]) for row in starts] == (
        [(None, "the trace has no date")] * 3
    )
    repeats = parsed["scopes"][0]["repeats"]
    assert not any("started_unix_ns" in repeat for repeat in repeats)
    assert repeats[1]["started_ns"] - repeats[0]["started_ns"] == 10**9
    process = parsed["processes"][0]
    for key in ["state", "exit_status", "cpu_ns", "peak_rss_bytes"]:
        assert (process[key], process["unknown"][key]) == (None, "a trace does not give it")
    assert "date" not in json.loads(show(source, "--format=gbench"))["context"]
    assert "start_time" not in show(source, "--format=prometheus")
    assert not re.search(r"CPU|RSS|\?", show(source) + show(source, "--view=processes"))
    assert "CPU" not in subprocess.check_output([lapwing, "top", source], text=True)
    assert_saved_is_the_same(show, source)


def test_a_trace_of_only_async_events_has_a_headline(show):
    spans = [("read", 1, 0, 30), ("read", 2, 10, 50), ("timer", 3, 5, 60)]
    events = [
        {"ph": phase, "cat": "node", "name": name, "id": number, "pid": 1, "tid": 1, "ts": at}
        for name, number, *times in spans
        for phase, at in zip("be", times, strict=True)
    ]
    assert headline(show(trace(events))) == "read took the most time: 70.0 µs in 2 spans."
