"""A cut, damaged or newer file gives what can be recovered or a clear error, in little memory.

The offsets are those of src/format/, which version 1 has fixed.
"""

import json
import os
import resource
import struct
import subprocess
from pathlib import Path

import pytest

MEMORY_CAP = 64 << 20
CPU_SECONDS = 10
FORMATS = ["text", "json", "markdown", "csv", "folded", "gbench", "prometheus", "html", "chrome"]
TERABYTE = 1 << 40

VERSION, REQUIRED, OPTIONAL, RANK, THREADS, RECORDS, CHUNKS = 8, 16, 24, 72, 264, 268, 632
JOB_SIZE, JOB_LAUNCHER = 672, 676
THREAD_STATE, THREAD_ROOT, NODE_NEXT = 4, 56, 168
PHASE, TRIAL, COLLECTION, COLLECTED_ROW, COLLECTED_RUN = 3, 9, 19, 20, 21
PHASE_RUNS, PHASE_FIRST_BLOCK, TRIAL_FIRST_PAGE = (16 + 8, 16 + 264), 16 + 528, 16 + 104


class File:
    """A recording's file, changed in place."""

    def __init__(self, path):
        self.path = path

    def get(self, offset, form="<I"):
        with self.path.open("rb") as stream:
            stream.seek(offset)
            return struct.unpack(form, stream.read(struct.calcsize(form)))[0]

    def put(self, offset, value, form="<I"):
        with self.path.open("r+b") as stream:
            stream.seek(offset)
            stream.write(struct.pack(form, value))

    def chain(self, link, next_at=0):
        """The offsets of a list's items, given that of the ref to its first."""
        items = []
        while offset := self.get(link) * 8:
            items.append(offset)
            link = offset + next_at
        return items

    def record(self, kind):
        return next(at for at in self.chain(RECORDS) if self.get(at + 4) == kind)

    def close_cycle(self, link, next_at=0):
        items = self.chain(link, next_at)
        self.put(items[-1] + next_at, items[len(items) // 2] // 8)


@pytest.fixture(scope="module")
def program(compile_c, source_dir):
    return compile_c((source_dir / "tests/cli/programs/every_kind.c").read_text())


@pytest.fixture
def file(program):
    settings = {"LAPWING_OUTPUT": "run", "LAPWING_TIMELINE": "64K"}
    subprocess.run([program], env=os.environ | settings, check=False)
    return File(*Path("run").glob("*.lapwing"))


@pytest.fixture
def trial(lapwing):
    command = [lapwing, "bench", "-o", "run", "--runs", "5", "-c", "true"]
    subprocess.run(command, capture_output=True, check=True)
    return File(*Path("run").glob("*.lapwing"))


@pytest.fixture
def capped(lapwing):
    """capped(*words) runs the command with little memory and CPU time. Load uses up neither."""

    def run(*words, memory=MEMORY_CAP):
        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
            resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

        command = [lapwing, *words]
        return subprocess.run(
            command, capture_output=True, text=True, check=False, preexec_fn=limit
        )

    return run


def read(capped):
    result = capped("report", "run", "--format", "json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def figures(report):
    return {key: report[key] for key in ("scopes", "phases", "stats", "barriers", "benchmarks")}


def damage(report):
    return [each["message"] for each in report["warnings"] if each["code"] == "damaged_file"]


def assert_every_format_warns(capped, words):
    for option in [*[f"--format={form}" for form in FORMATS], "--set=", "--view=flat"]:
        result = capped("report", "run", option)
        said = " ".join((result.stdout + result.stderr).split())
        assert result.returncode == 0 and words in said, option


def assert_every_reader_refuses(capped, message):
    for words in (["report", "run"], ["top", "run"], ["compare", "run", "run"]):
        result = capped(*words)
        assert (result.returncode, result.stdout) == (2, ""), words
        assert result.stderr == f"lapwing: {message}\n", words


def test_a_cut_file_says_how_much_is_left_and_shows_it(file, capped, yajl):
    size, whole = file.path.stat().st_size, read(capped)
    cut = file.record(PHASE) + 740
    os.truncate(file.path, cut)
    report = read(capped)
    assert [phase["runs"] for phase in report["phases"]] == [whole["phases"][0]["runs"]]
    assert "LAPWING_MEMORY_LIMIT" not in json.dumps(report["warnings"])
    assert_every_format_warns(capped, f"is cut short, at {cut} of {size} bytes")
    assert "run is not whole, so it cannot be compared" in capped("compare", "run", "run").stderr


def test_scopes_that_were_cut_off_are_not_blamed_on_the_program(file, capped):
    os.truncate(file.path, 1024)
    text = capped("report", "run").stdout
    assert "cut short" in text and "No scopes were recorded" not in text


@pytest.mark.parametrize("size", [3, 8, 1023])
def test_a_file_cut_in_its_header_is_refused(file, capped, yajl, size):
    os.truncate(file.path, size)
    assert_every_reader_refuses(capped, f"{file.path} is cut short, inside its header")


@pytest.mark.parametrize("field", [VERSION, REQUIRED])
def test_a_newer_file_is_refused(file, capped, yajl, field):
    file.put(field, 1 << 30)
    message = f"{file.path} was made by a newer Lapwing: upgrade to read it"
    assert_every_reader_refuses(capped, message)


def test_what_a_newer_file_adds_is_passed_over(file, capped):
    whole = read(capped)
    file.put(OPTIONAL, 1)
    file.put(file.record(PHASE) + 4, 1000)
    report = read(capped)
    assert (report["scopes"], report["phases"], damage(report)) == (whole["scopes"], [], [])
    assert "Upgrade to see it" in capped("report", "run").stdout


def live_thread(file):
    return next(at for at in file.chain(THREADS) if file.get(at + THREAD_STATE) == 1)


CYCLES = {
    "threads": lambda file: file.close_cycle(THREADS),
    "records": lambda file: file.close_cycle(RECORDS),
    "nodes": lambda file: file.close_cycle(live_thread(file) + THREAD_ROOT, NODE_NEXT),
    "runs": lambda file: file.close_cycle(file.record(PHASE) + PHASE_FIRST_BLOCK),
}


def events(capped):
    return json.loads(capped("report", "run", "--format", "chrome").stdout)["traceEvents"]


@pytest.mark.parametrize("size", [None, TERABYTE])
@pytest.mark.parametrize("cycle", CYCLES)
def test_a_cycle_counts_nothing_twice(file, capped, cycle, size):
    whole, trace = read(capped), events(capped)
    CYCLES[cycle](file)
    os.truncate(file.path, size or file.path.stat().st_size)
    report = read(capped)
    assert figures(report) == figures(whole)
    assert events(capped) == trace
    assert damage(report) == [
        f"{file.path} is damaged, and only what could be reached is shown. "
        "Copy it again if you can."
    ]


def test_a_cycle_of_a_benchmarks_runs_counts_none_twice(trial, capped):
    whole = read(capped)
    trial.close_cycle(trial.record(TRIAL) + TRIAL_FIRST_PAGE)
    os.truncate(trial.path, TERABYTE)
    report = read(capped)
    assert figures(report) == figures(whole) and damage(report)


def all_of(file, kind):
    return [at for at in file.chain(RECORDS) if file.get(at + 4) == kind]


# The record, which of its kind, and the field's offset, value and form.
COLLECTED_FAULTS = {
    "short head": (COLLECTION, 0, 8, 8, "<Q"),
    "no trial": (TRIAL, 0, 4, 1000, "<I"),
    "short row": (COLLECTED_ROW, 0, 8, 9, "<Q"),
    "kind": (COLLECTED_ROW, 0, 16, 5, "<I"),
    "own parent": (COLLECTED_ROW, 1, 20, 1, "<I"),
    "short run": (COLLECTED_RUN, 0, 8, 8, "<Q"),
    "candidate": (COLLECTED_RUN, 0, 16, 1, "<I"),
    "round twice": (COLLECTED_RUN, 1, 20, 0, "<I"),
    "row": (COLLECTED_RUN, 0, 32, 1 << 31, "<I"),
    "count": (COLLECTED_RUN, 0, 40, float("nan"), "<d"),
}


@pytest.mark.parametrize("fault", COLLECTED_FAULTS)
def test_damage_to_what_commands_recorded_is_reported(lapwing, program, capped, fault):
    command = [lapwing, "bench", "-o", "run", "--runs", "3", "--warmup", "0"]
    subprocess.run([*command, "--", program, "exit"], capture_output=True, check=True)
    file = File(*Path("run").glob("*.lapwing"))
    assert not damage(read(capped))
    kind, which, offset, value, form = COLLECTED_FAULTS[fault]
    file.put(all_of(file, kind)[which] + offset, value, form)
    assert_every_format_warns(capped, "is damaged")


def test_overlapping_chunks_repeat_no_event(file, capped):
    trace = events(capped)
    newest, older = file.chain(CHUNKS)[:2]
    file.put(older + 4, newest - older + 8)
    result = capped("report", "run", "--format", "chrome")
    assert "Part of the timeline is cut short or damaged" in result.stderr
    assert 0 < len(json.loads(result.stdout)["traceEvents"]) < len(trace)


@pytest.mark.parametrize("size", [None, TERABYTE])
def test_a_huge_count_of_runs_costs_only_those_runs(file, capped, size):
    whole, phase = read(capped), file.record(PHASE)
    block = file.get(phase + PHASE_FIRST_BLOCK) * 8
    for field in (block + 4, block + 8, *[phase + runs for runs in PHASE_RUNS]):
        file.put(field, 0xFFFFFFFF)
    os.truncate(file.path, size or file.path.stat().st_size)
    report = read(capped)
    assert report["scopes"] == whole["scopes"] and report["phases"][0]["p50_ns"] is None
    assert_every_format_warns(capped, "is damaged")


def test_phases_that_share_one_long_list_of_runs_are_read_quickly(file, capped):
    phases, blocks, end = 20_000, 500_000, file.path.stat().st_size
    phase = bytearray(file.path.read_bytes()[file.record(PHASE) :][:768])
    struct.pack_into("<I", phase, PHASE_FIRST_BLOCK, (end + phases * len(phase)) // 8)
    file.put(file.chain(RECORDS)[-1], end // 8)
    with file.path.open("ab") as stream:
        for left in reversed(range(phases)):
            stream.write(struct.pack("<I", left and (stream.tell() + len(phase)) // 8) + phase[4:])
        for left in reversed(range(blocks)):
            stream.write(struct.pack("<I12x", left and stream.tell() // 8 + 2))
    assert damage(read(capped))


def test_a_record_of_a_huge_size_costs_only_itself(file, capped):
    whole = read(capped)
    file.put(file.record(PHASE) + 8, TERABYTE // 2, "<Q")
    os.truncate(file.path, TERABYTE)
    report = read(capped)
    assert figures(report) == figures(whole) | {"phases": []} and damage(report)


def test_a_huge_job_takes_no_room_for_its_absent_ranks(file, capped):
    file.put(RANK, 2**31 - 2, "<q")
    file.put(JOB_SIZE, 2**31 - 1)
    file.put(JOB_LAUNCHER, 1)
    results = [capped("report", "run", "--format", form) for form in FORMATS]
    assert {result.returncode for result in results} == {0}
    assert read(capped)["processes"][0]["rank"] == 2**31 - 2


def test_holes_do_not_harm_a_sound_file(file, capped, yajl):
    whole = read(capped)
    subprocess.run(["fallocate", "--dig-holes", file.path], check=False)
    os.truncate(file.path, TERABYTE)
    assert read(capped) == whole
    assert capped("compare", "run", "run").returncode == 0


def test_a_huge_file_of_nothing_is_refused(capped, yajl):
    Path("run").mkdir()
    Path("run/1.lapwing").write_text("something else")
    os.truncate("run/1.lapwing", TERABYTE)
    assert_every_reader_refuses(capped, "run/1.lapwing is not a Lapwing recording")


def test_a_sound_file_past_the_cap_is_an_error_and_no_crash(compile_c, capped):
    source = r"""
    #include <lapwing/lapwing.h>
    int main(void)
    {
        char name[16];
        for (int i = 0; i < 50000; i++) {
            snprintf(name, sizeof name, "%d", i);
            LAPWING_SCOPE_DYNAMIC(name);
        }
    }
    """
    settings = {"LAPWING_OUTPUT": "run", "LAPWING_MAX_NAMES": "50000"}
    subprocess.run([compile_c(source)], env=os.environ | settings, check=True)
    result = capped("report", "run", memory=4 << 20)
    assert (result.returncode, result.stderr) == (2, "lapwing: run is too large for the memory\n")
