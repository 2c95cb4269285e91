"""`lapwing bench --command`: what it runs, in which order, and what it measures."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import jsonschema
import pytest

MIB = 1 << 20
ONCE = ("--runs", 1, "--warmup", 0)

LOG_ARGUMENTS = r"""
#include <stdio.h>
int main(int argc, char **argv)
{
    FILE *log = fopen("arguments", "a");
    for (int i = 1; i < argc; i++)
        fprintf(log, "%s%c", argv[i], 0);
    return fputc(1, log) == EOF;
}
"""

USE_MEMORY_AND_CPU = r"""
#include <lapwing/lapwing.h>
#include <stdlib.h>
#include <time.h>
int main(int argc, char **argv)
{
    size_t size = (size_t)atoi(argv[1]) << 20;
    volatile char *memory = malloc(size);
    for (size_t i = 0; i < size; i += 4096)
        memory[i] = 1;
    free((void *)memory);
    LAPWING_PHASE("spin");
    while (clock() < atoi(argv[2]) * (CLOCKS_PER_SEC / 1000)) {
    }
    return argc != 3;
}
"""


@pytest.fixture
def report(lapwing):
    def run(*arguments):
        words = [str(word) for word in (lapwing, "bench", "--format", "json", *arguments)]
        result = subprocess.run(words, capture_output=True, stdin=subprocess.DEVNULL, check=False)
        assert result.returncode == 0, result.stderr
        assert b"\r" not in result.stderr
        return json.loads(result.stdout)

    return run


@pytest.fixture(scope="module")
def log(compile_c):
    return compile_c(LOG_ARGUMENTS)


@pytest.fixture(scope="module")
def use(compile_c):
    return compile_c(USE_MEMORY_AND_CPU)


def logged():
    return [
        run.split("\0")[:-1] for run in Path("arguments").read_bytes().decode().split("\1")[:-1]
    ]


def candidates(report):
    return report["benchmarks"][0]["candidates"]


def names(report):
    return [candidate["name"] for candidate in candidates(report)]


@pytest.mark.alone
def test_a_slower_command_is_called_so_and_the_saved_report_is_the_same(
    report, lapwing, source_dir
):
    fresh = report("-o", "out", "--runs", 12, "--warmup", 1, "-c", "true", "-c", "sleep 0.04")
    assert fresh["comparison"]["verdict"] == "slower"
    assert [len(one["run_ns"]) for one in candidates(fresh)] == [12, 12]
    assert min(candidates(fresh)[1]["run_ns"]) >= 40e6
    assert fresh["usage"]["wall_ns"] >= 13 * 40e6
    jsonschema.validate(fresh, json.loads((source_dir / "docs/report.schema.json").read_text()))
    saved = subprocess.check_output([lapwing, "report", "out", "--format", "json"])
    assert json.loads(saved) == fresh


@pytest.mark.parametrize(
    "text",
    [
        "a  b\tc",
        """'a b' "c d" e\\ f""",
        """'' "" a''b""",
        r"""'a\b' "a\b" "\$\"\\\`" \|\* 'it'\''s'""",
        "'a|b' \"c>d\" '$HOME' a#b a~b 5$ \"$\" --x=y {} é",
        "a \\\n b 'two\nlines'\n",
    ],
)
def test_words_are_split_as_a_shell_splits_them(report, log, text):
    subprocess.run(["sh", "-c", f"{log} {text}"], check=True)
    report(*ONCE, "-c", f"{log} {text}")
    by_shell, by_lapwing = logged()
    assert by_lapwing == by_shell


def test_a_shell_serves_when_asked_for(report):
    report(*ONCE, "--shell", "--setup", "echo a > file", "-c", "cat file | tr a b >> file")
    report(*ONCE, "--shell=bash", "-c", "[[ -n $BASH_VERSION ]] && echo c >> file")
    assert Path("file").read_text() == "a\nb\nc\n"


