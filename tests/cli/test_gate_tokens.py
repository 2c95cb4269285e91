"""The gate on language models, from recordings whose times are chosen."""

import subprocess

import pytest
from language_models import SHORT, llama_fixture, save_gguf  # noqa: F401
from made_up_reports import compare_both_ways
from made_up_tokens import MS, Model, quantisations

FIRST = {"first token", "prompt tokens/s"}
REST = {"between tokens", "p99", "new tokens/s"}


def token_rows(found):
    return {row["name"]: row for row in found["stats"] + found["calls"]}


def failures(found):
    return {name for name, row in token_rows(found).items() if row["fails"]}


def test_a_late_first_token_fails_although_the_whole_run_is_faster(lapwing, record_tokens):
    record_tokens("out", quantisations())
    found, text = compare_both_ways(lapwing, "out", "--fail-above", "3%")
    assert (text.returncode, failures(found)) == (1, FIRST)
    rows = token_rows(found)
    assert rows.keys() == FIRST | REST
    assert {rows[name]["verdict"] for name in REST} == {"faster"}
    words = " ".join(text.stdout.split())
    assert "first token is slower: +25.0% (+25.0% to +25.0%), from 100 ms to 125 ms." in words
    assert "prompt tokens/s is slower: -20.0% (-20.0% to -20.0%), from 500 to 400. " in words
    assert "allowed" not in words


@pytest.mark.parametrize(
    ("choice", "failing"),
    [
        (["--only", "first token"], {"first token"}),
        (["--only", "between tokens"], set()),
        (["--by", "new tokens/s"], set()),
        (["--only", "*tokens/s"], {"prompt tokens/s"}),
        (["--ignore", "first token", "--ignore", "prompt*"], set()),
        (["--fail-above", "first token=30%"], {"prompt tokens/s"}),
    ],
)
def test_each_figure_can_be_chosen_alone(lapwing, record_tokens, choice, failing):
    record_tokens("out", quantisations())
    found, text = compare_both_ways(lapwing, "out", "--fail-above", "3%", "--ignore=load", *choice)
    assert (text.returncode, failures(found)) == (int(bool(failing)), failing)


def test_stalls_between_tokens_fail_only_the_tail(lapwing, record_tokens):
    record_tokens("out", [Model("old"), Model("new", stalls={at: [40, 40] for at in range(12)})])
    found, text = compare_both_ways(lapwing, "out", "--fail-above", "5%", "--ignore=load")
    assert failures(found) == {"p99"}
    assert "between tokens, p99 is slower" in text.stdout


def test_a_saved_report_is_judged_as_its_recording_is(lapwing, record_tokens):
    record_tokens("old", [Model("old")])
    record_tokens("new", [Model("new", gap_ms=40)])
    subprocess.run([lapwing, "report", "old", "-o", "old.json"], check=True)
    options = ("new", "--fail-above", "5%", "--only", "*token*")
    of_folder, of_report = (compare_both_ways(lapwing, b, *options)[0] for b in ("old", "old.json"))
    assert failures(of_folder) == failures(of_report) == REST
    assert token_rows(of_report)["between tokens"]["base"]["value"] == pytest.approx(21 * MS)


def test_a_stage_that_was_left_out_cannot_pass_the_gate(lapwing, record_tokens):
    record_tokens("out", [Model("old", prompt=0), Model("new", prompt=0)])
    found, text = compare_both_ways(lapwing, "out", "--fail-above", "first token=3%")
    assert (text.returncode, token_rows(found).keys()) == (2, REST)


@pytest.mark.parametrize("together", [True, False])
def test_fewer_tokens_are_no_gain(lapwing, record_tokens, together):
    old, new = Model("old"), Model("new", prompt=25, new=50)
    sides = {"out": [old, new]} if together else {"old": [old], "new": [new]}
    for folder, models in sides.items():
        record_tokens(folder, models)
    gate = (*sides, "--fail-above", "30%", "--ignore=load")
    found, text = compare_both_ways(lapwing, *gate)
    assert text.returncode == 2
    assert "execute cannot be compared, as the runs have different numbers of tokens" in text.stdout
    assert token_rows(found)["first token"]["ratio"] is None
    assert compare_both_ways(lapwing, *gate, "--only", "*tokens/s")[1].returncode == 0
    named, _ = compare_both_ways(lapwing, *gate, "--only", "first token")
    assert token_rows(named)["first token"]["ratio"] == pytest.approx(0.5)


def test_rates_compare_between_one_process_and_several(lapwing, record_tokens):
    for _ in range(5):
        record_tokens("old", [Model("chat")])
    record_tokens("new", [Model("chat")])
    found, text = compare_both_ways(lapwing, "old", "new", "--fail-above=30%", "--only=*tokens/s")
    assert token_rows(found)["new tokens/s"]["ratio"] == pytest.approx(1)
    assert text.returncode == 0


def test_a_rate_agrees_with_its_ratio(lapwing, record_tokens):
    record_tokens("old", [Model("chat", stalls={at: [9000] for at in range(0, 12, 2)})])
    record_tokens("new", [Model("chat")])
    row = token_rows(compare_both_ways(lapwing, "old", "new")[0])["new tokens/s"]
    assert row["new"]["value"] / row["base"]["value"] == pytest.approx(row["ratio"], rel=1e-4)


def test_the_gate_says_how_far_predictions_differ(lapwing, record_tokens):
    record_tokens("out", quantisations())
    _, text = compare_both_ways(lapwing, "out", "--fail-above", "3%")
    assert (
        '"q4.gguf" predicts the same next token as the base at 91.5% of 200 positions, with a mean '
        "KL divergence of 0.031" in " ".join(text.stdout.split())
    )


def test_only_the_stage_with_more_tokens_loses_its_operators(llama, lapwing):
    sweep = ("--prompt-tokens", "8", "--sweep", "new-tokens=2,8")
    llama.run("-o", "out", "--operators", *sweep, save_gguf())
    found, _ = compare_both_ways(lapwing, "out")
    ratios = {tuple(row["path"][1:]): row["ratio"] for row in found["scopes"]}
    assert ratios["generation", "MUL_MAT"] is None
    assert ratios["prompt", "MUL_MAT"] > 0


def test_a_real_gate_has_the_operators_of_each_stage(llama, lapwing):
    llama.run("-o", "out", "--fail-above", "3%", *SHORT, save_gguf(), save_gguf("q.gguf", "Q8_0"))
    found, _ = compare_both_ways(lapwing, "out")
    paths = {tuple(row["path"]) for row in found["scopes"]}
    assert {("operators", stage, "MUL_MAT") for stage in ("prompt", "generation")} <= paths
    assert max(map(len, paths)) == 3
