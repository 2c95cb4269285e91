"""Reports as people save them, and files that are no reports."""

import copy
import json
import os
import random
import subprocess
from pathlib import Path

import pytest
from made_up_reports import repeat, report, run_compare

pytestmark = pytest.mark.usefixtures("yajl")

SOUND = report([repeat(i, [1e6 + i] * 5, {"é": (9, 1e6), "é/🐦": (9, 2e6)}) for i in range(5)])
TEXT = json.dumps(SOUND, indent=1, ensure_ascii=False)
WINDOWS = "\ufeff" + TEXT.replace("\n", "\r\n") + "\r\n"


def compare_with(lapwing, content):
    Path("base.json").write_text(TEXT, encoding="utf-8")
    Path("new.json").write_bytes(content)
    return run_compare(lapwing, "base.json", "new.json", "--format", "json")


def assert_refused(result, *words):
    assert (result.returncode, result.stdout) == (2, "")
    assert [word for word in words if word not in result.stderr] == [], result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_bom_and_crlf_read_the_same(lapwing, encoding):
    clean = compare_with(lapwing, TEXT.encode())
    assert json.loads(clean.stdout)["scopes"][1]["path"] == ["é", "🐦"]
    assert compare_with(lapwing, WINDOWS.encode(encoding)).stdout == clean.stdout


def test_a_pipe_is_read(lapwing):
    Path("a.json").write_text(TEXT, encoding="utf-8")
    command = ["bash", "-c", '"$0" compare <(cat a.json) a.json', lapwing]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.startswith("execute is the same")


def test_a_file_cut_anywhere_is_named(lapwing):
    whole = TEXT.encode()
    inside_a_character = whole.index("🐦".encode()) + 2
    for size in [inside_a_character, *range(1, len(whole), 41)]:
        assert_refused(compare_with(lapwing, whole[:size]), "new.json is cut short")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("name,count\nmlp,3\n", "not a recording, a trace or a JSON report"),
        ('{"context": {}, "benchmarks": []}', 'not a Lapwing report, as it has no "schema"'),
        (TEXT + TEXT, "is not valid JSON: line"),
        (TEXT.replace('"schema": 1', '"schema": 2'), "has schema 2, and this lapwing reads"),
        (
            TEXT.replace('"count": 45', '"count": "45"').replace('"count": 9', '"count": "9"'),
            '"count" should be a number',
        ),
        (TEXT.replace('"parent": 0', '"parent": 1'), '"parent" should be the index of an earlier'),
        ('{"usage":' * 100_000, "is not valid JSON"),
    ],
    ids=["empty", "csv", "gbench", "twice", "newer", "quoted", "loop", "deep"],
)
def test_a_foreign_file_is_named_with_the_cause(lapwing, content, cause):
    assert_refused(compare_with(lapwing, content.encode()), "new.json", cause)


def test_a_file_past_the_limit_is_refused(lapwing):
    Path("huge.json").write_text("{")
    os.truncate("huge.json", 1 << 32)
    assert_refused(run_compare(lapwing, "huge.json", "huge.json"), "huge.json", "limit is 2 GiB")


def test_a_cut_recording_is_refused(lapwing, build_dir):
    command = [lapwing, "run", "-o", "cut", "--", build_dir / "examples" / "quickstart"]
    subprocess.run(command, capture_output=True, check=True)
    files = list(Path("cut").iterdir())
    assert run_compare(lapwing, "cut", "cut").returncode == 0
    for file in files:
        os.truncate(file, 4096)
    assert_refused(run_compare(lapwing, "cut", "cut"), "cut/", "cut short")


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_no_wrong_member_crashes_it(lapwing):
    chance = random.Random(5)
    for trial in range(300):
        damaged = copy.deepcopy(SOUND)
        for holder, key in chance.sample(list(places(damaged)), 2):
            holder[key] = chance.choice([None, 0, -1, 0.5, 1e30, 1e300, "", [], {}, [[]], True])
        Path("a.json").write_text(json.dumps(damaged))
        Path("b.json").write_text(TEXT, encoding="utf-8")
        files = chance.sample(["a.json", "b.json"], 2)
        result = run_compare(lapwing, *files, "--format", ["json", "text", "markdown"][trial % 3])
        if result.returncode != 0:
            assert_refused(result, "a.json")
        elif trial % 3 == 0:
            json.loads(result.stdout)
