"""What `lapwing compare` finds, and how it says so."""

import json
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
from made_up_reports import MIB, compare_reports, parse, repeat, report, run_compare

pytestmark = pytest.mark.usefixtures("yajl")

# Its arguments are the number of runs, the microseconds of "slow", and the MiB that it holds.
PROGRAM = r"""
#include <lapwing/lapwing.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *volatile held;

int main(int argc, char **argv)
{
    size_t bytes = (size_t)atoi(argv[argc - 1]) << 20;
    memset(held = malloc(bytes), 1, bytes);
    for (int run = 0; run < atoi(argv[1]); run++) {
        LAPWING_PHASE("execute");
        LAPWING_BEGIN("steady");
        usleep(500);
        LAPWING_NEXT("slow");
        usleep((unsigned)atoi(argv[2]));
        LAPWING_END();
    }
}
"""


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PROGRAM)


@pytest.fixture
def judge(lapwing):
    options = ("--format", "json", "--fail-above", "3%")
    return lambda base, new: parse(compare_reports(lapwing, base, new, *options))


def call(*command):
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=True
    ).stdout


def codes(found):
    return [warning["code"] for warning in found["warnings"]]


def steady(first_second, runs=(1e6,) * 10, step=2, count=6, **more):
    return [repeat(first_second + step * i, runs, **more) for i in range(count)]


def test_real_runs_in_turns_and_their_reports_give_one_result(lapwing, program, source_dir):
    for _ in range(12):
        call(lapwing, "run", "-o", "a", "--append", "--", program, 5, 500, 1)
        call(lapwing, "run", "-o", "b", "--append", "--", program, 5, 20000, 30)
    schema = json.loads((source_dir / "docs" / "report.schema.json").read_text())
    for name in "ab":
        call(lapwing, "report", name, "--format", "json", "-o", f"{name}.json")
        jsonschema.validate(json.loads(Path(f"{name}.json").read_text()), schema)
    results = [
        parse(run_compare(lapwing, base, new, "--format", "json", "--fail-above", "3%"))
        for base in ("a", "a.json")
        for new in ("b", "b.json")
    ]
    for found in results:
        del found["base"]["path"], found["new"]["path"]
        assert found == results[0]
    found = results[0]
    headline, peak = found["comparison"], found["memory"][0]
    assert (headline["name"], headline["verdict"], headline["paired"]) == (
        "execute",
        "slower",
        True,
    )
    assert len(found["phases"][0]["base"]["repeats"]) == 12
    assert found["causes"][0]["name"] == "slow"
    assert peak["fails"]
    assert peak["new"]["value"] - peak["base"]["value"] == pytest.approx(29 * MIB, abs=MIB)
    assert "drift" not in codes(found)
    assert run_compare(lapwing, "a", "b").returncode == 0


def test_repeats_add_up_and_processes_that_overlap_are_one(lapwing, program):
    script = f"{program} 2 0 1; {program} 3 200000 1 & {program} 4 200000 1; wait"
    call(lapwing, "run", "-o", "a", "--", "sh", "-c", script)
    saved = json.loads(call(lapwing, "report", "a", "--format", "json"))
    assert "repeats" not in saved["usage"]
    assert [part["runs"] for part in saved["phases"][0]["repeats"]] == [2, 7]
    for scope in saved["scopes"]:
        assert [part["count"] for part in scope["repeats"]] == [2, 7]
        total = sum(part["self_ns"] for part in scope["repeats"])
        assert total == pytest.approx(scope["self_ns"], abs=2)
        assert sum(count for _, count in scope["histogram"]) == 9
        total = sum(ns * count for ns, count in scope["histogram"])
        assert total == pytest.approx(scope["total_ns"], rel=0.03)


def test_a_single_run_is_no_evidence(judge):
    base = report([repeat(0, [1e6], {"work": (1, 1e6)})])
    found = judge(base, report([repeat(1, [9e6], {"work": (1, 9e6)}, rss=900 * MIB)]))
    assert found["comparison"]["ratio"] == 9
    assert found["comparison"]["verdict"] == "inconclusive"
    assert found["comparison"]["unknown"]["low"] == "it needs 5 measurements on each side"
    assert (found["gate"]["outcome"], found["gate"]["rows_tested"]) == ("not_judged", 0)


