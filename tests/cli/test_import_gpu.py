"""What an import works out from a GPU trace. The traces are made up, in torch.profiler's shape."""

import random
import subprocess
from pathlib import Path

import pytest
import trace_files as made
from trace_files import AUTOGRAD, HOST, call, launch, paths, report, save, timeline, work

pytestmark = pytest.mark.usefixtures("yajl")
BACKWARD = "autograd::engine::evaluate_function: AddmmBackward0"


def load(lapwing, events, *flags, **header):
    return report(lapwing, save(Path("trace.json"), events, **header), *flags)


def device_us(result):
    return {
        path: row["device_ns"] / 1000 for path, row in paths(result).items() if row["device_ns"]
    }


@pytest.mark.parametrize("seed", [0, 1])
def test_device_time_goes_to_the_operator_and_every_scope_around_it(lapwing, seed):
    events = made.training(steps=3)
    if seed:
        random.Random(seed).shuffle(events)
    assert device_us(load(lapwing, events)) == {
        "ProfilerStep": 1830,
        "ProfilerStep/aten::to": 60,
        "ProfilerStep/forward": 720,
        "ProfilerStep/forward/aten::addmm": 600,
        "ProfilerStep/forward/aten::relu": 120,
        "ProfilerStep/backward": 1050,
        f"ProfilerStep/backward/{BACKWARD}": 1050,
        f"ProfilerStep/backward/{BACKWARD}/aten::mm": 450,
        f"ProfilerStep/backward/{BACKWARD}/nccl:all_reduce": 600,
    }


def test_steps_are_one_scope_and_keep_their_numbers_on_the_timeline(lapwing):
    assert paths(load(lapwing, made.training(steps=2)))["ProfilerStep"]["count"] == 2
    assert ("ProfilerStep 1", 10**6, 10**6) in timeline(lapwing, "trace.json")


def test_a_last_step_in_which_nothing_ran_is_no_step(lapwing):
    stub = call("ProfilerStep#2", 2000, 40, cat="user_annotation")
    ask = call("enumerate(DataLoader)#__next__", 2010, 9, cat="user_annotation")
    found = paths(load(lapwing, [stub, ask, *made.training(steps=2)]))
    assert (found["ProfilerStep"]["count"], found["ProfilerStep (empty)"]["count"]) == (2, 1)


@pytest.mark.parametrize("seed", range(5))
def test_each_union_is_what_counting_microseconds_gives(lapwing, seed):
    choices, events = random.Random(seed), [call("all", 0, 3000)]
    covered = {kind: set() for kind in ["compute", "communication", "copy"]}
    names = {"compute": made.GEMM, "communication": made.ALL_REDUCE, "copy": made.COPY}
    for _ in range(90):
        kind, start, length = (
            choices.choice([*names]),
            choices.randrange(2900),
            choices.randrange(1, 60),
        )
        category = "gpu_memcpy" if kind == "copy" else "kernel"
        events.append(work(names[kind], start, length, choices.randrange(3), cat=category))
        covered[kind] |= set(range(start, start + length))
    covered["busy"] = set.union(*covered.values())
    covered["hidden"] = covered["compute"] & covered["communication"]
    (gpu,) = load(lapwing, events)["gpus"]
    assert {kind: gpu[f"{kind}_ns"] for kind in covered} == {
        kind: 1000 * len(times) for kind, times in covered.items()
    }
    idle = "".join(" " if at in covered["busy"] else "x" for at in range(3000)).split()
    longest = sorted((1000 * len(gap) for gap in idle), reverse=True)[:10]
    assert [gap["length_ns"] for gap in gpu["idle_gaps"]] == longest


def gaps(result):
    names = list(paths(result))
    return [
        (gap["start_ns"] / 1000, gap["length_ns"] / 1000, names[gap["scope"]], gap["was_queued"])
        for gap in result["gpus"][0]["idle_gaps"]
    ]


def test_a_gap_names_what_the_launching_thread_was_doing(lapwing):
    logger = [call(name, 0, 1000, tid=9) for name in ["log", "write", "flush"]]
    events = [call("step", 0, 1000), call("load", 10, 400), call("short", 20, 50), *logger]
    events += [launch(490, 1), launch(496, 2), work("a", 500, 200, correlation=1)]
    events += [work("b", 800, 200, stream=8, correlation=2)]
    assert gaps(load(lapwing, events)) == [
        (0, 500, "step/load", False),
        (700, 100, "step", True),
    ]


@pytest.mark.parametrize(("launched", "was_queued"), [(100, True), (500, False)])
def test_work_that_waited_through_nearly_all_of_a_gap_was_queued(lapwing, launched, was_queued):
    events = [call("step", 0, 1100), launch(launched - 5, 1), work("k", 1000, 100, correlation=1)]
    assert gaps(load(lapwing, events)) == [(0, 1000, "step", was_queued)]


