"""A host may fork, exec, load, unload and take signals at any moment."""

import json

import pytest
from hosts import build_host, counted, counts, record_host, run_host, warnings


@pytest.fixture(scope="module")
def processes(compile_c):
    return build_host(compile_c, "processes")


@pytest.fixture(scope="module")
def allocator(compile_c):
    return build_host(compile_c, "allocator")


def test_children_forked_beside_threads_and_a_monitor_can_use_everything(lapwing, processes):
    report = record_host(lapwing, processes, "fork_beside_threads", timeline="64K")
    assert counts(report)["child"] == 50
    assert len(report["processes"]) == 51
    assert {process["state"] for process in report["processes"]} == {"exited"}


def test_an_exec_inherits_no_descriptor_or_blocked_signal(lapwing, processes):
    report = record_host(lapwing, processes, "exec_beside_threads")
    assert (counts(report)["before"], counts(report)["after"]) == (1, 1)
    assert len(report["processes"]) == 1


def test_a_daemon_may_close_every_descriptor_and_reuse_the_numbers(lapwing, processes):
    report = record_host(lapwing, processes, "become_daemon")
    assert list(counts(report).values()) == [2] * 5000
    assert report["warnings"] == []


def test_a_write_to_a_closed_standard_stream_never_reaches_the_recording(lapwing, processes):
    report = record_host(lapwing, processes, "print_to_closed_stream", max_names=50000)
    assert len(counts(report)) == 50000


def test_a_descriptor_that_is_reused_during_a_reading_is_left_alone(processes):
    run_host(processes, "reuse_during_a_reading")


def test_a_signal_handler_may_fork(lapwing, processes):
    assert counts(record_host(lapwing, processes, "fork_in_handler"))["worker"] == 30


def test_a_signal_handler_may_exit(lapwing, processes):
    for _ in range(10):
        report = record_host(lapwing, processes, "exit_in_handler")
    assert [process["state"] for process in report["processes"]] == ["exited"] * 10


def test_a_jump_out_of_a_signal_handler_blocks_no_other_thread(lapwing, processes):
    report = record_host(lapwing, processes, "jump_out_of_handler")
    assert counts(report)["other thread"] == 1
    assert "after" in counts(report) or counted(report, "reentered")


def test_an_allocator_may_have_scopes(allocator):
    report = json.loads(run_host(allocator, "scopes_in_allocator", memory_limit="1M"))
    assert min(counts(report)["heap"], counts(report)["free"]) > 3000
    assert set(warnings(report)) <= {"reentered"}


def test_a_fork_does_not_deadlock_with_an_allocator_that_has_scopes(lapwing, allocator):
    assert counts(record_host(lapwing, allocator, "fork_beside_allocator"))["child"] == 100


def test_any_allocation_may_fail(lapwing, allocator):
    report = record_host(lapwing, allocator, "failed_allocations", timeline="64K")
    assert counted(report, "no_room") == 1  # The phase block.


@pytest.mark.parametrize("library", ["shared", "static"])
def test_scopes_work_before_main_and_after_it(lapwing, compile_c, build_dir, library):
    flags = [build_dir / "lib/liblapwing.a", "-Wl,--as-needed"] if library == "static" else []
    report = record_host(lapwing, build_host(compile_c, "lifetime", *flags))
    assert counts(report).keys() == {"first", "constructor", "running", "atexit", "last"}
    assert report["processes"][0]["state"] == "exited"
    assert report["warnings"] == []


@pytest.mark.parametrize("library", ["shared", "static"])
def test_a_thread_may_outlive_a_plugin(lapwing, compile_c, build_dir, library):
    flags = [build_dir / "lib/liblapwing.a", "-Wl,--as-needed"] if library == "static" else []
    plugin = build_host(compile_c, "plugin", "-shared", "-fPIC", *flags)
    loader = build_host(compile_c, "loader", "-Wl,--as-needed")
    report = record_host(lapwing, loader, plugin, timeline="64K")
    assert counts(report) == {"load": 20, "work": 20, "unload": 20}
    assert report["counters"][0]["count"] == 20
    assert report["warnings"] == []
