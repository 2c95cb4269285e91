"""What a run of a language model does, through two real builds of llama.cpp."""

import os
import re
from pathlib import Path

import pytest
from language_models import (
    SHORT,
    each_llama_fixture,  # noqa: F401
    llama_fixture,  # noqa: F401
    save_gguf,
    spied_fixture,  # noqa: F401
)


def warnings(report):
    return {warning["code"] for warning in report["warnings"]}


def test_the_facts_say_what_decides_the_speed(each_llama):
    report = each_llama.report(save_gguf(weights="Q4_0"))
    facts = report["facts"]
    assert re.fullmatch(r"llama\.cpp, ggml [\d.]+ \(\w+\)", facts["backend"])
    assert Path(facts["library"]) == each_llama.library.resolve()
    is_old = "llama-old" in each_llama.library.parts
    expected = {
        "threads": "1",
        "precision": "Q4_0, cache F16",
        "architecture": "llama",
        "parameters": "99840",
        "flash attention": "off" if is_old else "on",
        "gpu layers": "0",
        "prompt": "built-in English text",
        "prompt tokens": "128",
        "new tokens": "64",
        "context depth": "0",
    }
    assert {key: facts[key] for key in expected} == expected
    assert "context_past_training" not in warnings(report)


def test_the_librarys_log_stays_out_of_the_terminal(each_llama):
    result = each_llama.run(save_gguf(), *SHORT)
    assert re.fullmatch(r"\s*To see this again: .*\n", result.stderr)
    assert "llama_" not in result.stdout


@pytest.mark.parametrize("architecture", ["llama", "gemma2", "mamba", "jamba"])
def test_every_run_starts_from_the_same_cache(spied, architecture):
    spied.report(save_gguf(architecture=architecture), *SHORT, "--context-depth", "600")
    [[fill, *decodes]] = spied.calls("decode")
    assert (fill["held"], fill["count"], fill["tokens"][0]) == (0, 600, 1)
    runs = [decodes[at : at + 5] for at in range(0, len(decodes), 5)]
    sizes = [(call["held"], call["count"]) for call in runs[0]]
    assert sizes == [(600, 8), (608, 1), (609, 1), (610, 1), (611, 1)]
    assert len(runs) >= 3
    assert all(run == runs[0] for run in runs)  # To the last bit of a logit.


@pytest.mark.parametrize("architecture", ["llama", "gemma2", "mamba", "jamba"])
def test_the_cache_that_is_put_back_holds_the_text(spied, architecture):
    model = save_gguf(architecture=architecture)
    logits = []
    for depth, prompt in (("40", "8"), ("0", "48")):
        spied.report(model, "--context-depth", depth, "--prompt-tokens", prompt, "--new-tokens=1")
        logits.append(float.fromhex(spied.calls("decode")[0][-1]["logit"]))
    assert logits[0] == pytest.approx(logits[1], abs=0.02)


def test_candidates_are_fed_the_same_tokens_whatever_they_predict(spied):
    spied.report(save_gguf("a.gguf"), save_gguf("b.gguf", seed=1), *SHORT)
    first, second = (worker[:5] for worker in spied.calls("decode")[:2])
    assert [call["tokens"] for call in first] == [call["tokens"] for call in second]
    assert [call["logit"] for call in first] != [call["logit"] for call in second]


def test_a_long_prompt_is_read_in_batches(spied):
    model = save_gguf(architecture="mamba", layers=1)
    report = spied.report(model, "--prompt-tokens=2100", "--new-tokens=0", "--threads=2")
    calls = spied.calls("decode")[0][:2]
    assert [(each["held"], each["count"], each["threads"]) for each in calls] == [
        (0, 2048, 2),
        (2048, 52, 2),
    ]
    assert "context_past_training" in warnings(report)


@pytest.mark.parametrize(("prompt", "new"), [(8, 4), (0, 1), (1, 0)])
def test_each_stage_is_timed_unless_it_has_no_tokens(each_llama, prompt, new):
    report = each_llama.report(save_gguf(), f"--prompt-tokens={prompt}", f"--new-tokens={new}")
    [candidate] = report["benchmarks"][0]["candidates"]
    tokens = candidate["tokens"]
    assert (tokens["prompt_tokens"], tokens["new_tokens"]) == (prompt, new)
    for key, count in (("first_p50_ns", prompt), ("next_p50_ns", new)):
        assert 0 < tokens[key] <= candidate["max_ns"] if count else tokens[key] is None


