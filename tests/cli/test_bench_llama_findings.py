"""A language model's predictions against another's, and its operators."""

from pathlib import Path

import pytest
from language_models import (
    SHORT,
    WORDS,
    each_llama_fixture,  # noqa: F401
    llama_fixture,  # noqa: F401
    np,
    save_gguf,
    spied_fixture,  # noqa: F401
)

POSITIONS = 128


def log_chances(calls):
    """At the last positions of a worker, from the logits that the spy kept."""
    logits = np.fromfile(f"logits.{calls[0]['pid']}", np.float32).reshape(len(calls), -1)
    logits = logits[-POSITIONS:].astype(np.float64)
    return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)


def test_the_divergence_is_numpys(spied):
    report = spied.report(save_gguf("a.gguf"), save_gguf("b.gguf", "Q4_0"), *SHORT, act="logits")
    workers = spied.calls("decode")[:2]
    assert [call["held"] for call in workers[1][-POSITIONS:]] == list(range(POSITIONS))
    base, own = map(log_chances, workers)
    divergences = (np.exp(base) * (base - own)).sum(axis=1)
    [found] = report["predictions"]
    assert (found["candidate"], found["positions"]) == ("b.gguf", POSITIONS)
    assert 0 < found["agreeing"] == (base.argmax(axis=1) == own.argmax(axis=1)).sum() < POSITIONS
    expected = [divergences.mean(), np.median(divergences), divergences.max()]
    assert [found[f"{each}_kl"] for each in ("mean", "median", "max")] == pytest.approx(
        expected, 1e-5
    )


def test_one_model_agrees_with_itself_at_any_length_of_prompt(llama):
    report = llama.report(save_gguf(), "--sweep", "prompt-tokens=1,200", "--new-tokens=1")
    [found] = report["predictions"]
    assert (found["agreeing"], found["max_kl"]) == (POSITIONS, 0)


@pytest.mark.parametrize(
    ("words", "reason"),
    [(WORDS[:-1], "its vocabulary has 271 tokens"), (WORDS[::-1], "has other tokens")],
)
def test_other_vocabularies_are_not_compared(llama, words, reason):
    report = llama.report(save_gguf("a.gguf"), save_gguf("b.gguf", words=words), *SHORT)
    [found] = report["predictions"]
    assert found["mean_kl"] is None
    assert reason in found["unknown"]["mean_kl"]


def test_a_broken_models_predictions_are_unknown(llama):
    broken = Path(save_gguf("b.gguf"))
    broken.write_bytes(broken.read_bytes()[:-64] + b"\xff" * 64)
    [found] = llama.report(save_gguf("a.gguf"), broken, *SHORT)["predictions"]
    assert found["unknown"]["mean_kl"] == "its logits hold a NaN or an infinity"


def test_operators_are_timed_for_each_stage(each_llama):
    report = each_llama.report(save_gguf(), *SHORT, "--context-depth=20", "--operators")
    passes = {each["stage"]: each for each in report["operators"]}
    assert {stage: each["tokens"] for stage, each in passes.items()} == {
        "prompt": 8,
        "generation": 4,
    }
    paths = {tuple(scope["path"]) for scope in report["scopes"]}
    for stage, graphs in (("prompt", 1), ("generation", 4)):
        types = {each["name"]: each for each in passes[stage]["types"]}
        # Two layers have two of each, and there is a last norm.
        assert (types["ROPE"]["calls"], types["RMS_NORM"]["calls"]) == (4 * graphs, 5 * graphs)
        assert not {"VIEW", "RESHAPE", "PERMUTE"} & set(types)
        assert min(types["MUL_MAT"]["time_ns"], passes[stage]["unprofiled_min_ns"]) > 0
        assert ("operators", stage, "MUL_MAT", "result_output") in paths


def test_the_operators_scopes_do_not_grow_with_the_tokens(llama):
    report = llama.report(save_gguf(), "--prompt-tokens=0", "--new-tokens=50", "--operators")
    [generation] = report["operators"]
    [scope] = [each for each in report["scopes"] if each["name"] == "result_output"]
    assert (generation["stage"], scope["count"]) == ("generation", generation["runs"])