@pytest.mark.parametrize("shell", [(), ("--shell",)])
def test_a_swept_value_is_never_syntax_and_the_name_is_what_ran(report, log, shell):
    values = ["plain", "a b", "it's", '"$HOME" `id` \\n', "; touch made", "*", "{v}", "a,b"]
    sweep = "v=" + ",".join(value.replace(",", "\\,") for value in values)
    result = report(
        *ONCE, *shell, "--sweep", sweep, "-c", f"""{log} {{v}} x={{v}} '<{{v}}' "\\{{v}}>" {{w}}"""
    )
    expected = [[*v.split(), f"x={v}", f"<{v}", f"\\{v}>", "{w}"] for v in values]
    assert sorted(logged()) == sorted(expected)
    Path("arguments").unlink()
    for name in names(result):
        subprocess.run(["sh", "-c", name], check=True)
    assert logged() == expected
    assert not Path("made").exists()


def test_a_swept_value_in_a_shells_substitutions(report, log):
    command = f"""{log} $(({{n}} * 2)) "$(printf %s "{{v}}")" "{{v}}" """
    report(*ONCE, "--shell", "--sweep", "n=21", "--sweep", "v=a; $b'", "-c", command)
    assert logged() == [["42", "a; $b'", "a; $b'"]]


@pytest.mark.parametrize("shell", [(), ("--shell",)])
def test_an_empty_value_is_a_word_only_in_quotes(report, log, shell):
    report(*ONCE, *shell, "--sweep", "v=,-x", "-c", f"{log} {{v}} '{{v}}'")
    assert sorted(logged()) == [[""], ["-x", "-x"]]


def test_sweeps_multiply_only_the_commands_that_mention_them(report):
    sweeps = ("--sweep", "a=1,2", "--sweep", "b=x,y")
    result = report(*ONCE, *sweeps, "-c", "true", "-c", "true {a} {b}", "-c", "true {b}")
    assert names(result) == [
        *("true", "true 1 x", "true 1 y", "true 2 x", "true 2 y", "true x", "true y")
    ]


def test_names_and_throughput(report):
    flags = ("--sweep", "n=10,2e3", "--items", "{n}", "--name", "size {n}", "--name", "other")
    result = report(*ONCE, *flags, "-c", "true {n}", "-c", "true x {n}")
    assert names(result) == ["size 10", "size 2e3", "other n=10", "other n=2e3"]
    for one, items in zip(candidates(result), [10, 2000, 10, 2000], strict=True):
        assert one["items_per_second"] == pytest.approx(items / one["run_ns"][0] * 1e9, rel=0.01)


def test_setup_runs_once_and_prepare_before_each_run(report, log):
    steps = ("--setup", f"{log} setup", "--prepare", f"{log} prepare {{v}}")
    report("--runs", 3, "--warmup", 2, "--sweep", "v=a,b", *steps, "-c", f"{log} run {{v}}")
    setup, *rest = logged()
    assert setup == ["setup"]
    assert [["run", value] for _, value in rest[0::2]] == rest[1::2]
    assert sorted(rest[0::2]) == [["prepare", "a"]] * 5 + [["prepare", "b"]] * 5


def test_each_command_may_have_its_own_steps_or_none(report, log):
    first = ("--setup", f"cp {log} built", "--prepare", "", "-c", "./built a")
    second = ("--setup", f"{log} setup", "--prepare", f"{log} prepare", "-c", f"{log} b")
    report(*ONCE, *first, *second)
    assert [words for words in logged() if words != ["a"]] == [["setup"], ["prepare"], ["b"]]
    assert logged().count(["a"]) == 1


def test_the_order_is_random_in_each_round_and_a_seed_repeats_it(report, log):
    def order(*seed):
        report("--runs", 40, "--warmup", 0, *seed, "-c", f"{log} a", "-c", f"{log} b")
        text = "".join(word for (word,) in logged())
        Path("arguments").unlink()
        return [text[at : at + 2] for at in range(0, len(text), 2)]

    assert set(order()) == {"ab", "ba"}
    assert order() != order()
    assert order("--seed", 0) == order("--seed", 0) != order("--seed", 1)


def test_each_run_has_its_own_cpu_time_and_peak(report, use):
    commands = ("-c", f"{use} 64 0", "-c", f"{use} 8 100", "-c", "sleep 0.05")
    steps = ("--setup", f"{use} 96 0", "--prepare", f"{use} 32 0")
    large, busy, asleep = candidates(report("--runs", 3, "--warmup", 0, *steps, *commands))
    assert all(63 * MIB < peak < 80 * MIB for peak in large["run_peak_rss_bytes"])
    assert all(7 * MIB < peak < 24 * MIB for peak in busy["run_peak_rss_bytes"])
    assert all(100e6 <= cpu < 190e6 for cpu in busy["run_cpu_ns"])
    assert all(cpu < 25e6 for cpu in asleep["run_cpu_ns"])