def test_a_build_without_the_cpus_instructions_is_pointed_out(spied):
    model = save_gguf()
    report = spied.report(model, *SHORT, act="avx2")
    assert report["facts"]["instruction sets"] == "SSE3, AVX2, DOTPROD"
    assert "instruction_sets_unused" not in warnings(report)
    cpu_has_more = bool({"avx2", "asimddp"} & set(Path("/proc/cpuinfo").read_text().split()))
    assert ("instruction_sets_unused" in warnings(spied.report(model, *SHORT))) == cpu_has_more


@pytest.mark.alone
def test_spinning_threads_get_a_remedy_that_llama_has(llama, require):
    require(len(os.sched_getaffinity(0)) > 1, "two CPUs")

    def spinning(threads):
        settings = os.environ | {"OMP_WAIT_POLICY": "active"}
        report = llama.report(save_gguf(), *SHORT, f"--threads={threads}", env=settings)
        return [each["message"] for each in report["warnings"] if each["code"] == "spinning"]

    # A busy machine can keep the spinning thread from the CPU while it is watched.
    [message] = next(filter(None, (spinning(2) for _ in range(10))))
    assert message.endswith("use --threads 1.")
    assert spinning(1) == []


def test_sizes_that_cannot_run_are_refused(llama):
    model = save_gguf(layers=8)
    assert "nothing to time" in llama.error(model, "--prompt-tokens=0", "--new-tokens=0")
    assert "at most 512 --threads" in llama.error(model, "--threads=513")


def test_a_cache_larger_than_the_machine_is_refused(each_llama):
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    depth = 2 * memory // (500 * 256)  # A token takes 256 bytes in each layer.
    message = each_llama.error(save_gguf(layers=500), *SHORT, f"--context-depth={depth}")
    assert f"cannot make a context of {depth + 12} tokens" in message
    assert "lower --context-depth" in message


def test_an_encoder_is_refused(each_llama):
    assert "the model is an encoder" in each_llama.error(save_gguf(architecture="bert", layers=1))


def test_a_model_without_a_tokenizer_gets_made_up_tokens(each_llama):
    models = [save_gguf(f"{weights}.gguf", weights, words=None) for weights in ("F32", "Q4_0")]
    report = each_llama.report(*models, *SHORT)
    assert report["facts"]["prompt"].startswith("made-up tokens")
    assert 0 < report["predictions"][0]["mean_kl"] < 1
    Path("prompt.txt").write_text("the bird")
    assert "has no tokenizer" in each_llama.error(models[0], "--prompt-file=prompt.txt")


def test_an_exception_in_the_library_starts_no_debugger(each_llama):
    model = Path(save_gguf())
    model.write_bytes(model.read_bytes().replace(b"<0x77>", b"<lost>"))  # The letter w.
    Path("gdb").write_text(f"#!/bin/sh\n: > '{Path.cwd()}/debugged'\n")
    Path("gdb").chmod(0o755)
    result = each_llama.run(model, env=os.environ | {"PATH": str(Path.cwd())})
    assert (result.returncode, result.stdout) == (2, "")
    assert "no token for some character" in result.stderr
    assert not Path("debugged").exists()


def test_the_parts_of_a_split_model_are_one_candidate(each_llama):
    save_gguf("split.gguf", tensors_per_file=8)
    parts = sorted(map(str, Path().glob("split-*.gguf")))
    report = each_llama.report(*parts, save_gguf(), *SHORT)
    names = [each["name"] for each in report["benchmarks"][0]["candidates"]]
    assert (len(parts), names) == (3, [parts[0], "model.gguf"])
    assert report["predictions"][0]["max_kl"] == 0
    assert each_llama.report(*parts[::-1], *SHORT)["facts"]["model"] == parts[0]
    assert "must be loaded with the first split" in each_llama.error(parts[1])


def test_a_failed_load_gives_the_librarys_reason(each_llama):
    whole = Path(save_gguf()).read_bytes()
    Path("cut.gguf").write_bytes(whole[:-5000])
    assert "corrupted or incomplete" in each_llama.error("cut.gguf")
    Path("head.gguf").write_bytes(whole[:200])
    assert "failed to read" in each_llama.error("head.gguf")
    message = each_llama.error(save_gguf(architecture="vanellus"))
    assert "unknown model architecture: 'vanellus'" in message
    assert "a newer llama.cpp" in message
