"""`lapwing compare` on traces: the kernels that changed, each GPU's busy time, and the gate."""

import random
import subprocess
from pathlib import Path

import pytest
from made_up_reports import compare_both_ways
from trace_files import ALL_REDUCE, COPY, GEMM, RELU, WGRAD, call, save, training, work

pytestmark = pytest.mark.usefixtures("yajl")

US = 1000


@pytest.fixture
def compare(lapwing):
    """compare(base, new, FLAG...) takes events or paths. It gives the JSON, and the text."""

    def both(base, new, *flags):
        sides = [
            save(Path(name), side) if isinstance(side, list) else side
            for name, side in (("before.json", base), ("after.json", new))
        ]
        found, text = compare_both_ways(lapwing, *sides, *flags)
        return found | {
            "status": text.returncode,
            "top": " ".join(text.stdout.partition("\nNotes")[0].split()),
            "text": " ".join(text.stdout.split()),
            "changes": [(c["name"], c["what"], c["change_ns"]) for c in found["kernel_changes"]],
            "rows": {row["name"]: row for row in found["gpus"] + found["kernels"]},
            "obstacles": [each["code"] for each in found["gate"]["obstacles"]],
        }

    return both


def without(events, start):
    return [event for event in events if not event["name"].startswith(start)]


def lasting(events, name, length):
    return [event | {"dur": length} if event["name"] == name else event for event in events]


def in_each_step(name, steps, length):
    return [work(name, number * 1000 + 910, length) for number in range(steps)]


def on_gpu_times(events, factor):
    """Stretches the GPU's whole timeline, and leaves the host's as it is."""
    return [
        event | {"ts": event["ts"] * factor, "dur": event["dur"] * factor}
        if event["pid"] == 0
        else event
        for event in events
    ]


def job(lapwing, folder, ranks):
    files = [
        save(Path(f"{folder}{rank}.json"), events, distributedInfo={"rank": rank, "world_size": 8})
        for rank, events in enumerate(ranks)
    ]
    subprocess.run([lapwing, "import", *files, "-o", folder], check=True, capture_output=True)
    return folder


@pytest.mark.parametrize("steps", [1, 3, 8])
def test_the_kernel_that_is_twice_as_slow_is_the_one_named(compare, steps):
    found = compare(training(steps, gemm=100), training(steps, gemm=200))
    assert found["changes"] == [(GEMM, "time", steps * 100 * US)]
    assert f"+{steps}00 µs: a run went from 100 µs to 200 µs, +100%" in found["top"]
    assert "cutlass" in found["top"] and "nccl" not in found["top"]
    assert found["rows"][GEMM]["verdict"] == ("slower" if steps >= 5 else "inconclusive")
    assert ("not tested: it needs 5 runs" in found["top"]) == (steps < 5)
    busy = found["rows"]["GPU busy time"]
    assert (busy["base"]["value"], busy["new"]["value"]) == (steps * 460 * US, steps * 560 * US)
    assert found["comparison"]["name"] == "GPU busy time"


def test_markdown_names_it_before_the_folded_details(lapwing):
    sides = [save(Path(f"{gemm}.json"), training(gemm=gemm)) for gemm in (100, 200)]
    text = subprocess.check_output([lapwing, "compare", *sides, "--format=markdown"], text=True)
    assert "cutlass" in text.partition("<details>")[0]


def test_identical_traces_name_nothing_and_pass_no_gate(compare):
    found = compare(training(6), training(6))
    assert (found["changes"], found["causes"], found["differences"]) == ([], [], [])
    assert "No kernel or copy stands out as changed." in found["top"]
    assert compare(training(6), training(6), "--fail-above=5%")["obstacles"] == ["same_recording"]


def test_jitter_is_not_named(compare):
    tiny = [in_each_step("tiny", 6, length) for length in (2, 2.4)]
    found = compare(training(6, gemm=200) + tiny[0], training(6, gemm=204) + tiny[1])
    assert found["changes"] == []


def test_a_small_kernel_that_doubles_is_named_too(compare):
    found = compare(*(training(6) + in_each_step("tiny", 6, length) for length in (1, 2)))
    assert found["changes"] == [("tiny", "time", 6 * US)]


@pytest.mark.parametrize("marks", [True, False])
@pytest.mark.parametrize("steps", [(6, 12), (9, 6)])
def test_more_steps_are_no_change(compare, steps, marks):
    def trace(count, gemm=100):
        events = [*training(count, gemm), work("load weights", -500, 400)]
        return events if marks else without(events, "ProfilerStep")

    found = compare(trace(steps[0]), trace(steps[1]), "--fail-above=5%")
    assert (found["changes"], found["causes"], found["status"]) == ([], [], 0)
    assert found["rows"]["GPU busy time"]["ratio"] == pytest.approx(1)
    assert "scaled" in [warning["code"] for warning in found["warnings"]]
    found = compare(trace(steps[0]), trace(steps[1], gemm=200))
    assert found["changes"] == [(GEMM, "time", steps[0] * 100 * US)]