def test_prepare_is_not_timed(report):
    (only,) = candidates(report("--runs", 3, "--warmup", 0, "--prepare", "sleep 0.2", "-c", "true"))
    assert min(only["run_ns"]) < 0.2e9


def test_a_small_command_never_gets_the_peak_of_whatever_started_it(report):
    """Python, which starts Lapwing, has far more than this."""
    (only,) = candidates(report("--runs", 50, "--warmup", 0, "-c", "true"))
    assert all(peak is None or peak < 2 * MIB for peak in only["run_peak_rss_bytes"])


def test_the_smallest_dynamic_program_has_a_known_peak(report):
    """The fork server's size varies with where its code was loaded, so it gets several tries."""
    for _ in range(8):
        (only,) = candidates(report("--runs", 5, "--warmup", 0, "-c", "true"))
        assert only["peak_rss_bytes"] is not None


def test_a_command_that_records_leaves_no_files_and_keeps_its_peak(report, use, monkeypatch):
    monkeypatch.setenv("LAPWING_OUTPUT", "elsewhere")
    monkeypatch.setenv("LAPWING_RESET_PEAK", "1")
    (only,) = candidates(report("-o", "out", "--runs", 3, "--warmup", 0, "-c", f"{use} 32 0"))
    assert only["peak_rss_bytes"] > 31 * MIB
    assert os.listdir() == ["out"]
    assert len(os.listdir("out")) == 1


def test_a_command_has_none_of_our_descriptors_or_blocked_signals(report):
    script = "echo out; echo error >&2; cat > input; exec ls /proc/self/fd > descriptors"
    report(*ONCE, "-c", f"sh -c {shlex.quote(script)}", "-c", "cp /proc/self/status status")
    assert Path("input").read_text() == ""
    assert Path("descriptors").read_text().split() == ["0", "1", "2", "3"]
    assert "SigBlk:\t0000000000000000" in Path("status").read_text()


def test_the_counts_bound_the_budget(report):
    (few,) = candidates(report("--warmup", 0, "--max-runs", 7, "--budget", "1h", "-c", "true"))
    (many,) = candidates(report("--min-runs", 25, "--budget", "1us", "-c", "true"))
    assert (len(few["run_ns"]), len(many["run_ns"])) == (7, 25)


def test_the_tolerance_and_precision_are_recorded(report):
    flags = ("--tolerance", "5%", "--precision", "1.5%", "--max-runs", 2, "--warmup", 0)
    (trial,) = report(*flags, "-c", "true")["benchmarks"]
    assert (trial["tolerance"], trial["precision"]) == (0.05, 0.015)


def test_a_failing_status_may_be_ignored(report):
    (only,) = candidates(report(*ONCE, "--ignore-failure", "-c", "false"))
    assert len(only["run_ns"]) == 1


@pytest.mark.parametrize(
    ("steps", "ran"),
    [
        ([], "first first second second"),
        (["--prepare", "cp first/spare first/tool"], "first first first first"),
        (
            ["--prepare", "sh -c 'test ! -e ran || cp first/spare early/tool'"],
            "first early early early",
        ),
    ],
    ids=["it goes", "it comes back", "another comes before it"],
)
def test_a_program_that_moves_on_the_path_is_found_again(report, monkeypatch, steps, ran):
    folders = [Path(name).resolve() for name in ("early", "first", "second")]
    for folder in folders:
        folder.mkdir()
    script = """#!/bin/sh
basename "${0%/*}" >>ran
[ "$(wc -l <ran)" != 2 ] || rm "$0"
"""
    for name in ("first/tool", "first/spare", "second/tool"):
        Path(name).write_text(script)
        Path(name).chmod(0o755)
    monkeypatch.setenv("PATH", ":".join([*map(str, folders), os.environ["PATH"]]))
    report("--runs", 4, "--warmup", 0, *steps, "-c", "tool")
    assert Path("ran").read_text().split() == ran.split()