def test_a_million_steady_calls_in_one_process_do_not_prove_a_small_change(judge):
    base = report([repeat(0, [1e6] * 1000, {"work": (10**6, 1e9)})])
    found = judge(base, report([repeat(1, [1.1e6] * 1000, {"work": (10**6, 1.1e9)})]))
    assert found["gate"] == {
        "outcome": "none_found",
        "obstacles": [],
        "fail_above": 0.03,
        "rows_tested": 2,
        "rows_failed": 0,
        "rows_undecided": 2,
    }


@pytest.mark.parametrize(
    ("ratio", "verdict", "failed"), [(1.04, "slower", 1), (1.02, "same", 0), (0.9, "faster", 0)]
)
def test_verdicts_of_runs_in_turns(judge, ratio, verdict, failed):
    found = judge(report(steady(0)), report(steady(1, [1e6 * ratio] * 10)))
    assert found["comparison"]["ratio"] == pytest.approx(ratio)
    assert (found["comparison"]["verdict"], found["gate"]["rows_failed"]) == (verdict, failed)


def test_turns_may_swap_their_order(judge):
    base = [repeat(second, [1e6]) for second in (0, 3, 4, 7, 8)]
    new = [repeat(second, [2e6]) for second in (1, 2, 5, 6, 9)]
    assert judge(report(base), report(new))["comparison"]["paired"]


def test_other_times_and_machines_cannot_rule_out_drift(judge):
    later = judge(report(steady(0)), report(steady(100, [1.04e6] * 10)))
    assert later["gate"]["rows_failed"] == 0
    assert "different times, so they cannot rule out drift" in later["warnings"][0]["message"]
    facts = [{"key": "threads", "value": "4"}]
    elsewhere = judge(report(steady(0)), report(steady(1), host="bench2", facts=facts))
    assert not elsewhere["comparison"]["paired"]
    assert "different machines" in elsewhere["warnings"][0]["message"]
    assert elsewhere["differences"] == [
        {"key": "host", "base": "bench1", "new": "bench2"},
        {"key": "threads", "base": None, "new": "4"},
    ]


def test_more_rows_widen_each_interval(judge):
    def width(scopes):
        sides = [
            [repeat(2 * i + side, [1e6 + 1e4 * i * side], scopes) for i in range(6)]
            for side in (0, 1)
        ]
        found = judge(*map(report, sides))["comparison"]
        return found["high"] - found["low"]

    assert width({f"s{i}": (10, 1e6) for i in range(50)}) > 1.5 * width({})


def test_scopes_are_compared_per_run_where_the_runs_differ(judge):
    def side(first, runs, mlp):
        scopes = {
            "start": (1, 5e6),
            "execute": (runs, runs * 1e5),
            "execute/mlp": (runs * mlp, runs * mlp * 1e6),
            "request": (runs * 6, runs * 2e6),
        }
        return report(steady(first, [1e6 * mlp] * runs, scopes=scopes))

    found = judge(side(0, 10, 1), side(1, 40, 2))
    ratios = {"/".join(row["path"]): row["ratio"] for row in found["scopes"]}
    assert ratios == {"start": 1, "execute": 1, "execute/mlp": 2, "request": 1}
    assert found["causes"] == [{"name": "mlp", "change_ns": 1e7, "share": 1}]
    assert "scaled" in codes(found)


