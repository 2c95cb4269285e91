"""What `lapwing report` says about real programs, as text and as JSON."""

import fcntl
import json
import os
import pty
import re
import struct
import subprocess
import termios
import unicodedata

import jsonschema
import pytest

PROGRAM = r"""
#include <lapwing/lapwing.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int step(void *context, uint64_t iteration)
{
    LAPWING_SCOPE("step");
    LAPWING_COUNTER("loss", 1.5 + (double)iteration);
    for (int i = 0; i < 1000; i++) {
        LAPWING_SCOPE_SAMPLED("lookup", 16);
    }
    return usleep(1000);
}

static void print_in_locale(void)
{
    if (!setlocale(LC_ALL, "") || strcmp(localeconv()->decimal_point, ",") != 0)
        exit(3);
    lapwing_profile *profile;
    lapwing_profile_open("run", &profile);
    lapwing_report_options options = LAPWING_INIT(lapwing_report_options);
    lapwing_profile_print(profile, stdout, &options);
    options.format = LAPWING_FORMAT_JSON;
    lapwing_profile_print(profile, stdout, &options);
    exit(0);
}

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "locale") == 0)
        print_in_locale();
    lapwing_phase_options options = LAPWING_INIT(lapwing_phase_options);
    options.runs = 3;
    lapwing_phase_run("execute", step, NULL, &options, NULL);
    LAPWING_END();

    LAPWING_SCOPE("serve");
    for (int i = 2; i < argc; i++) {
        LAPWING_SCOPE_DYNAMIC(argv[i]);
        usleep(100);
    }
    if (strcmp(argv[1], "die") == 0) {
        LAPWING_SCOPE("wait");
        raise(SIGKILL);
    }
}
"""

AWKWARD_NAMES = [
    b'quote " and \\',
    b"\x1b[2J\r\n\x07\x7f",
    b"cut \xe2\x82 surrogate \xed\xa0\x80 \xff",
    "\x9b31m \u202eevil\u2066 \u2028".encode(),
    "日本語 🚀 e\u0301".encode(),
    b"long " * 120,
]
NULL_WHEN_NOT_APPLICABLE = {
    "candidate",
    "clock_offset_ns",
    "costliest",
    "process_tree",
    "oom_killed",
    "rank",
    "clock",
    "signal",
    "exit_status",
    "parent",
    "comparison",
}
NULL_WHEN_NOT_APPLICABLE |= {"step", "unit", "thread_id", "thread_name", "timeline", "training"}
NULL_WHEN_NOT_APPLICABLE |= {"sampling", "origin", "module", "called", "hottest"}


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PROGRAM)


@pytest.fixture
def record(lapwing, program):
    """record(mode, *names) runs the program into ./run, and returns the summary."""

    def run(*arguments, folder="run"):
        command = [lapwing, "run", "-o", folder, "--", program, *arguments]
        return subprocess.run(command, capture_output=True, check=False).stderr.decode()

    return run


@pytest.fixture
def report(lapwing):
    return lambda *options: subprocess.check_output([lapwing, "report", "run", *options]).decode()


def closed(schema):
    """The published schema allows new keys. This one refuses any that it does not describe."""
    for part in schema["$defs"].values():
        if "$ref" in part:
            base = schema["$defs"][part.pop("$ref").split("/")[-1]]
            part["properties"] |= base["properties"]
            part["required"] += base["required"]
    for part in (schema, *schema["$defs"].values()):
        part.setdefault("additionalProperties", False)
    return schema


def explain_nulls(members):
    members = dict(members)
    nulls = {key for key, value in members.items() if value is None}
    assert nulls - NULL_WHEN_NOT_APPLICABLE <= set(members.get("unknown", {})) <= nulls
    return members


@pytest.fixture
def checked_json(report, source_dir):
    def load():
        text = report("--format", "json")
        parsed = json.loads(text, object_pairs_hook=explain_nulls, parse_constant=pytest.fail)
        schema = json.loads((source_dir / "docs" / "report.schema.json").read_text())
        jsonschema.validate(parsed, schema)
        jsonschema.validate(parsed, closed(schema))
        return parsed

    return load


def columns(line):
    drawn = [char for char in line if not unicodedata.combining(char)]
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in drawn)


def assert_harmless(text):
    categories = {unicodedata.category(char) for char in text.replace("\n", "")}
    assert not categories & {"Cc", "Cf", "Zl", "Zp"}


