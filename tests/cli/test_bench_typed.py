"""`lapwing bench`: sweeps, shells and commands as people type them, and where its hints lead."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def shell(lapwing):
    """shell(line) runs a line as a user would, where `bench` makes one run and prints JSON."""

    def run(line, status=0):
        prelude = 'bench() { lapwing bench --runs 1 --warmup 0 --format json "$@"; }; '
        result = subprocess.run(
            ["sh", "-c", prelude + line],
            env={**os.environ, "PATH": f"{lapwing.parent}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture
def names(shell):
    def run(arguments):
        (benchmark,) = json.loads(shell(f"bench {arguments}").stdout)["benchmarks"]
        assert benchmark["kind"] == "commands"
        return [candidate["name"] for candidate in benchmark["candidates"]]

    return run


@pytest.fixture(autouse=True)
def scripts(isolated):
    for name, mode in (("count-words", 0o755), ("my tool", 0o755), ("not-executable", 0o644)):
        Path(name).write_text('#!/bin/sh\necho "$#" >> counts\n')
        Path(name).chmod(mode)


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("1..4", "1 2 3 4"),
        ("3..1", "3 2 1"),
        ("-1..1", "-1 0 1"),
        ("2..2", "2"),
        ("0..10..4", "0 4 8"),
        ("08..10", "08 09 10"),
        ("-0.1..0.3..0.1", "-0.1 0.0 0.1 0.2 0.3"),
        ("1..2, 8,16", "1 2 8 16"),
        ("main..HEAD,../a,1.5,1..,1...3", "main..HEAD ../a 1.5 1.. 1...3"),
    ],
)
def test_a_sweep_takes_ranges(names, typed, values):
    assert names(f"--sweep 'n={typed}' -c 'true -{{n}}'") == [f"true -{v}" for v in values.split()]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("1..999999999999", "from 1 to 256 candidates"),
        ("1..99999999999999999999", "up to 18 digits"),
        ("1..8..0", "needs a step above 0"),
        ("0.1..0.5", "needs a step above 0"),
    ],
)
def test_a_bad_range_is_explained(shell, typed, message):
    assert message in shell(f"bench --sweep n={typed} -c 'true {{n}}'", 2).stderr


@pytest.mark.parametrize("flag", ["", "--shell"])
@pytest.mark.parametrize(
    ("command", "name", "count"),
    [
        ("./count-words {f}", "./count-words -O2 -g", 2),
        ('./count-words "{f}"', './count-words "-O2 -g"', 1),
        ("./count-words CFLAGS={f}", "./count-words CFLAGS='-O2 -g'", 1),
    ],
)
def test_a_value_that_stands_alone_is_several_words(names, flag, command, name, count):
    assert names(f"{flag} --sweep 'f=-O2 -g' -c '{command}'") == [name]
    assert Path("counts").read_text() == f"{count}\n"


@pytest.mark.parametrize("flag", ["", "--shell"])
def test_a_value_may_hold_the_program(names, flag):
    found = names(f"{flag} --sweep 'c=./count-words a,./count-words a b' -c '{{c}} z'")
    assert found == ["./count-words a z", "./count-words a b z"]
    assert sorted(Path("counts").read_text().split()) == ["2", "3"]


def test_the_file_of_a_redirection_stays_one_word(names):
    assert names("--shell --sweep 'f=a b' -c 'echo > {f}'") == ["echo > 'a b'"]
    assert Path("a b").exists()


@pytest.mark.parametrize(
    "flags",
    [
        "--shell=bash -c",
        "--shell bash -c",
        "--shell bash",
        "--shell='bash --norc' -c",
        "--shell 'bash --norc'",
        "--shell='bash -c' -c",
        "--shell='./a shell' -c",
    ],
)
def test_a_shell_is_named_in_any_of_the_usual_ways(names, flags):
    Path("a shell").symlink_to(shutil.which("bash"))
    command = "echo ${BASH_VERSION:+bash} > ran"
    assert names(f"{flags} '{command}'") == [command]
    assert Path("ran").read_text() == "bash\n"


def test_a_shell_gets_its_options(shell):
    shell("bench --shell=bash -c 'false | true'")
    assert "status 1" in shell("bench --shell='bash -o pipefail' -c 'false | true'", 2).stderr


@pytest.mark.parametrize("flag", ["--shell=none", "--shell none"])
def test_the_shell_none_is_no_shell(shell, names, flag):
    assert names(f"{flag} -c true") == ["true"]
    assert "only a shell understands" in shell(f"bench {flag} -c 'true; true'", 2).stderr


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("'sleep 0.01'", ["sleep 0.01"]),
        ("true './my tool'", ["true", "'./my tool'"]),
        ("true 'echo model.onnx' ./count-words", ["true", "echo model.onnx", "./count-words"]),
        ("--shell 'true | true' 'exit 0'", ["true | true", "exit 0"]),
        ("--shell 'sh count-words'", ["sh count-words"]),
        ("--sweep c=true,echo '{c}'", ["true", "echo"]),
        ("-- './my tool' -n '$a b' ''", ["'./my tool' -n '$a b' ''"]),
        ("-- true 'echo a'", ["true 'echo a'"]),
        ("-- 'echo a' true", ["echo a", "true"]),
    ],
)
def test_a_command_needs_no_flag(names, words, expected):
    assert names(words) == expected


@pytest.mark.parametrize("word", ["absent.onnx", "'my model.onnx'", "absent", "true"])
def test_anything_else_is_still_a_model(shell, word):
    Path("true").write_bytes(b"\x08\x07 not a program")
    Path("true").chmod(0o755)
    assert "is for commands, not models" in shell(f"bench --timeout 1s {word}", 2).stderr


@pytest.mark.parametrize(
    ("typed", "hint", "followed"),
    [
        ("-c 'true | true'", r"add (--\S+),", "bench {} -c 'true | true'"),
        ("-c 'cat <(true)'", r"add (--\S+),", "bench {} -c 'cat <(true)'"),
        ("--shell -c 'cat <(true)'", r"use (--\S+)", "bench {} -c 'cat <(true)'"),
        ("-c 'cd .'", r"add (--\S+)", "bench {} -c 'cd .'"),
        ("-c 'source /dev/null'", r"add (--\S+)", "bench {} -c 'source /dev/null'"),
        ("-c 'N=1 true'", r"put '(\w+)' before", "bench -c '{} N=1 true'"),
        ("-c 'N=1 true'", r"add (--\S+)", "bench {} -c 'N=1 true'"),
        ("-c false", r"add (--\S+)", "bench {} -c false"),
        ("count-words", r"write (\S+)", "bench {}"),
        ("-c not-executable", r"run (.*) on it", "{} not-executable; bench ./not-executable"),
        ("sleep 0.001", r"run: lapwing bench (.*)", "bench {}"),
        ("echo 'a b.onnx' \"it's\"", r"run: lapwing bench (.*)", "bench {}"),
        ("-c ls .", r"as in (--.*')\.", "bench {}"),
        ("--shell= -c true", r"as in (--\S+)", "bench {} -c true"),
        ("--sweep n=0.1..1 -c 'true {n}'", r"as in (--.*)", "bench {} -c 'true {{n}}'"),
        ("--sweep n -c true", r" or (\S+),", "bench --sweep {} -c 'true {{threads}}'"),
        ("--sweep n=1 -c true", r"put (\S+) in", "bench --sweep n=1 -c 'true {}'"),
        ("--append -c true", r"with (-o)", "bench --append {} out -c true"),
        (
            "--format chrome -c true",
            r"with (lapwing run .*) COMMAND",
            "{} true && grep -q traceEvents trace.json",
        ),
    ],
)
def test_a_hint_leads_to_a_command_that_works(shell, typed, hint, followed):
    message = shell(f"bench {typed}", 2).stderr
    found = re.search(hint, message)
    assert found, message
    shell(followed.format(*found.groups()))


@pytest.mark.parametrize(
    "typed",
    [
        "-c absent-program",
        "--shell -c absent-program",
        "--shell -c ./not-executable",
        "--shell=absent-shell -c true",
        "--shell='sh | cat' -c true",
    ],
)
def test_no_flag_is_offered_where_none_would_help(shell, typed):
    assert "add --" not in shell(f"bench {typed}", 2).stderr


def test_the_report_has_the_command_line_in_the_order_that_was_typed(shell):
    (process,) = json.loads(shell("bench --shell sh -c true").stdout)["processes"]
    assert process["command"].endswith(" --shell sh -c true")
