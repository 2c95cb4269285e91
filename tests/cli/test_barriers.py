"""Barriers from a user's side: every format, the switches, and a job that hangs or is damaged."""

import csv
import io
import json
import os
import re
import struct
import subprocess
from pathlib import Path

import jsonschema
import pytest

PROGRAM = r"""
#include <lapwing/lapwing.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    (void)argv;
    lapwing_barrier *step = lapwing_barrier_get("train", "step", 8);
    lapwing_barrier *even = lapwing_barrier_get(NULL, "=even|\x1b", 7);
    lapwing_barrier_get("train", "unused", 2);
    for (int round = 0; round <= 70; round++) {
        for (int id = 0; id < 8; id++) {
            if (round < 70 || id < 6)
                lapwing_barrier_arrive_at(step, id, round, round * 1000 + (id == 5 ? 100 : 0));
            if (id < 7)
                lapwing_barrier_add_duration(even, id, round, 1000 + (round + id) % 7 * 10);
        }
    }
    if (argc > 1) {
        puts("hung");
        fflush(stdout);
        pause();
    }
    return 0;
}
"""


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PROGRAM)


@pytest.fixture
def recorded(program):
    subprocess.run([program], check=True, env={**os.environ, "LAPWING_OUTPUT": "out"})


@pytest.fixture
def report(lapwing):
    def run(*options, status=0):
        command = [lapwing, "report", "out", *options]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode == status, result.stderr
        return result.stderr if status else result.stdout

    return run


def listed(text):
    return re.findall(r"^participant (\d) ", text, re.MULTILINE)


def test_the_headline_names_the_straggler_and_only_those_ever_last_are_listed(recorded, report):
    text = report()
    assert " ".join(text.split()).startswith(
        "Participant 5 is the straggler at step in train: it was last in 69 of 69 rounds, "
        "and kept the others waiting for 10.0% of the time."
    )
    assert listed(text) == ["5"]
    assert "\nNo other participant was ever last.\n" in text
    assert "chance does not explain how late participant 5 is." in text
    assert re.search(r"^step +8 +69 +1( +100 ns){4} +id 5$", text, re.MULTILINE)
    assert re.search(r"^=even\|\\x1b +7 +70( +60 ns){3} +none$", text, re.MULTILINE)
    assert "The open round of step in train has no report from participants 6, 7." in text
    assert "No scopes" not in text


def test_switches_list_participants_regardless(recorded, report):
    assert listed(report("--stat", "=even|\x1b")) == []
    text = report("--view", "barriers", "--stat", "=even|\x1b")
    assert len(listed(text)) == 5
    assert "2 more" in text
    assert "ever last" not in text
    assert "chance can explain" in text
    assert len(listed(report("--worst", "2"))) == 4
    assert listed(report("--set", "train", "--worst", "all")) == list("50123467")
    assert "--worst needs a number" in report("--worst", "0", status=2)
    assert "shows barriers" in report("--worst", "3", "--view", "flat", status=2)


def test_json_follows_its_schema(recorded, report, source_dir):
    whole = json.loads(report("--format", "json"))
    jsonschema.validate(whole, json.loads((source_dir / "docs/report.schema.json").read_text()))
    even, step, unused = whole["barriers"]
    assert (step["name"], step["rounds"], step["straggler"]) == ("step", 69, 5)
    assert (step["gap_middle_ns"], step["open_rounds"], step["awaited"]) == (100, 1, [6, 7])
    assert step["participants"][0] == {
        "id": 5,
        "times_last": 69,
        "waiting_caused_ns": 6900,
        "share": 0.1,
    }
    assert (even["kind"], even["verdict"], even["straggler"]) == ("durations", "chance", None)
    assert [each["times_last"] for each in even["participants"]] == [10] * 7
    assert even["gap_first_ns"] is None
    assert "unknown" not in even
    assert {"straggler", "mean_spread_ns"} <= set(unused["unknown"])


def test_csv_and_markdown(recorded, report):
    rows = list(csv.DictReader(io.StringIO(report("--format", "csv", "--view", "barriers"))))
    assert [(row["name"], row["straggler"]) for row in rows] == [
        ("'=even|\\x1b", ""),
        ("step", "5"),
        ("unused", ""),
    ]
    text = report("--format", "csv", "--worst", "2", "--set", "train", "--stat", "step")
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [(row["id"], row["times_last"]) for row in rows] == [("5", "69"), ("0", "0")]
    assert re.search(r"^\| `step` \| 8 \| 69 \|", report("--format", "markdown"), re.MULTILINE)


def test_a_hung_job_shows_who_is_awaited_before_and_after_it_is_killed(program, report):
    settings = {**os.environ, "LAPWING_OUTPUT": "out"}
    with subprocess.Popen([program, "hang"], stdout=subprocess.PIPE, env=settings) as job:
        try:
            assert job.stdout.readline() == b"hung\n"
            live = report("--view", "barriers")
        finally:
            job.kill()
    assert "no report from participants 6, 7" in live
    assert report("--view", "barriers") == live


def test_a_damaged_barrier_costs_only_itself(recorded, report):
    (path,) = Path("out").iterdir()
    whole = path.read_bytes()
    head = re.search(rb"\x0d\0\0\0.{8}\x08\0{7}", whole, re.DOTALL).end() - 8
    sums = head + 2176
    second_sums = sums + 120 + 8 * 272
    for places in [head], [sums, second_sums]:
        damaged = bytearray(whole)
        for place in places:
            struct.pack_into("<Q", damaged, place, 60000)
        path.write_bytes(damaged)
        result = json.loads(report("--format", "json"))
        assert [barrier["name"] for barrier in result["barriers"]] == ["=even|\x1b", "unused"]
        assert [warning["code"] for warning in result["warnings"]] == ["damaged_file"]


def test_the_example_counts_every_round_of_its_threads(lapwing, build_dir, report):
    command = [lapwing, "run", "-o", "out", "--", build_dir / "examples" / "barriers"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert re.search(r"^gradients +4 +99 ", output, re.MULTILINE)
    result = json.loads(report("--format", "json"))
    (barrier,) = result["barriers"]
    assert result["warnings"] == []
    # A loaded machine may leave it to chance.
    assert barrier["straggler"] in (2, None)
    assert ("worker 2 needs a smaller batch" in output) == (barrier["straggler"] == 2)
