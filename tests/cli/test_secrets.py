"""No credential is in a report, nor in a new recording. Every secret here is made up."""

import json
import subprocess
from pathlib import Path

import pytest

FORMATS = ["text", "markdown", "html", "json", "csv", "prometheus", "gbench", "folded"]
FORMATS += ["chrome", "perfetto", "pprof"]
KEPT = ["--max-tokens", "128", "--tokenizer=gpt2", "--key=2"]

# Names are stored as they are, so these reach the reader as an old recording's text does.
NAMED = """
#include <lapwing/lapwing.h>
#include <pthread.h>
int main(void)
{
    pthread_setname_np(pthread_self(), "token=MADEUP");
    const char *names[] = {"GET /a?token=MADEUP1", "GET /a?token=MADEUP2", "GET /a?token=MADEUP1"};
    for (int i = 0; i < 3; i++) {
        LAPWING_SCOPE_DYNAMIC(names[i]);
        LAPWING_COUNTER("rows of db://me:MADEUP@db.invalid", i);
    }
    lapwing_profile *profile;
    lapwing_scope_figures figures = LAPWING_INIT(lapwing_scope_figures);
    return lapwing_profile_capture(&profile) || lapwing_profile_flat(profile, *names, &figures) ||
           figures.count != 2;
}
"""


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(NAMED)


@pytest.fixture
def call(lapwing):
    """Gives standard output. Neither stream may hold a secret."""

    def run(*words, status=0):
        result = subprocess.run(
            [lapwing, *words], stdin=subprocess.DEVNULL, capture_output=True, check=False
        )
        assert result.returncode == status, result.stderr
        assert b"MADEUP" not in result.stdout + result.stderr, words
        return result.stdout if status == 0 else result.stderr

    return run


def report(call, recording):
    """Its JSON report, once every other has been searched."""
    for kind in FORMATS:
        call("report", recording, "--format", kind)
    call("report", recording, "--view", "processes")
    call("top", "--once", recording)
    return json.loads(call("report", recording, "--format", "json"))


def stored(recording):
    return b"".join(file.read_bytes() for file in Path(recording).glob("*.lapwing"))


def make_old(recording, marks):
    """Puts secrets where a writer that did not hide them would have left them."""
    for file in Path(recording).glob("*.lapwing"):
        data = file.read_bytes()
        for mark, secret in marks.items():
            data = data.replace(mark.encode(), secret.encode())
        file.write_bytes(data)
    assert b"MADEUP" in stored(recording)


def candidates(result):
    return [each["name"] for each in result["benchmarks"][0]["candidates"]]


def test_a_command_line_is_stored_and_shown_without_its_secrets(call, compile_c):
    plain = compile_c('#include <lapwing/scope.h>\nint main(void) { LAPWING_SCOPE("a"); }\n')
    words = ["--token=MADEUP", "--password", "two MADEUP", "db://me:MADEUP@db.invalid", *KEPT]
    call("run", "-o", "a", "--timeline", "--", "sh", "-c", '"$@"; sleep 0.1', "sh", plain, *words)
    assert b"MADEUP" not in stored("a")
    commands = [each["command"].replace("'", "") for each in report(call, "a")["processes"]]
    shown = " ".join(["--token=*** --password *** db://me:***@db.invalid", *KEPT])
    assert [each.endswith(shown) for each in commands] == [True, True]


def test_names_are_hidden_and_stay_apart(call, program):
    call("run", "-o", "a", "--timeline", "--", program)
    counts = {each["name"]: each["count"] for each in report(call, "a")["scopes"]}
    assert counts == {"GET /a?token=***": 2, "GET /a?token=*** #2": 1}


@pytest.mark.parametrize(
    ("words", "names"),
    [
        (["-c", "true --token=MADEUP1", "-c", "true --token=MADEUP2"], "true --token=***"),
        (["--sweep", "t=MADEUP1,MADEUP2", "-c", "true --token {t}"], "true --token ***"),
        (["--sweep", "t=MADEUP1,MADEUP2", "--name", "x", "-c", "true --token={t}"], "x t=***"),
        (
            ["--sweep", "t=MADEUP1,MADEUP2", "--setup", "env API_KEY={t} true", "-c", "true"],
            "true t=***",
        ),
        (["--sweep", "t=MADEUP1,MADEUP2", "--name", "x-{t}", "-c", "true --token={t}"], "x-***"),
        (["--sweep", "t=MADEUP1,MADEUP2", "--setup", "true --token {t}", "true {t}"], "true ***"),
        (["--sweep", "api_key=MADEUP1,MADEUP2", "-c", "true -k {api_key}"], "true -k ***"),
    ],
)
def test_candidates_that_differ_only_in_a_secret_stay_two(call, words, names):
    call("bench", "-o", "a", "--runs", "3", "--warmup", "0", *words)
    assert b"MADEUP" not in stored("a")
    assert candidates(report(call, "a")) == [names, f"{names} #2"]


def test_a_sweep_of_plain_numbers_is_shown_where_a_secret_is_only_possible(call):
    call("bench", "-o", "a", "--runs", "1", "--sweep", "n=1,2", "-c", "true --pass={n} -j{n}")
    assert candidates(report(call, "a")) == ["true --pass=1 -j1", "true --pass=2 -j2"]


def test_an_old_recording_and_its_saved_report_are_hidden_too(call, yajl):
    words = ["--sweep", "t=AAAAAA1,AAAAAA2", "--name", "x", "-c", "true --plain={t}"]
    call("bench", "-o", "old", "--runs", "3", "--warmup", "0", *words)
    saved = json.loads(call("report", "old", "--format", "json"))
    saved["facts"].append({"key": "provider api_key", "value": "MADEUP"})
    saved["warnings"].append({"code": "x", "message": "No reply from db://me:MADEUP@db.invalid."})
    marks = {"AAAAAA": "MADEUP", "--plain": "--token"}
    text = json.dumps(saved)
    for mark, secret in marks.items():
        text = text.replace(mark, secret)
    Path("old.json").write_text(text)
    make_old("old", marks)

    assert candidates(report(call, "old")) == ["x t=***", "x t=*** #2"]
    for kind in ("text", "markdown", "html", "json"):
        assert b"x t=*** #2" in call("compare", "old.json", "old", "--format", kind)


def test_a_rotated_secret_is_no_difference(call, yajl):
    for side in "ab":
        call("run", "-o", side, "--", "true", f"--token=MADEUP{side}")
    assert b"command was" not in call("compare", "a", "b")


def test_failures_and_labels_are_hidden(call):
    script = "sh -c 'echo refused: API_KEY=MADEUP >&2; exit 1'"
    assert b"refused: API_KEY=***" in call("bench", "-c", script, status=2)
    assert b"env API_KEY=*** true" in call("run", "--", "API_KEY=MADEUP", "true", status=127)
    call("run", "-o", "a", "--", "true")
    label = "db=db://me:MADEUP@db.invalid"
    assert b"db://me:***@" in call("report", "a", "--format", "prometheus", "--label", label)
