"""The host runs on when Lapwing has no room, and the report says what was lost."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hosts import (
    UNPRIVILEGED,
    build_host,
    counted,
    counts,
    read_report,
    record_host,
    run_host,
    warnings,
)

MANY_NAMES = 20000
MEBIBYTE = 1 << 20
PROGRAM_KIB = 4096  # Ample for the program and its libraries.
NOBODY = 65534


@pytest.fixture(scope="module")
def program(compile_c):
    return build_host(compile_c, "limits")


@pytest.fixture
def root(require):
    require(os.geteuid() == 0, "root, to act as a second user")


def recording_bytes():
    return sum(file.stat().st_size for file in Path("run").iterdir())


def assert_kept_or_counted(report, calls):
    assert sum(counts(report).values()) + counted(report, "no_room") == calls


def test_100000_short_threads_reuse_their_memory(lapwing, program):
    peak_kib = int(run_host(program, "short_threads", output="run", timeline="1M"))
    assert counts(read_report(lapwing)) == {"request": 100000, "query": 100000}
    assert recording_bytes() < 2 * MEBIBYTE
    assert peak_kib < 2048 + PROGRAM_KIB


def test_1000_live_threads_are_small(lapwing, program):
    report = record_host(lapwing, program, "live_threads")
    assert counts(report) == {"request": 1000, "query": 1000}
    assert recording_bytes() < 6 * MEBIBYTE


def test_1000_live_threads_stay_within_the_limits(lapwing, program):
    report = record_host(lapwing, program, "live_threads", memory_limit="1M", timeline="64K")
    assert_kept_or_counted(report, 2000)
    assert warnings(report).keys() == {"no_room", "timeline_full"}
    assert recording_bytes() <= MEBIBYTE + 64 * 1024


def test_a_million_names_stay_within_the_limit(lapwing, program):
    peak_kib = int(run_host(program, "million_names", output="run", memory_limit="8M"))
    assert_kept_or_counted(read_report(lapwing), 1000000)
    assert recording_bytes() <= 8 * MEBIBYTE
    assert peak_kib < 8192 + PROGRAM_KIB


def test_a_million_stats_and_barriers_add_only_their_handles(lapwing, program):
    peak_kib = int(run_host(program, "million_stats", output="run", memory_limit="16M"))
    assert counted(read_report(lapwing), "no_room") > 1900000
    assert peak_kib < 16384 * (1 + 3 / 8) + PROGRAM_KIB


def test_a_million_instants_stay_within_the_limits(lapwing, program):
    settings = {"output": "run", "memory_limit": "16M", "timeline": "1M"}
    peak_kib = int(run_host(program, "million_instants", **settings))
    assert "timeline_full" in warnings(read_report(lapwing))
    assert peak_kib < 16384 + 1024 + PROGRAM_KIB


def test_recursion_past_the_depth_limit_is_counted(lapwing, program):
    report = record_host(lapwing, program, "deep_recursion", max_depth=100)
    assert counts(report) == {"level": 100, "after": 1}
    assert counted(report, "too_deep") == 100000 - 100
    assert recording_bytes() < MEBIBYTE


def test_recursion_100000_deep_can_be_recorded_whole(program):
    assert int(run_host(program, "deep_recursion", max_depth=100000, keep_threads=0)) == 100000


@pytest.mark.parametrize(
    ("scenario", "cause"),
    [
        ("many_names", "(Permission denied). Point -o"),
        ("no_file_size", "(File too large). Raise the file size limit"),
    ],
)
def test_without_a_file_the_figures_stay_in_memory(program, scenario, cause):
    Path("run").mkdir(0o555 if scenario == "many_names" else 0o700)
    report = json.loads(run_host(*UNPRIVILEGED, program, scenario, output="run"))
    assert len(counts(report)) == MANY_NAMES
    assert cause in warnings(report)["file_error"]


@pytest.mark.parametrize(("size", "is_on_disk"), [("512k", True), ("4k", False)])
def test_a_full_disk_raises_no_signal(require, program, size, is_on_disk):
    unshare = [shutil.which("unshare"), "--map-root-user", "--mount"]
    require(subprocess.run([*unshare, "true"], check=False).returncode == 0, "mount namespaces")
    Path("disk").mkdir()
    script = f'mount -t tmpfs -o size={size} small disk && exec "$0" many_names'
    output = run_host(*unshare, "/bin/sh", "-c", script, program, output="disk/run", timeline="1M")
    report = json.loads(output)
    assert "No space left" in warnings(report)["file_error"]
    assert_kept_or_counted(report, MANY_NAMES)
    assert ("no_room" in warnings(report)) == is_on_disk


def test_a_recording_may_be_deleted(program):
    report = json.loads(run_host(program, "deleted", output="run"))
    assert "No such file" in warnings(report)["file_error"]
    assert_kept_or_counted(report, MANY_NAMES)


def test_a_deletion_that_costs_no_call_is_still_reported(program):
    report = json.loads(run_host(program, "deleted_when_steady", output="run"))
    assert counts(report) == {"0": 2}
    assert [warning["code"] for warning in report["warnings"]] == ["file_gone"]


def test_the_launcher_says_that_its_recording_was_deleted(lapwing, program):
    command = [lapwing, "run", "-o", "run", "--", program, "deleted"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "run cannot be read (No such file" in result.stderr


@pytest.mark.parametrize(("between", "is_lost"), [("rm -r run", True), (":", False)])
def test_a_folder_made_anew_does_not_hide_a_deletion(lapwing, program, between, is_lost):
    script = f'"$0" open_umask; {between}; "$0" open_umask'
    command = [lapwing, "run", "-o", "run", "--", "sh", "-c", script, program]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert counts(read_report(lapwing)) == {"work": 1 if is_lost else 2}
    assert ("run was emptied or moved during the run" in result.stderr) == is_lost


def test_a_recording_grows_again_once_it_can(lapwing, program):
    report = record_host(lapwing, *UNPRIVILEGED, program, "out_of_descriptors_for_a_while")
    assert "(Too many open files). Raise the limit" in warnings(report)["file_error"]
    assert list(warnings(report)) == ["file_error", "no_room"]
    assert "The warning above" in warnings(report)["no_room"]
    assert_kept_or_counted(report, MANY_NAMES)
    assert {str(number) for number in range(MANY_NAMES // 2, MANY_NAMES)} <= counts(report).keys()


def test_memory_that_is_refused_is_counted(program):
    report = json.loads(run_host(program, "out_of_memory_for_a_while"))
    assert "refused the recording more memory" in warnings(report)["file_error"]
    assert_kept_or_counted(report, MANY_NAMES + 1)


def test_a_capture_says_that_there_was_no_memory_to_start(program):
    run_host(program, "out_of_memory_from_the_start")


def test_most_of_a_limited_address_space_is_left_to_the_host(program):
    assert len(counts(json.loads(run_host(program, "short_of_address_space")))) == MANY_NAMES


def test_a_limited_address_space_is_named_when_it_costs_calls(lapwing, program):
    run_host("/bin/sh", "-c", 'ulimit -v 65536 && exec "$0" million_names', program, output="run")
    assert "ulimit -v" in warnings(read_report(lapwing))["no_room"]


def modes(folder):
    return [path.stat().st_mode & 0o777 for path in sorted([folder, *folder.rglob("*")])]


def test_a_recording_is_private_whatever_the_umask(lapwing, program):
    run_host(program, "open_umask", output="parent/run/")
    assert modes(Path("parent")) == [0o755, 0o700, 0o600]
    command = [lapwing, "run", "--", program, "open_umask"]
    subprocess.run(command, capture_output=True, umask=0, check=True)
    assert set(modes(Path("lapwing-runs"))) == {0o700, 0o600}


def test_a_file_that_is_replaced_by_a_link_is_not_followed(program):
    Path("precious").write_text("kept")
    report = json.loads(run_host(*UNPRIVILEGED, program, "replaced_by_link", output="run"))
    assert "symbolic link" in warnings(report)["file_error"]
    assert Path("precious").read_text() == "kept"


def plant(target, owner=NOBODY):
    Path("public").mkdir()
    Path("public").chmod(0o1777)
    Path("public/link").symlink_to(f"../{target}")
    os.lchown("public/link", owner, owner)


@pytest.mark.parametrize("output", ["public/link", "public/link/new", "own"])
def test_another_users_link_to_a_folder_is_refused(root, lapwing, program, output):
    Path("precious").mkdir()
    plant("precious")
    Path("own").symlink_to(Path("public/link").absolute())
    report = json.loads(run_host(program, "many_names", output=output))
    assert "another user's" in warnings(report)["file_error"]
    command = [lapwing, "run", "-o", output, "--", "true"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "another user's" in result.stderr
    assert list(Path("precious").iterdir()) == []


def test_another_users_link_to_a_file_is_refused(root, lapwing, program):
    Path("precious").write_text("kept")
    plant("precious")
    assert b"success" not in run_host(program, "save_trace", output="run")
    command = [lapwing, "report", "run", "-o", "public/link"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "another user's" in result.stderr
    assert Path("precious").read_text() == "kept"


def test_a_users_own_link_is_followed(lapwing, program):
    Path("run").mkdir()
    plant("run", os.geteuid())
    run_host(program, "open_umask", output="public/link")
    assert counts(read_report(lapwing)) == {"work": 1}


def test_a_setuid_program_ignores_the_settings(root, compile_c, build_dir):
    program = build_host(compile_c, "limits", build_dir / "lib/liblapwing.a", "-Wl,--as-needed")
    os.chown(program, NOBODY, NOBODY)
    program.chmod(0o4755)
    Path().chmod(0o777)
    settings = {"output": "run", "enable": 0, "max_depth": 1, "timeline": "bad"}
    report = json.loads(run_host(program, "privileged", **settings))
    assert (counts(report), report["warnings"]) == ({"level": 3}, [])
    assert not Path("run").exists()