@pytest.mark.parametrize("at", [10, 15])
def test_a_launch_of_no_length_is_not_put_inside_the_runtime_call_beside_it(lapwing, at):
    events = [call("op", 0, 50), launch(10, 1, name="cudaGetDevice"), launch(at, 2) | {"dur": 0}]
    result = load(lapwing, [*events, work("k", 20, 7, correlation=2)])
    assert (device_us(result), len(paths(result))) == ({"op": 7}, 3)
    assert "op/cudaLaunchKernel" in paths(result)


def test_a_graphs_kernels_count_once_and_work_with_no_launch_is_in_no_scope(lapwing):
    driver = call("cuGraphLaunch", 11, 2, cat="cuda_driver", correlation=1)
    events = [call("replay", 0, 50), launch(10, 1, name="cudaGraphLaunch"), driver]
    events += [work("k", 5 + 10 * n, 10, correlation=1) for n in range(3)]  # A clock may be ahead.
    result = load(lapwing, [*events, work("k", 60, 7, correlation=2), work("k", 70, 1)])
    assert device_us(result) == {"replay": 30}
    assert [(row["count"], row["total_ns"]) for row in result["kernels"]] == [(5, 38_000)]


def test_backward_threads_that_ran_side_by_side_share_their_callers_time(lapwing):
    events = [call("backward", 0, 100)]
    for n in range(2):
        events += [call(BACKWARD, 5, 90, AUTOGRAD + n), launch(9, n, AUTOGRAD + n)]
        events += [work("k", 20, 30, device=n, correlation=n)]
    result = load(lapwing, events)
    assert [row["total_ns"] for row in result["scopes"]] == [100_000, 100_000, 10_000]
    assert paths(result)[f"backward/{BACKWARD}"]["shared_ns"] == 80_000
    assert device_us(result) == {"backward": 60, f"backward/{BACKWARD}": 60}


@pytest.mark.parametrize(("second_starts", "is_estimate"), [(20, True), (50, False)])
def test_the_callers_self_time_is_exact_if_backward_threads_took_turns(
    lapwing, second_starts, is_estimate
):
    events = [call(BACKWARD, 5, 40, AUTOGRAD), call(BACKWARD, second_starts, 40, AUTOGRAD + 1)]
    result = load(lapwing, [call("backward", 0, 100), *events])
    assert paths(result)["backward"]["self_estimated"] == is_estimate


@pytest.mark.parametrize("inside", [[], [BACKWARD]], ids=["outermost", "inside one that ended"])
def test_backward_calls_that_never_ended_do_not_lengthen_the_waiting_scope(lapwing, inside):
    events = [call("backward", 0, 100)]
    for thread in (AUTOGRAD, AUTOGRAD + 1):
        events += [call(name, 5, 90, thread) for name in inside]
        events += [{"ph": "B", "name": f"{BACKWARD} 2", "pid": HOST, "tid": thread, "ts": 10}]
    rows = load(lapwing, events)["scopes"]
    assert [(row["total_ns"], row["open_ns"]) for row in rows] == [
        *[(100_000, 0)] * (1 + len(inside)),
        (0, 100_000),
    ]


def test_a_step_keeps_its_work_when_a_call_crosses_its_end(lapwing):
    events = [*made.training(steps=2), call("prefetch", 290, 2000, cat="user_annotation")]
    result = load(lapwing, [each for each in events if each["name"] != "aten::to"])
    step = paths(result)["ProfilerStep"]
    assert (step["count"], step["total_ns"], step["device_ns"]) == (2, 2_000_000, 1_220_000)
    assert step["calls"]["first_count"] == 1
    slices = timeline(lapwing, "trace.json")
    assert {("ProfilerStep 0", 0, 1_000_000), ("prefetch", 290_000, 2_000_000)} <= set(slices)


