"""A cycle counter that jumps gives no negative or absurd duration."""

import json
import subprocess
from pathlib import Path

import pytest
from hosts import build_host, counted, record_host

MILLISECOND = 1e6
HOUR = 3600e9
CLOCK_SOURCE = Path("/sys/devices/system/clocksource/clocksource0/current_clocksource")


@pytest.fixture(scope="module")
def program(compile_c):
    if CLOCK_SOURCE.read_text() != "tsc\n":
        pytest.skip("this machine does not keep time by the x86 cycle counter")
    return build_host(compile_c, "clock")


@pytest.fixture
def record(lapwing, program):
    def run(scenario):
        report = record_host(lapwing, program, scenario, timeline="64K")
        assert report["processes"][0]["clock"] == "tsc"
        scopes = {scope["name"]: scope for scope in report["scopes"]}
        assert scopes["step"]["count"] == 11
        assert 10 * MILLISECOND <= scopes["step"]["total_ns"] < 11.01 * MILLISECOND
        for scope in scopes.values():
            times = [time for key, time in scope.items() if key.endswith("_ns") and time]
            assert all(0 < time < 12.1 * HOUR for time in times), scope
        trace = subprocess.check_output([lapwing, "report", "run", "--format", "chrome"])
        events = json.loads(trace)["traceEvents"]
        assert all(0 <= event.get("dur", 0) * 1000 < 12.1 * HOUR for event in events)
        return report, scopes

    return run


@pytest.mark.parametrize("scenario", ["forwards", "far_forwards"])
def test_a_leap_is_taken_out_of_the_calls_that_span_it(record, scenario):
    report, scopes = record(scenario)
    assert counted(report, "clock_jump") == 2
    assert scopes["wait"]["total_ns"] == pytest.approx(12 * HOUR, rel=0.001)
    assert scopes["whole"]["total_ns"] == pytest.approx(12 * HOUR, rel=0.001)


def test_a_call_that_ends_before_it_began_has_no_time(record):
    report, scopes = record("backwards")
    assert counted(report, "clock_jump") == 2
    assert scopes["wait"]["total_ns"] == pytest.approx(12 * HOUR, rel=0.001)
    whole = scopes["whole"]  # All that it has is what its children lend it.
    assert whole["total_ns"] == whole["stretched_ns"]
    assert (whole["self_ns"], whole["max_ns"]) == (0, 0)


@pytest.mark.parametrize("scenario", ["vanish_forwards", "vanish_backwards"])
def test_a_call_left_open_across_a_jump_is_no_older_than_its_process(record, scenario):
    report, scopes = record(scenario)
    assert scopes["before"]["open_ns"] < 12 * MILLISECOND
    assert 0 <= report["open_stacks"][0]["elapsed_ns"] < 12 * MILLISECOND
    assert 0 <= report["usage"]["wall_ns"] < 12 * MILLISECOND
