"""A file's name picks its format, and a tilde is the home folder."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ONCE = ["--runs", "2", "--warmup", "0", "-c", "true"]
SCOPED = '#include <lapwing/lapwing.h>\nint main(void) { LAPWING_SCOPE("work"); return 0; }\n'


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(SCOPED)


@pytest.fixture
def call(lapwing):
    def run(*words, status=0):
        result = subprocess.run(
            [lapwing, *words], stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture
def recording(call, program):
    call("run", "-o", "run", "--timeline", "--", program)
    return "run"


def only_run():
    (folder,) = Path("lapwing-runs").iterdir()
    return folder


def test_report_takes_the_format_from_the_files_name(call, recording):
    names = {
        "html": ["page.html", "PAGE.HTM"],
        "json": ["data.json", "backtrace.json"],
        "markdown": ["a.md", "a.markdown"],
        "csv": ["a.csv"],
        "folded": ["a.folded", "a.collapsed"],
        "pprof": ["a.pprof", "cpu.pb.gz"],
        "prometheus": ["a.prom"],
        "perfetto": ["t.pftrace", "t.perfetto-trace"],
        "chrome": ["trace.json", "a.trace.json"],
        "text": ["a.txt", "json", "v1.2", ".html"],
    }
    for kind, files in names.items():
        expected = call("report", recording, "--format", kind).stdout
        for file in files:
            call("report", recording, "-o", file)
            assert Path(file).read_bytes() == expected, file


def test_format_prevails_over_the_name_and_takes_any_spelling(call, recording):
    for typed, kind in [("JSON", "json"), ("md", "markdown"), (".Csv", "csv"), ("txt", "text")]:
        call("report", recording, "--format", typed, "-o", "a.pdf")
        assert Path("a.pdf").read_bytes() == call("report", recording, "--format", kind).stdout


def test_json_with_a_window_is_a_trace(call, recording):
    call("report", recording, "--to", "1m30s", "-o", "part.json")
    assert "traceEvents" in json.loads(Path("part.json").read_text())


def test_compare_takes_the_format_from_the_files_name(call, recording, yajl):
    for file, kind in [("d.html", "html"), ("d.md", "MD"), ("d.json", "json"), ("d", "text")]:
        call("compare", recording, recording, "-o", file)
        expected = call("compare", recording, recording, "--format", kind).stdout
        assert Path(file).read_bytes() == expected
    assert b"not csv" in call("compare", recording, recording, "-o", "d.csv", status=2).stderr


def test_a_kind_of_file_that_cannot_be_written_is_refused(call, recording):
    for words in (["report", recording], ["bench", *ONCE]):
        assert b"cannot write a .pdf" in call(*words, "-o", "a.pdf", status=2).stderr
    assert os.listdir() == [recording]


@pytest.mark.parametrize(
    ("words", "kind"),
    [
        (["-o", "out.json"], "json"),
        (["-o", "out.html"], "html"),
        (["-o", "out.json", "--format", "gbench"], "gbench"),
    ],
)
def test_bench_saves_a_report_and_records_in_the_usual_place(call, words, kind):
    shown = call("bench", *ONCE, *words).stdout
    assert shown == call("report", only_run()).stdout
    assert Path(words[1]).read_bytes() == call("report", only_run(), "--format", kind).stdout


def test_run_saves_a_report_and_keeps_its_commands_status(call):
    result = call("run", "-o", "out.json", "--", "sh", "-c", "echo mine; exit 3", status=3)
    assert result.stdout == b"mine\n"
    assert result.stderr.endswith(b"Saved as out.json\n")
    assert Path("out.json").read_bytes() == call("report", only_run(), "--format", "json").stdout


def test_run_keeps_a_timeline_for_a_trace(call, program):
    call("run", "-o", "trace.json", "--", program)
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    assert "work" in [event.get("name") for event in events]


def test_a_report_that_cannot_be_saved_is_an_error(call):
    result = call("run", "-o", "absent/out.json", "--", "touch", "ran", status=2)
    assert b"cannot write absent/out.json" in result.stderr
    assert b"--append" in call("run", "-o", "out.json", "--append", "true", status=2).stderr
    assert os.listdir() == []
    os.mkdir("brief")
    call("run", "-o", "brief/out.json", "--", "rmdir", "brief", status=2)


def test_a_folder_may_still_have_such_a_name(call):
    call("run", "-o", "out.json/", "--", "true")
    call("run", "-o", "out.json", "--append", "--", "true")
    assert os.listdir() == ["out.json"]
    assert len(os.listdir("out.json")) == 2


def test_a_tilde_is_the_home_folder(call, program, yajl, monkeypatch, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    call("run", "--output=~/run", "--", program)
    call("bench", *ONCE, "--output=~/bench")
    call("report", "~/run", "--output=~/a.json")
    call("compare", "~/a.json", "~/run", "--output=~/d.md")
    call("top", "--once", "~/run")
    subprocess.run([program], env=os.environ | {"LAPWING_OUTPUT": "~/own"}, check=True)
    assert b"work" in call("report", home / "own").stdout
    assert os.listdir() == ["home"]
    assert sorted(os.listdir(home)) == ["a.json", "bench", "d.md", "own", "run"]


def test_a_tilde_without_a_home_makes_no_folder(program):
    subprocess.run([program], env={"LAPWING_OUTPUT": "~/own"}, check=True)
    assert os.listdir() == []