@pytest.mark.parametrize("length", [40, 90])  # Together they fit in their caller, or do not.
@pytest.mark.parametrize("order", [1, -1])
def test_a_backward_call_belongs_to_the_thread_that_ran_it(lapwing, length, order):
    events = [call("backward", 5, 100), call("aten::mm", 6, 1), call("early", 0, 1, AUTOGRAD)]
    for thread in (AUTOGRAD, AUTOGRAD + 1):
        events += [call(BACKWARD, 10, length, thread), call("aten::mm", 20, 7, thread)]
    result = load(lapwing, events[::order], "--per-thread")
    assert {
        stat["name"]: {row["thread_id"]: row["total"] / 1000 for row in stat["threads"]}
        for stat in result["stats"]
    } == {
        "backward": {HOST: 100},
        "early": {AUTOGRAD: 1},
        BACKWARD: {AUTOGRAD: length, AUTOGRAD + 1: length},
        "aten::mm": {HOST: 1, AUTOGRAD: 7, AUTOGRAD + 1: 7},
    }
    row = paths(result)[f"backward/{BACKWARD}"]
    assert (row["threads"], row["count"]) == (2, 2)


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (f"thread {HOST} (pt_autograd_0)", "pt_autograd_0"),
        (f"thread {HOST} (a (b))", "a (b)"),
        ("thread 12 (of a pool)", "thread 12 (of a pool)"),
        (f"thread {HOST} (cut", f"thread {HOST} (cut"),
    ],
)
def test_a_threads_name_does_not_repeat_its_id(lapwing, given, name):
    naming = {"ph": "M", "name": "thread_name", "pid": HOST, "tid": HOST, "args": {"name": given}}
    [stat] = load(lapwing, [naming, call("a", 0, 1)], "--per-thread")["stats"]
    assert stat["threads"][0]["thread_name"] == name


def test_annotations_around_several_steps_hold_the_work_of_each(lapwing):
    events = [call("train", 1, 3998), call("epoch", 2, 1996), call("epoch", 2002, 1996)]
    for n in range(4):
        events += [call(f"ProfilerStep#{n}", 1000 * n, 1000), call("mm", 1000 * n + 100, 600)]
        events += [launch(1000 * n + 110, n), work("k", 1000 * n + 120, 500, correlation=n)]
    assert {
        path: (row["count"], row["total_ns"] / 1000, row["self_ns"] / 1000, row["device_ns"] / 1000)
        for path, row in paths(load(lapwing, events)).items()
        if "Launch" not in path
    } == {
        "ProfilerStep": (4, 4000, 2, 2000),
        "ProfilerStep/train": (1, 3998, 6, 2000),
        "ProfilerStep/train/epoch": (2, 3992, 1592, 2000),
        "ProfilerStep/train/epoch/mm": (4, 2400, 2380, 2000),
    }


def test_calls_that_ran_side_by_side_do_not_make_their_rank_the_slowest(lapwing):
    busy = [call("step", 0, 100), *(call(BACKWARD, 5, 90, AUTOGRAD + n) for n in range(2))]
    traces = [save(Path("0.json"), busy), save(Path("1.json"), [call("step", 0, 130)])]
    subprocess.run([lapwing, "import", "-o", "job", *traces], check=True, capture_output=True)
    over = paths(report(lapwing, "job"))["step"]["over_ranks"]
    assert (over["each_ns"], over["slowest_rank"]) == ([100_000, 130_000], 1)


def test_a_backward_thread_that_recomputes_a_forward_pass_still_works_for_its_caller(lapwing):
    flow = {"ph": "s", "cat": "fwdbwd", "name": "fwdbwd", "id": 1, "pid": HOST}
    flows = [flow | {"tid": HOST, "ts": 310}, flow | {"tid": AUTOGRAD, "ts": 430}]
    assert device_us(load(lapwing, made.training(1) + flows))["ProfilerStep/backward"] == 350


def test_what_a_backward_thread_does_last_is_part_of_backward(lapwing):
    events = [call("step", 0, 200), call("backward", 0, 100), call(BACKWARD, 5, 9, AUTOGRAD)]
    events += [call("copy_bucket", 50, 9, AUTOGRAD), call("later", 150, 9, AUTOGRAD)]
    assert list(paths(load(lapwing, events)))[-2:] == ["step/backward/copy_bucket", "later"]


def test_backward_goes_under_the_thread_that_ran_forward(lapwing):
    flow = {"ph": "s", "cat": "fwdbwd", "name": "fwdbwd", "id": 1, "pid": HOST, "tid": 9, "ts": 1}
    events = [call("join", 0, 100), call("train", 0, 100, tid=9), call(BACKWARD, 5, 9, AUTOGRAD)]
    assert f"train/{BACKWARD}" in paths(load(lapwing, [*events, flow]))


def test_backward_goes_under_one_of_several_forward_threads_only_if_it_alone_waits(lapwing):
    flow = {"ph": "s", "cat": "fwdbwd", "name": "fwdbwd", "id": 1, "pid": HOST, "ts": 1}
    events = [flow | {"tid": 8}, flow | {"tid": 9}, call("a", 0, 100, 8), call("b", 0, 50, 9)]
    events += [call("b again", 200, 50, 9), call(f"{BACKWARD} of its own", 70, 9, 9)]
    events += [call(BACKWARD, at, 9, AUTOGRAD) for at in (10, 60, 210)]
    assert {path for path in paths(load(lapwing, events)) if BACKWARD in path} == {
        BACKWARD,
        f"a/{BACKWARD}",
        f"b again/{BACKWARD}",
        f"{BACKWARD} of its own",
    }


