"""The GPU code, against the stand-in drivers in tests/gpu. Memory is in MiB unless a key says."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from gpu_standins import BUSY, CONTAINER, MIB, codes, output
from watched_jobs import eventually

pytest_plugins = ["gpu_standins"]

NO_CALL = "this version of NVIDIA's driver lacks the call"
UNSUPPORTED = "the GPU does not report it"
LOST = "the GPU has fallen off the bus"
NAMES_NONE = "CUDA_VISIBLE_DEVICES names none of the GPUs"
IN_CONTAINER = os.stat("/proc/self/ns/pid").st_ino != 0xEFFFFFFC


def unknowns(gpu):
    figures = {key: value for key, value in gpu.items() if key not in ("uuid", "name")}
    return {key: value for key, value in figures.items() if isinstance(value, str)}


# Readings


@pytest.mark.parametrize("driver", [535, 580])
@pytest.mark.parametrize("machine", ["", "inclusive", "crowded", "mps", "drawing", "modprobe"])
def test_every_figure(read, driver, machine):
    gpu = read("own=700 80", driver=driver, STANDIN=machine)[0]
    assert gpu.pop("joules") > 0
    assert gpu == {
        "index": 1,
        "uuid": BUSY,
        "name": "NVIDIA Stand-in",
        "total": 16000,
        "free": 14700,
        "used": 800,
        "reserved": 500,
        "own": 700,
        "busy": 0.8,
        "memory_busy": 0.4,
        "watts": 70.5,
    }


def test_an_old_driver_lacks_only_reserved_memory_and_energy(read):
    gpu = read("own=700 80", driver=440)[0]
    assert (gpu["used"], gpu["own"], gpu["busy"]) == (1300, 700, 0.8)
    assert unknowns(gpu) == {
        "reserved": "this version of NVIDIA's driver counts it as used",
        "joules": NO_CALL,
    }


def test_a_driver_with_the_fewest_symbols_still_gives_memory(read, probe, report):
    gpus = read(driver=0)
    assert [(gpu["index"], gpu["uuid"], gpu["used"]) for gpu in gpus] == [
        (index, "", 600) for index in range(3)
    ]
    assert {gpus[0][key] for key in ["own", "busy", "watts", "joules"]} == {NO_CALL}
    for _ in range(2):
        probe("open=7", "sample", driver=0)
    assert [(gpu["index"], gpu["uuid"]) for gpu in report()["gpus"]] == [
        (index, None) for index in range(3)
    ]


@pytest.mark.parametrize(
    ("machine", "keys"),
    [
        ("unmetered", {"watts", "joules"}),
        ("integrated", {"total", "free", "used", "reserved"}),
        ("untracked", {"own"}),
    ],
)
def test_an_unsupported_reading_spoils_no_other(read, machine, keys):
    assert set(unknowns(read("own=700 80", STANDIN=machine)[0])) == keys


def test_a_lost_card_spoils_no_other(read):
    lost, other, _ = read("own=700 80", "read", "load=lost")
    assert lost["uuid"] == BUSY
    assert list(unknowns(lost).values()) == [LOST] * 9
    assert unknowns(other) == {}


def test_a_mig_instance_has_its_own_memory_and_no_utilization(read):
    gpus = read("own=700 80", STANDIN="divided")
    assert [(gpu["index"], gpu["total"]) for gpu in gpus] == [(2, 4000), (2, 8000)]
    assert unknowns(gpus[0]) == dict.fromkeys(
        ["busy", "memory_busy", "watts", "joules"], "a MIG instance does not report it"
    )


def test_own_memory_is_unknown_where_the_driver_may_list_the_hosts_pids(read, probe, require):
    require(subprocess.run([*CONTAINER, "true"], check=False).returncode == 0, "pid namespaces")
    assert "host's pids" in read("load=31337 700 80", under=CONTAINER)[0]["own"]
    assert probe("memory", under=CONTAINER) == ["-1"]
    # One of our pids in a list shows that this driver translates them, on any card.
    steps = ["own=700 80", "memory", "load=0", "memory"]
    assert probe(*steps, under=CONTAINER, CUDA_VISIBLE_DEVICES="2,0") == [str(700 * MIB), "0"]
    assert probe("load=31337 700 80", "memory") == ["-1" if IN_CONTAINER else "0"]


def test_a_forked_child_starts_the_driver_again(read, probe):
    assert read("read", "fork", "own=5 0")[0]["own"] == 5
    assert probe("open=1", "fork", "poll", "close", "open=1", "poll") == ["false", "true"]


# Which GPUs


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (None, "1111 0000 2222"),
        ("0", "1111"),
        ("2,1", "2222 0000"),
        (" 2, 1 ,", "2222 0000"),
        ("1gpu2,2ampere", "0000 2222"),
        ("0,2,-1,1", "1111 2222"),
        ("0,3,1", "1111"),
        ("0,,1", "1111"),
        ("0,99999999999999999999999", "1111"),
        (BUSY, "1111"),
        ("GPU-b,GPU-aaaa0", "2222 0000"),
        ("GPU-b,GPU-aaaa,GPU-aaaa0", "2222"),
        (f"GPU-b,{BUSY}0", "2222"),
    ],
)
def test_visible_devices(read, names, expected):
    gpus = read() if names is None else read(CUDA_VISIBLE_DEVICES=names)
    assert [gpu["uuid"][8:12] for gpu in gpus] == expected.split()


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("MIG-cccc4444-4444-4444-4444-444444444444", "4444"),
        ("MIG-cccc3", "3333"),
        ("0,MIG-cccc", "1111"),
        ("MIG-GPU-bbbb2222-2222-2222-2222-222222222222/9/0", "4444"),
        ("0,MIG-GPU-bbbb/9/1", "1111"),
        ("0,MIG-GPU-bbbb/9", "1111"),
        ("2", "3333"),
        ("0,2,1", "3333"),
        (f"{BUSY},MIG-cccc4", "4444"),
        ("0", "1111"),
        ("GPU-bbbb", "3333"),
    ],
)
def test_visible_mig_instances(read, names, expected):
    gpus = read(STANDIN="divided", CUDA_VISIBLE_DEVICES=names)
    assert [gpu["uuid"][8:12] for gpu in gpus] == [expected]


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        ("", "CUDA_VISIBLE_DEVICES is empty"),
        ("-1", NAMES_NONE),
        ("NoDevFiles", NAMES_NONE),
        ("3,0", NAMES_NONE),
        ("0,1,0", "CUDA_VISIBLE_DEVICES names a GPU twice, so CUDA shows none"),
    ],
)
def test_no_visible_device(read, names, reason):
    assert read(CUDA_VISIBLE_DEVICES=names) == reason


def test_a_card_closed_to_this_user_is_not_counted(read):
    assert [gpu["index"] for gpu in read(STANDIN="forbidden", CUDA_VISIBLE_DEVICES="0")] == [0]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"CUDA_VISIBLE_DEVICES": "0"}, ["gpu_order"]),
        ({"CUDA_VISIBLE_DEVICES": "0", "CUDA_DEVICE_ORDER": "FASTEST_FIRST"}, ["gpu_order"]),
        ({"CUDA_VISIBLE_DEVICES": "0", "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}, []),
        ({"CUDA_VISIBLE_DEVICES": "0", "STANDIN": ""}, []),
        ({"CUDA_VISIBLE_DEVICES": BUSY}, []),
    ],
)
def test_an_index_among_unlike_cards_is_a_guess_if_cuda_does_not_say(
    probe, report, settings, expected
):
    probe("open=1", "sample", **({"STANDIN": "unlike cudaless"} | settings))
    assert codes(report()) == expected


@pytest.mark.parametrize(
    ("settings", "expected", "starts_cuda"),
    [
        ({}, [0, 1, 2], True),
        ({"CUDA_VISIBLE_DEVICES": "2,0"}, [2, 0], True),
        ({"CUDA_VISIBLE_DEVICES": "0", "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}, [1], False),
        ({"STANDIN": ""}, [1, 0, 2], False),
    ],
)
def test_unlike_cards_are_numbered_as_cuda_does(read, report, settings, expected, starts_cuda):
    gpus = read("open=1", "sample", **({"STANDIN": "unlike"} | settings))
    assert [gpu["index"] for gpu in gpus] == expected
    assert (codes(report()), Path("cuda started").exists()) == ([], starts_cuda)


@pytest.mark.parametrize(("flags", "indexes"), [([], [0, 1, 2]), (["--gpus=0"], [0])])
def test_run_starts_cuda_only_if_the_order_matters(standins, lapwing, report, flags, indexes):
    output(lapwing, "run", "-o", "out", *flags, "true", STANDIN="unlike")
    assert [gpu["index"] for gpu in report()["gpus"]] == indexes
    assert Path("cuda started").exists() == bool(flags)


def test_without_a_driver(no_driver, probe, report):
    lines = probe("read", "open=1", "poll", "close", "memory", "range=a,b", "range=c")
    assert lines == ['"NVIDIA\'s driver is not installed (no libnvidia-ml.so.1)"', "false", "-1"]
    parsed = report()
    assert [scope["path"] for scope in parsed["scopes"]] == [["a"], ["a", "c"]]
    assert (parsed["gpus"], codes(parsed)) == ([], [])


@pytest.mark.parametrize(
    ("machine", "reason", "expected"),
    [("stopped", "is not running", []), ("mismatched", "differ in version", ["gpu_unreadable"])],
)
def test_a_driver_that_does_not_start(read, report, machine, reason, expected):
    assert reason in read("context", "range=a", ")", "open=1", "open=1", STANDIN=machine)
    assert codes(report()) == expected


# Reports

PEAKING = ["own=200 10", "sample", "own=900 90", "sleep=20", "sample", "own=200 10", "sleep=20"]


def test_samples_reach_the_report(probe, report, lapwing):
    probe("open=5", *PEAKING, "sample", "close")
    parsed = report()
    busy, idle = parsed["gpus"]
    assert (busy["uuid"], busy["index"], idle["index"]) == (BUSY, 1, 2)
    sizes = ["total", "reserved", "peak", "peak_process"]
    assert [busy[f"{size}_memory_bytes"] / MIB for size in sizes] == [16000, 500, 1000, 900]
    assert (busy["peak_utilization"], busy["peak_memory_utilization"]) == (0.9, 0.45)
    assert 0.1 < busy["mean_utilization"] < 0.9
    assert busy["mean_power_watts"] == busy["peak_power_watts"] == 70.5
    assert busy["energy_joules"] == pytest.approx(70.5 * busy["watched_ns"] / 1e9, rel=0.5)
    assert (idle["mean_memory_bytes"], idle["peak_process_memory_bytes"]) == (100 * MIB, 0)
    assert parsed["usage"]["peak_rss_bytes"] < 100 * MIB
    for form in ["text", "markdown"]:
        lines = output(lapwing, "report", "out", "--format", form).splitlines()
        row = next(line for line in lines if "1 Stand-in" in line.replace("\\", ""))
        assert all(text in row for text in ["15.6 GiB", "900 MiB", "90.0%", "70.5"]), row


@pytest.mark.parametrize(
    ("flags", "indexes", "warnings"),
    [
        ([], [1, 2], []),
        (["--gpus=none"], [], []),
        (["--gpus=1"], [2], []),
        (["--gpus=0,7"], [1], ["gpu_missing"]),
    ],
)
def test_run_samples_the_chosen_gpus(standins, lapwing, report, flags, indexes, warnings):
    output(lapwing, "run", "-o", "out", *flags, "true", CUDA_VISIBLE_DEVICES="GPU-aaaa1,GPU-bbbb")
    assert ([gpu["index"] for gpu in report()["gpus"]], codes(report())) == (indexes, warnings)


def test_overlapping_processes_count_energy_once_and_later_ones_add_to_it(probe, report):
    child = ["fork", "open=1", "own=700 50", "sample", "sleep=100", "sample"]
    probe("open=1", "sample", "sleep=100", "sample", *child)
    (in_turn,) = report()["gpus"]
    assert in_turn["watched_ns"] >= 200e6
    assert in_turn["peak_process_memory_bytes"] == 700 * MIB
    shutil.rmtree("out")
    steps = '"$0" open=1 sample sleep=600 sample'
    probe(under=["sh", "-c", f"{steps} & {steps} & {steps}; wait"])
    parsed = report()
    (together,) = parsed["gpus"]
    assert 600e6 <= together["watched_ns"] <= parsed["usage"]["wall_ns"]
    assert together["energy_joules"] == pytest.approx(70.5 * together["watched_ns"] / 1e9, rel=0.4)


def test_time_between_samplers_is_not_watched(probe, report):
    probe("open=1", "sample", "close", "sleep=20", "open=1", "sample", "close")
    (gpu,) = report()["gpus"]
    assert (gpu["watched_ns"], gpu["unknown"]["energy_joules"]) == (0, "it takes two samples")


def test_a_reset_forgets_the_peaks(probe, report):
    probe("open=1", *PEAKING, "reset", "sample")
    assert report()["gpus"][0]["peak_memory_bytes"] == 300 * MIB


def test_a_card_that_is_lost_keeps_its_figures_with_a_warning(probe, report):
    probe("open=1", *PEAKING, "load=lost", "sample")
    parsed = report()
    assert parsed["gpus"][0]["peak_memory_bytes"] == 1000 * MIB
    assert codes(parsed) == ["gpu_gap"]
    probe("open=1")
    assert set(codes(report())) == {"gpu_gap", "gpu_unreadable"}


def test_unknown_figures_say_why_in_every_format(probe, report, lapwing):
    for names in ["0,1", "MIG-cccc3,MIG-cccc4"]:
        steps = ["open=15", *PEAKING, "sample"]
        probe(*steps, STANDIN="divided unmetered", CUDA_VISIBLE_DEVICES=names)
    gpus = report()["gpus"]
    assert [gpu["mig_index"] for gpu in gpus] == [None, None, 0, 2]
    assert gpus[0]["unknown"]["energy_joules"] == UNSUPPORTED
    text = output(lapwing, "report", "out")
    assert "2:2 Stand-in MIG" in text
    assert "a MIG instance does not report it" in text


def test_a_slow_driver_is_polled_less_often(probe):
    assert probe("open=7", "poll", "poll", STANDIN="slow") == ["true", "false"]


def test_run_samples_an_unmodified_commands_tree(standins, lapwing, report):
    script = 'sh -c \'echo $$ 700 80 >part; mv part "$STANDIN_LOAD"; sleep 1\'; rm "$STANDIN_LOAD"'
    output(lapwing, "run", "-o", "out", "--", "sh", "-c", script, CUDA_VISIBLE_DEVICES="0")
    parsed = report()
    (gpu,) = parsed["gpus"]
    assert (gpu["uuid"], gpu["peak_utilization"]) == (BUSY, 0.8)
    assert (gpu["peak_memory_bytes"], gpu["peak_process_memory_bytes"]) == (800 * MIB, 700 * MIB)
    assert parsed["usage"]["peak_rss_bytes"] < 100 * MIB


# Ranges


@pytest.mark.parametrize("enable", ["1", "0"])
def test_only_the_outermost_range_starts_and_stops_the_profiler(probe, enable):
    steps = "context range=a range=b say=in ) say=between range=c ) ) say=out range=a )"
    lines = probe(*steps.split(), LAPWING_ENABLE=enable)
    assert lines == ["start a", "in", "between", "stop a", "out", "start a", "stop a"]


def test_the_last_range_stops_the_profiler_in_the_context_that_started_it(probe, report):
    assert probe("context", "handover") == ["start a", "the second ends", "stop a"]
    assert codes(report()) == []


def test_each_context_has_its_own_outermost_range(probe, report):
    steps = "context=a range=x context=b range=y context=a range=z ) say=in ) say=between context=c"
    lines = probe(*steps.split())
    assert lines == ["start a", "start b", "in", "stop b", "between", "stop a"]
    assert codes(report()) == []


def test_a_range_before_any_context_warns_and_an_inner_one_tries_again(probe, report):
    steps = "range=a ) range=a context say=late range=b ) say=end"
    assert probe(*steps.split()) == ["late", "start a", "end", "stop a"]
    assert codes(report()) == ["gpu_profiler"]


def test_a_forked_child_does_not_end_its_parents_range(probe):
    steps = "context range=a fork ) say=child range=b )"
    assert probe(*steps.split()) == ["start a", "child", "start a", "stop a"]


def test_info_is_a_fact_and_marks_the_timeline(probe, report, lapwing):
    steps = ["context", 'range=a,batch "1"', ")", "range=a,batch 2", ")", "range=b,", ")"]
    probe(*steps, LAPWING_TIMELINE="1M")
    facts = {fact["key"]: fact["value"] for fact in report()["facts"] if "range" in fact["key"]}
    assert facts == {"gpu range a": 'batch "1"'}
    trace = json.loads(output(lapwing, "report", "out", "--format", "chrome"))
    marks = [event["name"] for event in trace["traceEvents"] if event["ph"] == "i"]
    assert sorted(marks) == ['batch "1"', "batch 2"]


def test_ever_new_info_texts_take_bounded_room(no_driver, probe, report, lapwing):
    probe(*[s for n in range(3000) for s in (f"range=a,step {n}", ")")], LAPWING_TIMELINE="1M")
    assert report()["scopes"][0]["count"] == 3000
    trace = json.loads(output(lapwing, "report", "out", "--format", "chrome"))
    assert sum(event["ph"] == "i" for event in trace["traceEvents"]) == 1023


def test_ranges_have_their_own_switch(compile_c, lapwing, report):
    program = compile_c(
        """#include <lapwing/lapwing.h>
        int main(void) {
            int evaluated = 0;
            LAPWING_SCOPE("kept");
            LAPWING_GPU_RANGE("gone", evaluated++ ? "a" : "b");
            return evaluated;
        }""",
        "-DLAPWING_DISABLE_GPU_RANGES",
    )
    assert "gpu" not in output("nm", program)
    output(program, LAPWING_OUTPUT="out")
    assert [scope["name"] for scope in report()["scopes"]] == ["kept"]


# make test-gpu

NVIDIA_SMI = """#!/bin/sh
read -r _ mib percent <"$STANDIN_LOAD"
case ${3#*=} in
index) echo 1 ;;
name) echo NVIDIA Stand-in ;;
memory.total) echo 16000 ;;
memory.free) echo $((15400 - mib)) ;;
memory.used) echo $((100 + mib + ERROR)) ;;
memory.reserved) echo 500 ;;
utilization.gpu) echo "$percent" ;;
power.draw) echo 70.50 ;;
esac
"""


@pytest.mark.parametrize(("error", "failed"), [(0, []), (64, ["used MiB"])])
def test_the_hardware_checks_can_pass_and_fail(standins, lapwing, tmp_path, error, failed):
    Path("nvidia-smi").write_text(NVIDIA_SMI)
    Path("nvidia-smi").chmod(0o755)
    path = f"{tmp_path}:{os.environ['PATH']}"
    result = subprocess.run(
        [standins / "gpu_rehearsal", lapwing, "1"],
        env=os.environ | {"PATH": path, "ERROR": str(error), "CUDA_VISIBLE_DEVICES": "0"},
        capture_output=True,
        text=True,
        check=False,
    )
    lines = result.stdout.splitlines()
    assert [line[8:].split(":")[0] for line in lines if line.startswith("FAILED")] == failed
    assert not any(line.startswith("skipped") for line in lines)
    assert (result.returncode, lines[-1]) == (len(failed), f"{len(failed)} failed")


def test_a_monitor_and_phases_follow_a_gpu(standins, compile_c, source_dir, report):
    program = compile_c((source_dir / "tests/cli/programs/monitored.c").read_text())
    assert output(program, LAPWING_OUTPUT="out") == f"1 {BUSY} 1000 0.8 1\n"
    parsed = report()
    keys = ["start_gpu_bytes", "end_gpu_bytes", "gpu_growth_bytes", "peak_gpu_bytes"]
    load, execute = ([phase[key] for key in keys] for phase in parsed["phases"])
    assert load == [100 * MIB, 300 * MIB, 200 * MIB, None]
    assert execute == [300 * MIB, 400 * MIB, 100 * MIB, 900 * MIB]
    assert parsed["phases"][1]["peak_rss_bytes"] < 100 * MIB
    assert [gpu["uuid"] for gpu in parsed["gpus"]] == [BUSY]


def test_top_and_metrics_show_a_running_jobs_cards(standins, lapwing):
    command = [lapwing, "run", "-o", "out", "--", "cat"]
    metrics = [lapwing, "report", "out", "--format", "prometheus"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL):
        text = eventually(
            lambda: subprocess.run(metrics, capture_output=True, text=True, check=False).stdout,
            lambda text: "lapwing_gpu_memory_bytes{" in text,
        )
        screen = output(lapwing, "top", "out", "--interval", "100ms")
    assert "lapwing_gpu_utilization_ratio{" in text
    assert re.search(r"^GPUs .*\n0  .*%  +[\d.]+ [MG]iB  +[\d.]+ GiB", screen, re.MULTILINE)
