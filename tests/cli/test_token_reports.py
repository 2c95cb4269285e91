"""What reports say of language models, from recordings whose times are chosen."""

import csv
import json
import math
import re
import subprocess
from pathlib import Path

import jsonschema
import made_up_tokens as made
import numpy as np
import pytest
from made_up_tokens import GENERATION, MIB, MS, PROMPT, Model, quantisations
from test_report import report_on_terminal


@pytest.fixture
def show(lapwing):
    def output(*options, path="out"):
        result = subprocess.run(
            [lapwing, "report", path, *options], capture_output=True, text=True, check=False
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return output


@pytest.fixture
def report(show, source_dir):
    def parsed(path="out"):
        found = json.loads(show("--format", "json", path=path))
        jsonschema.validate(found, json.loads((source_dir / "docs/report.schema.json").read_text()))
        return found

    return parsed


def tokens_of(found, benchmark=-1):
    return [each.get("tokens") for each in found["benchmarks"][benchmark]["candidates"]]


def verdicts(tokens):
    """A load takes what it takes, so it is left out."""
    measures = tokens["measures"]
    return {key: measures[key]["comparison"]["verdict"] for key in measures.keys() - {"load"}}


def words(text):
    return " ".join(text.split())


def test_each_figure_has_its_own_verdict(record_tokens, report):
    models = quantisations()
    record_tokens("out", models)
    base, new = tokens_of(report())
    assert (new["prompt_tokens"], new["new_tokens"], new["gaps"]) == (50, 101, 12 * 101)
    assert (base["first_p50_ns"], new["first_p50_ns"]) == (100 * MS, 125 * MS)
    assert (base["prompt_per_second"], new["prompt_per_second"]) == (500, 400)
    assert new["new_per_second"] == pytest.approx(1000 / 15.75)
    percentiles = np.percentile(models[1].gaps(0) * 12, [50, 99])
    assert [new["next_p50_ns"], new["next_p99_ns"]] == pytest.approx(percentiles)
    assert sum(count for _, count in new["histogram"]) == new["gaps"]
    assert verdicts(new) == {
        "peak_rss": "smaller",
        **dict.fromkeys(["first_token", "per_prompt_token"], "slower"),
        **dict.fromkeys(["next_p50", "next_p99", "per_new_token"], "faster"),
    }
    assert new["measures"]["per_new_token"]["comparison"]["ratio"] == pytest.approx(0.75)
    assert new["measures"]["peak_rss"]["value"] == 120 * MIB
    assert base["measures"]["first_token"]["comparison"] is None


def test_each_worker_gives_one_load_and_one_peak(record_tokens, report):
    record_tokens("out", quantisations())
    found = report()
    for candidate in found["benchmarks"][0]["candidates"]:
        measures = candidate["tokens"]["measures"]
        key = ("load", candidate["name"])
        (phase,) = (each for each in found["phases"] if (each["name"], each["candidate"]) == key)
        assert sorted(measures["load"]["run_values"][1::2]) == sorted(phase["run_ns"])
        assert measures["load"]["run_values"][::2] == measures["peak_rss"]["run_values"][::2]
        assert measures["load"]["run_values"][::2] == [None] * 6
    assert measures["load"]["comparison"]["pairs"] == 6


def test_short_runs_share_a_p99(record_tokens, report, show):
    models = [Model("a", new=34), Model("b", new=34, gap_ms=40)]
    record_tokens("out", models, runs=18)
    new = tokens_of(report())[1]
    p99 = new["measures"]["next_p99"]
    assert new["runs_per_p99"] == 3
    assert [each is not None for each in p99["run_values"]] == [False, False, True] * 6
    assert (p99["comparison"]["verdict"], p99["comparison"]["pairs"]) == ("slower", 6)
    record_tokens("some", models, runs=6)
    assert "interval needs 5 groups of runs" in words(show(path="some"))
    record_tokens("few", models, runs=2)
    new = tokens_of(report("few"))[1]
    assert new["next_p99_ns"] is None and "needs 100" in new["unknown"]["next_p99_ns"]


def test_one_bad_run_moves_the_p99_and_gives_no_verdict(record_tokens, report):
    record_tokens("out", [Model("a"), Model("b", stalls={5: [200] * 30})])
    base, new = tokens_of(report())
    comparison = new["measures"]["next_p99"]["comparison"]
    assert new["next_p99_ns"] == 200 * MS
    assert comparison["ratio"] == pytest.approx(new["next_p99_ns"] / base["next_p99_ns"])
    assert (comparison["verdict"], verdicts(new)["next_p50"]) == ("inconclusive", "same")


def test_stalls_in_every_run_slow_only_the_p99(record_tokens, report):
    record_tokens("out", [Model("a"), Model("b", stalls=dict.fromkeys(range(12), [30] * 3))])
    found = verdicts(tokens_of(report())[1])
    assert (found["next_p99"], found["next_p50"]) == ("slower", "same")


def test_the_text_answers_both_questions(record_tokens, show):
    record_tokens("out", quantisations())
    text = words(show())
    assert text.startswith(
        "q4.gguf is slower than q8.gguf for the first token, and faster for the rest. "
        "The first token takes 125 ms, which is 25.0% more time (95% interval: +25.0% to +25.0%). "
        "Each new token takes 15.8 ms, which is 25.0% less time (95% interval: -25.0% to -25.0%). "
        "Its peak memory is 80.0 MiB lower (-40.0%). "
        "It predicts the same next token at 91.5% of 200 positions, "
        "with a mean KL divergence of 0.0310 nats. "
        "For the prompt, the operators that changed most are MUL_MAT (+20.0 ms) "
        "and CPY (added, +5.00 ms). "
        "For generation, the operator that changed most is MUL_MAT (-500 ms)."
    )
    assert "first token 100 ms 125 ms +25.0% +25.0% to +25.0% slower" in text
    assert "new tokens/s 47.6 63.5 +33.3% +33.3% to +33.3% faster" in text
    assert "Prompt operators of q4.gguf" in text and "Generation operators of q4.gguf" in text
    assert "| 47.6 | 63.5 | +33.3% |" in words(show("--format", "markdown"))
    assert "new tokens/s" in show("--view", "benchmarks")


@pytest.mark.parametrize(
    ("models", "opening"),
    [
        (
            [Model("a")],
            "The first token takes 100 ms with a prompt of 50 tokens, and the rest come at 47.6 a "
            "second. Between tokens, the p50 is 21.0 ms and the p99 is 22.0 ms.",
        ),
        ([Model("a", prompt=0)], "New tokens come at 47.6 a second."),
        ([Model("a", new=0)], "The first token takes 100 ms with a prompt of 50 tokens. "),
        (
            [Model("a"), Model("b")],
            "b is the same as a to within 2%, for the first token and for the rest.",
        ),
        (
            [Model("a"), Model("b", prompt_ms=1)],
            "b is faster than a for the first token, and the same for the rest.",
        ),
        ([Model("a", prompt=0), Model("b", gap_ms=30)], "b is slower than a for each new token."),
        ([Model("a", prompt=0), Model("b", new=0)], "b has no timed stage in common with a."),
        (
            [Model(str(n), gap_ms=17 + n % 3 * 3) for n in range(1, 8)],
            "For the prompt, against 1, 6 are the same. "
            "For generation, against 1, 2 are faster, 2 are slower, 2 are the same. "
            "3 has the highest rate, 56.0 tokens a second.",
        ),
    ],
)
def test_the_opening_fits_what_was_run(record_tokens, show, models, opening):
    record_tokens("out", models, runs=6)
    assert words(show()).startswith(opening)


def test_a_longer_prompt_goes_by_its_rate(record_tokens, show, report):
    def model(name, prompt, prompt_ms):
        passes = [made.operators({"ADD": prompt}, PROMPT, prompt)]
        passes += [made.operators({"ADD": 5}, GENERATION, 101)]
        return Model(name, prompt=prompt, prompt_ms=prompt_ms, findings=passes)

    record_tokens("out", [model("short", 50, 2), model("long", 500, 1)])
    text = words(show())
    assert text.startswith(
        "long is faster than short for each prompt token, and the same for each new token."
    )
    assert re.search(r"Whole runs .* long [^%]*%[^%]* MiB not comparable", text)
    assert "compare their rates, or the first token if two tokenizers read the same text" in text
    whole = report()["comparison"]
    assert (whole["verdict"], whole["ratio"], whole["peak_rss_ratio"]) == ("inconclusive", None, 1)
    assert [(each["stage"], each["tokens"], each["base"]) for each in report()["operators"]] == [
        ("prompt", 50, None),
        ("prompt", 500, None),
        ("generation", 101, None),
        ("generation", 101, "short"),
    ]


@pytest.mark.parametrize("width", [80, 100])
def test_a_sweep_keeps_every_column_and_tells_its_rows_apart(record_tokens, lapwing, width):
    depths = [0, 256, 512, 1024, 2048, 4096]
    record_tokens(
        "run", [Model(f"context-depth={n}", gap_ms=20 + n / 100, depth=n) for n in depths]
    )
    lines = report_on_terminal(lapwing, width, NO_COLOR="1").splitlines()
    assert max(map(len, lines)) <= width
    at = next(at for at, line in enumerate(lines) if line.startswith("Tokens"))
    assert words(lines[at]) == "Tokens load peak RSS first p50 p99 prompt/s new/s"
    assert lines[at + 10].split()[0].endswith("=4096")
    assert words(lines[at + 11]).endswith("same same slower slower same slower")


def test_appended_benchmarks_keep_their_own_tokens(record_tokens, report):
    record_tokens("out", quantisations(), runs=6)
    record_tokens("out", [Model("q8.gguf", prompt_ms=4), Model("q4.gguf", prompt_ms=6)], runs=7)
    found = report()
    firsts = [[each["first_p50_ns"] // MS for each in tokens_of(found, at)] for at in (0, 1)]
    assert firsts == [[100, 125], [200, 300]]
    loads = [tokens_of(found, at)[0]["measures"]["load"]["run_values"] for at in (0, 1)]
    phase = next(each for each in found["phases"] if each["name"] == "load")
    assert sorted(filter(None, loads[0] + loads[1])) == sorted(phase["run_ns"])
    assert found["predictions"] == found["operators"] == []


def test_a_killed_benchmark_keeps_its_finished_runs(record_tokens, report, show):
    record_tokens("out", quantisations(), killed_in=3)
    assert [each["gaps"] for each in tokens_of(report())] == [303, 303]
    text = words(show())
    assert "The benchmark was killed after 3 timed rounds." in text
    assert "is inconclusive, for the first token and for the rest." in text
    assert "A verdict needs at least 5 runs of each." in text


@pytest.mark.parametrize(
    "record",
    [
        made.tokens(2, MS, 50, [MS], new=2**32 - 1),
        made.tokens(2, MS, 50, [MS, -1]),
        made.tokens(2**64 - 1, MS, 50, [MS]),
        made.tokens(1, MS, 50, [MS]),
        (made.TOKENS, bytes(16)),
        (made.PREDICTIONS, bytes(16)),
        made.predictions(positions=1, agreeing=2),
        made.operators({"ADD": 1}, stage=2),
        (made.STAGE_OPERATORS, made.operators({"ADD": 1, "MUL": 1}, PROMPT)[1][:-8]),
    ],
    ids=range(9),
)
def test_a_senseless_record_costs_only_its_run(record_tokens, report, record):
    record_tokens("out", [Model("a"), Model("b", records={2: record})], runs=6)
    found = report()
    first = tokens_of(found)[1]["measures"]["first_token"]
    assert first["run_values"] == [100 * MS, 100 * MS, None, *[100 * MS] * 3]
    assert first["comparison"]["pairs"] == 5
    assert found["predictions"] == found["operators"] == []


def test_unknown_predictions_and_overheads_say_so(record_tokens, report, show):
    findings = [
        made.predictions(0, 0, unknown="the vocabularies differ"),
        made.operators({"ADD": 1}, PROMPT, 50, plain_ms=math.nan),
    ]
    record_tokens("out", [Model("a"), Model("b", findings=findings)], runs=2)
    found, text = report(), words(show())
    assert found["predictions"][0]["unknown"]["mean_kl"] == "the vocabularies differ"
    assert found["operators"][0]["overhead"] is None
    assert "the vocabularies differ" in text and "The profiler's overhead is unknown." in text


@pytest.mark.parametrize(("other", "base"), [("openvino 2026.0", None), ("onnxruntime 1.23", "a")])
def test_operators_are_compared_only_within_a_runtime(record_tokens, report, show, other, base):
    first = [made.backend("onnxruntime 1.22"), made.operators({"Conv": 9})]
    second = [made.backend(other), made.operators({"Convolution": 5})]
    record_tokens(
        "out", [Model("a", findings=first), Model("b", gap_ms=9, findings=second)], runs=6
    )
    assert [each["base"] for each in report()["operators"]] == [None, base]
    text = show()
    assert ("removed" in text, "changed most" in text) == (bool(base), bool(base))
    assert ("Operators of a" in text) == (base is None) and "Operators of b" in text


def test_the_summary_row_ends_with_the_tokens(record_tokens, show):
    record_tokens("out", quantisations())
    base, new = csv.DictReader(show("--format", "csv", "--view", "summary").splitlines())
    titles = list(base)
    assert titles[titles.index("overall_pss_estimated") + 1] == "prompt_tokens"
    assert (base["first_p50_ns"], base["first_token_verdict"]) == ("100000000", "")
    assert (new["per_new_token_verdict"], new["per_new_token_ratio"]) == ("faster", "0.75")
    assert (base["predictions_mean_kl"], new["predictions_top1_agreement"]) == ("", "0.915")


@pytest.mark.usefixtures("yajl")
def test_a_saved_report_with_gaps_gives_the_same_verdicts(record_tokens, show, report):
    other = Model("b", new=40, prompt=0, stalls={3: [90]}, records={4: (made.TOKENS, bytes(8))})
    record_tokens("out", [Model("a", new=34), other], runs=18)
    Path("saved.json").write_text(show("--format", "json"))
    assert tokens_of(report("saved.json")) == tokens_of(report())