def test_a_last_step_that_did_nothing_does_not_count(compare):
    sides = [[*training(n), call(f"ProfilerStep#{n}", n * 1000, 5)] for n in (2, 6)]
    assert compare(*sides)["changes"] == []


def test_a_change_of_count_is_told_from_one_of_time(compare):
    found = compare(training(6), training(12) + in_each_step(RELU, 12, 40))
    assert found["changes"] == [(RELU, "count", 6 * 40 * US)]
    assert "its runs went from 6 to 12 in as many steps, and a run still takes 40" in found["top"]
    (per_run,) = (row for row in found["calls"] if row["of"] == "kernels")
    assert (found["kernels"][per_run["index"]]["name"], per_run["ratio"]) == (RELU, 1)


def test_twice_the_work_in_as_many_steps_is_a_change(compare):
    again = [event | {"tid": 8, "args": {}} for event in training(6) if event["pid"] == 0]
    found = compare(training(6), training(6) + again)
    assert [what for _, what, _ in found["changes"]] == ["count"] * 5


def test_changes_are_listed_by_their_effect(compare):
    new = lasting(without(training(), WGRAD), COPY, 10) + in_each_step("fused", 3, 80)
    found = compare(training(), new)
    assert found["changes"] == [
        (WGRAD, "removed", -450 * US),
        ("fused", "added", 240 * US),
        (COPY, "time", -30 * US),
    ]
    assert "-450 µs: gone, after 3 runs of 150 µs. fused +240 µs: new, with 3 runs" in found["top"]
    assert found["rows"][COPY]["kind"] == "copy"


def test_the_gate_sees_kernels(compare):
    sides = training(6, gemm=100), training(6, gemm=200)
    found = compare(*sides, "--fail-above=5%")
    assert found["status"] == 1
    assert [name for name, row in found["rows"].items() if row["fails"]] == [GEMM]
    label = found["rows"][GEMM]["label"]
    for pattern in ("*cutlass*", GEMM, label):
        assert compare(*sides, "--fail-above=5%", "--only", pattern)["status"] == 1
    ignored = compare(*sides, "--fail-above=5%", "--ignore", label)
    assert (ignored["status"], ignored["changes"]) == (0, [])
    assert compare(*sides, "--fail-above=5%", "--only=nccl*")["status"] == 0


