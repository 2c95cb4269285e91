"""A host may lock its memory, change its user or its root, or fill its disk."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hosts import UNPRIVILEGED, build_host, counts, read_report, run_host, warnings

NOBODY = 65534


@pytest.fixture(scope="module")
def built(compile_c, build_dir):
    return build_host(compile_c, "confined", build_dir / "lib/liblapwing.a", "-Wl,--as-needed")


@pytest.fixture
def program(built):
    Path().chmod(0o755)
    Path("jail").mkdir()
    shutil.copy(built, "server")
    return "./server"


@pytest.fixture
def root(require):
    require(os.geteuid() == 0, "root")


def assert_grown(report, times):
    """Each time gives each letter 26 calls."""
    assert (counts(report)["A"], counts(report)["z"]) == (26 * times, 26 * times)
    assert warnings(report) == {}


def launch(lapwing, *command):
    result = subprocess.run(
        [lapwing, "run", "-o", "run", "--", *command], capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr
    return read_report(lapwing)


@pytest.mark.parametrize("settings", [{}, {"output": "run"}])
@pytest.mark.parametrize("scenario", ["lock_after_a_scope", "lock_before_a_scope"])
def test_mlockall_works_within_8_mib(program, scenario, settings):
    limited = [*UNPRIVILEGED, shutil.which("prlimit"), f"--memlock={8 << 20}"]
    assert_grown(json.loads(run_host(*limited, program, scenario, **settings)), 1)


@pytest.mark.parametrize("launched", [False, True])
@pytest.mark.parametrize(
    ("scenario", "times"),
    [
        ("user_after_a_scope", 1),
        ("user_before_a_scope", 1),
        ("user_in_workers", 3),
        ("user_before_workers", 3),
        ("user_after_closing_all", 3),
        ("root_after_a_scope", 1),
        ("root_in_workers", 3),
        ("no_way_out_of_jail", 1),
    ],
)
def test_a_new_user_or_root_loses_no_call(root, lapwing, program, scenario, times, launched):
    Path("run").mkdir(0o755)
    if launched:
        launch(lapwing, program, scenario)
    else:
        run_host(program, scenario, output="run")
    assert_grown(read_report(lapwing), times)
    assert list(Path("jail").iterdir()) == []


def test_no_other_user_can_reach_what_a_worker_recorded(root, program):
    Path("run").mkdir(0o755)
    run_host(program, "user_in_workers", output="run")
    stranger = ["setpriv", f"--reuid={NOBODY}", "find", "run", "-type", "f"]
    assert len(list(Path("run").rglob("*.lapwing"))) == 3
    assert subprocess.run(stranger, capture_output=True, check=False).stdout == b""


def test_a_user_who_was_given_the_folder_records_in_it(root, program):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chown(folder, NOBODY, NOBODY)
        run_host(program, "user_before_a_scope", output=folder)
        assert [path.stat().st_uid for path in Path(folder).glob("*.lapwing")] == [NOBODY]


def test_a_program_started_as_another_user_is_recorded(root, lapwing, program):
    script = 'echo "$LAPWING_SPARE_FOLDER" > spare; exec "$@"'
    as_nobody = ["setpriv", f"--reuid={NOBODY}", program, "grow"]
    assert_grown(launch(lapwing, "sh", "-c", script, "sh", *as_nobody), 1)
    assert [path.suffix for path in Path("run").iterdir()] == [".lapwing"] * 2
    assert not Path(Path("spare").read_text().strip()).parent.exists()


def test_a_privileged_program_leaves_only_its_file(program):
    run_host(program, "grow", output="run")
    assert [path.suffix for path in Path("run").iterdir()] == [".lapwing"]


def test_a_program_that_never_records_leaves_no_folder(program):
    assert subprocess.run([program], env={"LAPWING_OUTPUT": "run"}, check=False).returncode == 2
    assert not Path("run").exists()


def test_a_full_btrfs_raises_no_signal(root, require, program):
    mkfs = shutil.which("mkfs.btrfs", path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    require(mkfs, "btrfs-progs")
    with Path("image").open("wb") as image:
        image.truncate(128 << 20)
    subprocess.run([mkfs, "-q", "image"], capture_output=True, check=True)
    Path("disk").mkdir()
    mounted = [shutil.which("unshare"), "--mount", "/bin/sh", "-c"]
    mount = "mount -o loop image disk"
    require(subprocess.run([*mounted, mount], check=False).returncode == 0, "a kernel with Btrfs")
    output = run_host(*mounted, f'{mount} && exec "$0" fill_the_disk', program, output="disk/run")
    Path("image").unlink()
    report = json.loads(output)
    assert (counts(report)["A"], counts(report)["z"]) == (26 * 4, 26 * 4)