def test_causes_and_what_was_added_or_removed(lapwing, judge):
    old = {"a": (9, 1e6), "a/mlp": (9, 1e6), "mlp": (9, 1e6), "gone": (9, 1e5), "gone/b": (9, 1e5)}
    new = {"a": (9, 1e6), "a/mlp": (9, 3e6), "a/copy": (9, 1e6), "mlp": (9, 2e6)}
    sides = report(steady(0, scopes=old)), report(steady(1, [2e6] * 10, scopes=new))
    found = judge(*sides)
    assert [(c["name"], c["share"]) for c in found["causes"]] == [("mlp", 0.75), ("copy", 0.25)]
    assert found["scopes"][0]["new"]["total"] == 5e6
    result = compare_reports(lapwing, *sides, "--fail-above", "3%")
    assert result.returncode == 1
    assert result.stdout.startswith("Failed: 3 of 5 rows tested are more than 3% worse.\n")
    assert (
        "\nAdded\n  scope a › copy (1.00 ms)\n\nRemoved\n  scope gone (200 µs)\n\n" in result.stdout
    )


def test_a_run_that_failed_is_named(lapwing):
    broken = report(steady(1))
    broken["processes"][0]["exit_status"] = 3
    found = parse(compare_reports(lapwing, report(steady(0)), broken, "--format=json"))
    assert "exited with status 3" in found["warnings"][0]["message"]
    assert (found["comparison"]["verdict"], found["comparison"]["ratio"]) == ("inconclusive", None)


def test_a_filtered_report_is_named(lapwing, program):
    call(lapwing, "run", "-o", "a", "--", program, 2, 0, 1)
    call(lapwing, "report", "a", "--format", "json", "--depth", 1, "-o", "a.json")
    assert "filtered" in codes(parse(run_compare(lapwing, "a", "a.json", "--format", "json")))


def test_candidates_match_by_name_and_a_lone_one_with_any(lapwing):
    def bench(folder, **commands):
        words = [w for name, c in commands.items() for w in ("--name", name, "--command", c)]
        call(lapwing, "bench", "-o", folder, "--runs", 10, "--warmup", 0, *words)

    bench("a", kept="sleep 0.001", slowed="sleep 0.001", dropped="true")
    bench("b", slowed="sleep 0.1", kept="sleep 0.001")
    found = parse(run_compare(lapwing, "a", "b", "--format", "json"))
    rows = {row["candidate"]: row for row in found["phases"]}
    assert rows["slowed"]["ratio"] > 3 * rows["kept"]["ratio"]
    assert rows["dropped"]["new"] is None
    assert found["comparison"]["candidate"] == "slowed"
    bench("c", old="true")
    bench("d", new="true")
    found = parse(run_compare(lapwing, "c", "d", "--format", "json"))
    assert [row["low"] > 0 for row in found["phases"]] == [True]
    assert found["differences"] == [{"key": "candidate", "base": "old", "new": "new"}]
    result = run_compare(lapwing, "a", "c")
    assert (result.returncode, result.stdout) == (2, "")
    assert "a and c have no candidate's name in common" in result.stderr


def model_report(second, run_ns=1e6, peak=100 * MIB, nodes=2, passes=10):
    """One process of one model. Each Conv node takes 1 ms of each profiled run."""
    scopes = {"execute": (10, 10 * run_ns), "operators": (passes, passes * 1e3)}
    scopes |= {"operators/Conv": (passes * nodes, 0)}
    scopes |= {f"operators/Conv/at{second} {i}": (passes, passes * 1e6) for i in range(nodes)}
    candidate = {"name": "m", "run_ns": [run_ns] * 10, "run_peak_rss_bytes": [peak] * 10}
    benchmarks = [{"kind": "models", "candidates": [candidate]}]
    return report([repeat(second, scopes=scopes)], benchmarks=benchmarks)


@pytest.mark.parametrize("passes", [10, 25])
def test_a_models_slowdown_is_laid_to_a_type_of_operator(judge, passes):
    found = judge(model_report(0), model_report(1, run_ns=3e6, nodes=6, passes=passes))
    assert found["causes"] == [{"name": "Conv", "change_ns": 4e6, "share": 1}]
    rows = {"/".join(row["path"]): (row["ratio"], row["fails"]) for row in found["scopes"]}
    assert rows == {"operators": (1, False), "operators/Conv": (3, True)}
    assert [found["scopes"][1][side]["count"] for side in ["base", "new"]] == [2, 6]