def test_an_ignored_kernel_is_excused_in_the_busy_time(compare):
    def spread(length):
        events = lasting(training(6), ALL_REDUCE, length)
        return [event | {"ts": event["ts"] + event["ts"] // 1000 * 4000} for event in events]

    found = compare(spread(200), spread(3000), "--fail-above=5%")
    assert found["rows"]["GPU busy time"]["fails"]
    assert compare(spread(200), spread(3000), "--fail-above=5%", "--ignore=nccl*")["status"] == 0


def test_too_few_steps_are_not_judged_and_the_advice_is_for_traces(compare):
    found = compare(training(3, gemm=100), training(3, gemm=200), "--fail-above=5%")
    assert (found["status"], found["obstacles"]) == (2, ["row_untested"])
    assert "Trace 5 or more steps" in found["text"]
    for steps in (3, 6):
        text = compare(training(steps, gemm=100), training(steps))["text"]
        assert "--append" not in text and "lapwing bench" not in text


def test_undated_traces_have_no_date_and_are_not_one_run(compare):
    found = compare(training(6), lasting(training(6), "aten::relu", 31), "--fail-above=5%")
    assert (found["status"], found["obstacles"]) == (0, [])
    assert found["base"]["started_unix_ns"] is None
    assert found["memory"] == [] and [row["name"] for row in found["program"]] == ["wall time"]


def test_processes_of_undated_traces_did_not_take_turns(compare):
    def processes(start, length):
        return [call("work", start + i * 1000, length, pid=100 + i, tid=100 + i) for i in range(8)]

    (row,) = compare(processes(0, 100), processes(500, 101))["scopes"]
    assert (row["paired"], row["verdict"]) == (False, "inconclusive")


def test_without_a_gpu_the_step_is_judged(compare):
    def on_host(steps):
        return [event for event in training(steps) if event["pid"] != 0]

    found = compare(on_host(6), on_host(9), "--fail-above=5%")
    assert (found["status"], found["gpus"], found["causes"]) == (0, [], [])
    assert found["comparison"]["label"] == "ProfilerStep, per call"


def test_each_rank_has_its_busy_time_though_the_job_has_more(compare, lapwing):
    for folder, slow in (("base", 100), ("new", 200)):
        job(lapwing, folder, [training(6, 100), training(6, slow)])
    found = compare("base", "new", "--fail-above=5%")
    assert {row["name"]: row["new"]["value"] - row["base"]["value"] for row in found["gpus"]} == {
        "rank 0 GPU 0 busy time": 0,
        "rank 1 GPU 0 busy time": 600 * US,
    }
    assert found["comparison"]["name"] == "rank 1 GPU 0 busy time"
    assert found["changes"] == [(GEMM, "time", 600 * US)]
    assert found["obstacles"] == ["row_unproved"]
    assert '"rank 1 GPU 0 busy time" is well past its limit' in found["top"]


@pytest.mark.parametrize("ranks", [(1, 2), (2, 1), (2, 3)])
@pytest.mark.parametrize("steps", [6, 12])
def test_more_ranks_are_not_more_steps(compare, lapwing, ranks, steps):
    def trace(count):
        return [*training(count), work("load weights", -500, 400)]

    base = job(lapwing, "base", [trace(6)] * ranks[0])
    new = job(lapwing, "new", [trace(steps)] * ranks[1])
    found = compare(base, new)
    assert f"different numbers of ranks, {ranks[0]} and {ranks[1]}." in found["text"]
    assert ("times as many steps" in found["text"]) == (steps == 12)
    assert ("holds 2 times as many steps" in found["text"]) == (steps == 12)
    assert (found["changes"], found["causes"]) == ([], [])
    assert "busy time" in found["comparison"]["name"]
    assert found["rows"]["GPU busy time"]["ratio"] == pytest.approx(1)
    gated = compare(base, new, "--fail-above=5%")
    assert (gated["status"], gated["obstacles"]) == (2, ["ranks_differ"])


def test_one_rank_is_set_against_the_mean_of_several(compare, lapwing):
    found = compare(training(6, 100), job(lapwing, "new", [training(6, 100), training(6, 200)]))
    assert found["changes"] == [(GEMM, "time", 300 * US)]
    assert found["rows"]["GPU busy time"]["new"]["value"] == 6 * 510 * US


def test_the_runs_of_a_scaled_kernel_multiply_out(compare):
    found = compare(training(12), training(3) + in_each_step("fused", 3, 80))
    assert "fused +960 µs: new, with 12 runs of 80.0 µs in as many steps." in found["top"]


@pytest.mark.parametrize(("factor", "status"), [(1.03, 0), (1.12, 2), (1.5, 1)])
def test_a_slower_gpu_does_not_pass(compare, factor, status):
    found = compare(training(6), on_gpu_times(training(6), factor), "--fail-above=3%")
    assert (found["status"], found["rows"]["GPU busy time"]["fails"]) == (status, status == 1)
    assert found["obstacles"] == ["row_unproved"] * (status == 2)
    assert ('"GPU busy time" is well past its limit, at +12.0%' in found["top"]) == (status == 2)


def test_a_slower_kernel_under_a_new_name_fails(compare):
    new = without(training(6), RELU) + [work("mine", n * 1000 + 900, 400) for n in range(6)]
    assert compare(training(6), new, "--fail-above=3%")["status"] == 1


def test_a_collective_is_allowed_more_drift_than_a_kernel(compare):
    rows = compare(training(6), on_gpu_times(training(6), 1.25), "--fail-above=3%")["rows"]
    assert (rows[GEMM]["fails"], rows[ALL_REDUCE]["fails"]) == (True, False)


@pytest.mark.parametrize("lengths", [[60], [2, 2, 2, 2, 2, 50]], ids=["once", "uneven"])
def test_a_kernel_that_triples_without_proof_is_not_judged(compare, lengths):
    base, new = (
        training(6) + [work("odd", n * 1000 + 910, k * each) for n, each in enumerate(lengths)]
        for k in (0.5, 1.5)
    )
    found = compare(base, new, "--fail-above=3%")
    assert (found["status"], found["obstacles"]) == (2, ["row_unproved"])
    assert '"odd" is well past its limit, at +200%' in found["top"]
    for flag in ("--ignore=odd", "--fail-above=odd*=300%"):
        assert compare(base, new, "--fail-above=3%", flag)["status"] == 0


def test_a_slower_step_without_proof_is_not_judged(compare):
    base, new = (
        [call(f"ProfilerStep#{n}", n * length, length) for n in range(6)] for length in (1000, 1200)
    )
    found = compare(base, new, "--fail-above=3%")
    assert (found["status"], found["obstacles"]) == (2, ["row_unproved"])


def test_jitter_and_small_noisy_kernels_pass(compare):
    draw = random.Random(1).uniform

    def noisy(tiny):
        events = training(6) + in_each_step("tiny", 6, tiny)
        return [e | {"dur": e["dur"] * draw(0.97, 1.03)} if e["pid"] == 0 else e for e in events]

    for tiny in (1, 2, 4):
        assert compare(noisy(1), noisy(tiny), "--fail-above=3%")["status"] == 0


def test_saved_reports_compare_as_their_traces_do(compare, lapwing):
    direct = compare(training(6, gemm=100), training(9))
    for name in ("before", "after"):
        command = [lapwing, "report", f"{name}.json", "--format=json", "-o", f"{name}.saved"]
        subprocess.run(command, check=True, capture_output=True)
    saved = compare("before.saved", "after.saved")
    for key in ("kernels", "gpus", "kernel_changes", "warnings", "top"):
        assert saved[key] == direct[key]
    assert saved["base"]["started_unix_ns"] is None
