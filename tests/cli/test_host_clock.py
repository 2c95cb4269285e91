"""The cycle counter is used where it is sound, and gives no absurd duration if it then jumps."""

import json
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from hosts import build_host, counted, record_host, warnings

MILLISECOND = 1e6
HOUR = 3600e9
CLOCK_SOURCE = Path("/sys/devices/system/clocksource/clocksource0/current_clocksource")


@pytest.fixture(scope="module")
def program(compile_c):
    if CLOCK_SOURCE.read_text() != "tsc\n":
        pytest.skip("this machine does not keep time by the x86 cycle counter")
    return build_host(compile_c, "clock")


@pytest.fixture
def under(require):
    """Goes before a command, which then sees a stand-in for the kernel's clock sources."""

    def prefix(current, available):
        unshare = [shutil.which("unshare"), "--map-root-user", "--mount"]
        require(subprocess.run([*unshare, "true"], check=False).returncode == 0, "mount namespaces")
        if "nonstop_tsc" not in Path("/proc/cpuinfo").read_text():
            pytest.skip("this machine's counter is not invariant")
        if time.clock_getres(time.CLOCK_MONOTONIC) > 1e-9:
            pytest.skip("this kernel has no high-resolution timers")
        Path("sources").mkdir()
        if current:
            Path("sources/current_clocksource").write_text(f"{current}\n")
            Path("sources/available_clocksource").write_text(f"{available} \n")
        script = f'mount --bind sources {CLOCK_SOURCE.parent} && exec "$@"'
        return [*unshare, "/bin/sh", "-c", script, "sh"]

    return prefix


@pytest.fixture(params=["tsc", "kvm-clock"])
def record(lapwing, program, under, request):
    prefix = [] if request.param == "tsc" else under("kvm-clock", "kvm-clock tsc")

    def run(scenario):
        report = record_host(lapwing, *prefix, program, scenario, timeline="64K")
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


@pytest.mark.parametrize(
    ("sources", "scenario", "clock"),
    [
        (("kvm-clock", "kvm-clock tsc acpi_pm"), "steady", "tsc"),
        (("kvm-clock", "kvm-clock tsc acpi_pm"), "steady_without_vdso", "monotonic"),
        (("kvm-clock", "kvm-clock acpi_pm"), "steady", "monotonic"),
        (("hpet", "tsc hpet"), "steady", "monotonic"),
        ((None, None), "steady", "monotonic"),
    ],
)
def test_the_clock_follows_the_evidence(lapwing, program, under, sources, scenario, clock):
    report = record_host(lapwing, *under(*sources), program, scenario)
    assert report["processes"][0]["clock"] == clock
    totals = {scope["name"]: scope["total_ns"] for scope in report["scopes"]}
    assert totals["step"] == pytest.approx(11 * MILLISECOND, rel=0.001)
    assert not {"clock_rate", "clock_jump"} & set(warnings(report))


@pytest.mark.parametrize("scenario", ["faster", "slower"])
def test_a_change_of_rate_gives_a_warning(record, scenario):
    report, _ = record(scenario)
    assert "LAPWING_CYCLE_COUNTER=0" in warnings(report)["clock_rate"]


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