def report_on_terminal(lapwing, width, **settings):
    reader, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
    output = b""
    with subprocess.Popen([lapwing, "report", "run"], stdout=terminal, env=settings):
        os.close(terminal)
        try:
            while chunk := os.read(reader, 4096):
                output += chunk
        except OSError:  # How Linux says that the other side has closed.
            pass
    os.close(reader)
    return output.decode().replace("\r\n", "\n")


def test_json_of_a_finished_run(record, checked_json):
    record("finish")
    parsed = checked_json()
    scopes = {tuple(scope["path"]): scope for scope in parsed["scopes"]}
    lookup = scopes["execute", "step", "lookup"]
    assert (lookup["count"], lookup["estimated"]) == (3000, True)
    assert parsed["scopes"][lookup["parent"]]["name"] == "step"
    (phase,) = parsed["phases"]
    assert phase["p50_ns"] == sorted(phase["run_ns"])[1] >= 1_000_000
    (counter,) = parsed["counters"]
    assert (counter["min"], counter["mean"], counter["last"]) == (1.5, 2.5, 3.5)
    assert [warning["code"] for warning in parsed["warnings"]] == ["stray_end"]
    assert [(each["state"], each["exit_status"]) for each in parsed["processes"]] == [("exited", 0)]


def test_a_killed_run_says_where_it_was(record, report, checked_json):
    record("die", "done")
    assert report().startswith("The process was killed by SIGKILL in serve › wait.\n")
    parsed = checked_json()
    assert [stack["path"] for stack in parsed["open_stacks"]] == [["serve", "wait"]]
    assert parsed["processes"][0]["signal"] == 9


def test_json_without_a_launcher_explains_what_is_unknown(program, checked_json):
    subprocess.run([program, "die"], env={"LAPWING_OUTPUT": "run"}, check=False)
    parsed = checked_json()
    assert parsed["processes"][0]["state"] == "vanished"
    assert "exit_status" in parsed["processes"][0]["unknown"]
    assert "cpu_cores" in parsed["usage"]["unknown"]


def test_a_program_without_scopes_gets_usage_and_a_hint(lapwing, report, checked_json):
    subprocess.run([lapwing, "run", "-o", "run", "--", "true"], capture_output=True, check=True)
    assert report().startswith("Ran for ")
    assert "LAPWING_SCOPE" in report()
    assert checked_json()["scopes"] == []


def test_any_name_survives_json(record, report, checked_json):
    record("finish", *AWKWARD_NAMES)
    names = [scope["name"] for scope in checked_json()["scopes"] if scope["path"][0] == "serve"]
    expected = [name.decode(errors="surrogateescape") for name in AWKWARD_NAMES]
    invalid_bytes = dict.fromkeys(range(0xDC80, 0xDD00), "\ufffd")
    assert names[1:] == [name.translate(invalid_bytes) for name in expected]
    assert_harmless(report("--format", "json"))


@pytest.mark.parametrize("width", [40, 60, 80, 160])
def test_text_fits_the_terminal_and_lines_up(lapwing, record, width):
    record("finish", *AWKWARD_NAMES)
    text = report_on_terminal(lapwing, width, NO_COLOR="1")
    assert_harmless(text)
    assert width - 10 < max(map(columns, text.splitlines())) <= width
    tree = text[text.index("Call tree") :].split("\n\n")[0]
    rows = [line for line in tree.splitlines() if line.startswith(("├", "└"))]
    assert len(rows) > len(AWKWARD_NAMES)
    first_units = [re.search(r"\d [nµm]?s\b", row).start() for row in rows]
    assert len({columns(row[:end]) for row, end in zip(rows, first_units, strict=True)}) == 1


def test_colour_is_for_terminals_only(lapwing, record, report):
    record("finish")
    assert "\x1b[" in report_on_terminal(lapwing, 80, TERM="xterm")
    assert "\x1b" not in report()


def test_a_decimal_comma_changes_nothing(record, report, program, comma_locale):
    record("finish")
    printed = subprocess.check_output([program, "locale"], env=comma_locale).decode()
    assert printed == report() + report("--format", "json")


@pytest.mark.parametrize("folder", ["run", "two words", "it's $HOME", "a\\b\x1b\n", "-dash"])
def test_the_summary_ends_with_a_command_that_repeats_it(lapwing, record, folder):
    summary = record("finish", folder=folder)
    assert_harmless(summary)
    shown, command = summary.lstrip("\n").split("\nTo see this again: ")
    settings = {"PATH": f"{lapwing.parent}:{os.defpath}"}
    assert subprocess.check_output(["bash", "-c", command], env=settings).decode() == shown