def test_waits_and_annotations_on_a_stream_are_not_work(lapwing):
    marks = [work("x", 0, 900, cat=category) for category in ["cuda_sync", "gpu_user_annotation"]]
    window = call("PyTorch Profiler (0)", -50, 5000, "PyTorch Profiler", "Spans", "Trace")
    result = load(lapwing, [call("a", 0, 100), work("k", 10, 5), *marks, window])
    assert [(gpu["busy_ns"], gpu["window_ns"]) for gpu in result["gpus"]] == [(5000, 100_000)]
    assert (list(paths(result)), len(result["processes"])) == (["a"], 1)


def test_each_device_has_its_own_figures_even_where_its_index_is_the_hosts_pid(lapwing):
    host = [each | {"pid": 1} for each in [call("op", 0, 50), launch(1, 1), launch(9, 2)]]
    events = [*host, work("k", 10, 5, correlation=1), work("k", 10, 7, device=1, correlation=2)]
    result = load(lapwing, events, deviceProperties=[{"id": 1, "name": "Second"}])
    assert [(gpu["index"], gpu["busy_ns"]) for gpu in result["gpus"]] == [(0, 5000), (1, 7000)]
    assert (result["gpus"][1]["name"], device_us(result)) == ("Second", {"op": 12})


def test_work_that_several_processes_could_have_launched_is_given_to_none(lapwing):
    events = [launch(0, 1), launch(0, 1) | {"pid": 77}, work("k", 10, 5, correlation=1)]
    result = load(lapwing, events)
    assert device_us(result) == {}
    assert [each["code"] for each in result["warnings"]] == ["unknown_launcher"]


def test_an_early_pytorchs_names_are_understood(lapwing):
    kernel = call("k", 10, 5, "stream 7", 0, "Kernel", correlation=1)
    result = load(lapwing, [call("op", 0, 9, "25"), launch(1, 1, "25"), kernel])
    assert device_us(result) == {"op": 5}


def test_a_python_frame_is_split_where_it_crosses_an_annotation(lapwing):
    frames = [("main", 0, 200), ("__enter__", 10, 20), ("work", 40, 50), ("__exit__", 100, 30)]
    events = [call(*frame, cat="python_function") for frame in frames]
    result = load(lapwing, [*events, call("forward", 25, 95, cat="user_annotation")])
    assert {path: row["total_ns"] / 1000 for path, row in paths(result).items()} == {
        "main": 200,
        "main/__enter__": 15,
        "main/forward": 95,
        "main/forward/__enter__": 5,
        "main/forward/work": 50,
        "main/forward/__exit__": 20,
        "main/__exit__": 10,
    }
    assert result["warnings"] == []


def test_frames_that_span_many_steps_lose_no_time(lapwing):
    steps = [call(f"ProfilerStep#{n}", 100 * n, 95, cat="user_annotation") for n in range(5)]
    frames = [call(name, 10 + n, 440 - 2 * n, cat="python_function") for n, name in enumerate("ab")]
    result = load(lapwing, [*steps, *frames, *(call("op", 100 * n + 20, 9) for n in range(5))])
    assert {row["name"]: row["total_ns"] / 1000 for row in result["flat"]} == {
        "ProfilerStep": 475,
        "a": 440,
        "b": 438,
        "op": 45,
    }
    assert paths(result)["ProfilerStep/a/b/op"]["count"] == 2  # In the first and the last.
    assert paths(result)["a/b/ProfilerStep/op"]["count"] == 3
    assert result["warnings"] == []


def test_a_gap_is_not_blamed_on_a_frame_for_the_time_after_its_split(lapwing):
    events = [call("enter", 0, 400, cat="python_function"), call("load", 10, 490)]
    assert gaps(load(lapwing, [*events, work("k", 400, 100)])) == [(0, 400, "load/enter", False)]


def test_memory_events_become_counters_and_addresses_leave_names(lapwing):
    total = {"Total Allocated": 512, "Device Type": 1, "Device Id": 0}
    events = [{"ph": "i", "name": "[memory]", "pid": HOST, "tid": HOST, "ts": 1, "args": total}]
    events += [call(f"<built-in method item of Tensor object at 0x7f{n}>", n, 1) for n in range(2)]
    result = load(lapwing, events)
    assert [(row["name"], row["last"]) for row in result["counters"]] == [
        ("bytes allocated on GPU 0", 512)
    ]
    assert list(paths(result)) == ["<built-in method item of Tensor object>"]