@pytest.mark.parametrize(("mib", "fails"), [(112, False), (150, True)])
def test_one_process_of_a_model_proves_a_large_growth_in_memory(judge, mib, fails):
    (row,) = judge(model_report(0), model_report(1, peak=mib * MIB))["memory"]
    assert row["fails"] == fails


def test_one_preempted_call_proves_nothing(judge):
    new = report([repeat(1, scopes={"work": (20, 19e5 + 1e8)})])
    new["scopes"][0]["histogram"] = [[1e5, 19], [1e8, 1]]
    (row,) = judge(report([repeat(0, scopes={"work": (20, 20e5)})]), new)["scopes"]
    assert not row["fails"]
    assert "vary too much" in row["unknown"]["low"]


@pytest.mark.parametrize(
    ("scopes", "failed"),
    [
        ({"a": (9, 2e6)}, 0),
        ({"a": (9, 4e6)}, 1),
        ({"a": (9, 2e6), "a/renamed": (9, 1e6)}, 1),
    ],
)
def test_deleting_a_childs_marks_is_no_slowdown(judge, scopes, failed):
    base = report(steady(0, scopes={"a": (9, 1e6), "a/b": (9, 1e6)}))
    assert judge(base, report(steady(1, scopes=scopes)))["gate"]["rows_failed"] == failed


@pytest.mark.parametrize(("ns", "fails"), [(2e4, False), (2e5, True)])
def test_a_phase_is_tested_once_it_has_a_hundredth_of_the_time(judge, ns, fails):
    def side(first, setup_ns):
        (setup,) = report(steady(first, [setup_ns]))["phases"]
        whole = report(steady(first))
        return whole | {"phases": [setup | {"name": "setup"}, *whole["phases"]]}

    assert judge(side(0, 1e4), side(1, ns))["phases"][0]["fails"] == fails


def test_a_pass_says_what_it_could_not_rule_out(lapwing):
    def verdict(new):
        return compare_reports(lapwing, report(steady(0)), report(new), "--fail-above", "3%").stdout

    assert verdict(steady(1)).startswith(
        "Passed: the 2 rows judged are shown to be no worse than +3%."
    )
    assert verdict(steady(100)).startswith(
        "No regression was found in the 2 rows tested.\n  One of up to +6.9% could hide in execute."
    )


def test_markdown_is_bounded_and_keeps_names_as_text(lapwing, require):
    require(shutil.which("cmark-gfm"), "cmark-gfm")
    name = "<details>|`@all` **x** [a](b)\x1b\n"
    names = [name, *(f"{i}{name * 50}" for i in range(60))]
    old = dict.fromkeys(names, (9, 1e6)) | {f"old {i} {name}": (9, 1) for i in range(2000)}
    new = dict.fromkeys(names, (9, 2e6)) | {name: (9, 9e6)}
    sides = report(steady(0, scopes=old)), report(steady(1, scopes=new), host=name)
    result = compare_reports(lapwing, *sides, "--format=markdown", "--fail-above=3%", "-o", "pr.md")
    assert (result.returncode, result.stdout) == (1, "")
    text = Path("pr.md").read_text()
    assert text.startswith("### Failed: 61 of 63 rows")
    assert len(text) < 10_000
    assert "\x1b" not in text
    html = call("cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "pr.md")
    assert (html.count("<details>"), html.count("</details>"), html.count("<table>")) == (1, 1, 4)
    assert html.index("<details>") < html.index("<table>")
    assert "<a " not in html
    assert "<strong>x" not in html
    assert "<code>&lt;details&gt;|`@all` **x** [a](b)\\x1b\\n</code>" in html


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "needs two recordings"),
        (["a", "b", "--fail-above", "3"], "a percentage such as 3%"),
        (["a", "b", "--fail-above", "-1%"], "a percentage such as 3%"),
        (["a", "b", "--format", "csv"], "text, html, markdown or json"),
        (["a", "b"], "a cannot be read (No such file"),
    ],
)
def test_misuse(lapwing, arguments, message):
    result = run_compare(lapwing, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
