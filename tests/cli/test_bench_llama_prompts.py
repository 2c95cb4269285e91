"""--prompt-file gives the same tokens however the file was saved."""

import os
from pathlib import Path

import pytest
from language_models import (
    llama_fixture,  # noqa: F401
    save_gguf,
    spied_fixture,  # noqa: F401
)

TEXT = "the bird\né"
# The mark of a beginning, two words, and three bytes, which come after the three marks.
TOKENS = [1, 262, 274, 3 + 0x0A, 3 + 0xC3, 3 + 0xA9]
QUICK = ("--prompt-file=prompt.txt", "--new-tokens=0")


def prompt_of(spied, content, *flags):
    Path("prompt.txt").write_bytes(content)
    report = spied.report(save_gguf(), *QUICK, *flags)
    return spied.calls("decode")[0][-1]["tokens"], report["facts"]["prompt"]


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        f"{TEXT}\n".replace("\n", "\r\n").encode("utf-8-sig"),
        f"{TEXT}\n\n".replace("\n", "\r").encode(),
        f"\ufeff{TEXT}\r\n".encode("utf-16-le"),
        f"\ufeff{TEXT}".encode("utf-16-be"),
    ],
    ids=["plain", "Notepad", "CR", "PowerShell", "big-endian"],
)
def test_the_whole_file_is_the_prompt(spied, content):
    assert prompt_of(spied, content) == (TOKENS, "prompt.txt")


def test_a_length_cuts_or_repeats_it(spied):
    cut = prompt_of(spied, TEXT.encode(), "--prompt-tokens=3")
    assert cut == (TOKENS[:3], "prompt.txt, cut to 3 tokens")
    repeated = prompt_of(spied, TEXT.encode(), "--prompt-tokens=8")
    assert repeated == (TOKENS + TOKENS[1:3], "prompt.txt, repeated from 6 tokens to 8")


def test_only_the_start_of_the_context_has_the_mark_of_a_beginning(spied):
    assert prompt_of(spied, TEXT.encode(), "--context-depth=5")[0] == TOKENS[1:]
    assert prompt_of(spied, f"<s>{TEXT}".encode())[0] == TOKENS


def test_only_the_start_of_a_huge_file_is_read(llama):
    Path("prompt.txt").write_text("a" + "é" * (5 << 20), encoding="utf-8")
    model = save_gguf()
    assert "add --prompt-tokens to use its start" in llama.error(model, *QUICK)
    os.truncate("prompt.txt", 1 << 36)
    facts = llama.report(model, *QUICK, "--prompt-tokens=8")["facts"]
    assert facts["prompt"] == "prompt.txt, cut to 8 tokens"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n", "is empty"),
        ("one\ntwo é three".encode("cp1252"), "is not UTF-8 text, at line 2"),
        ("one".encode("utf-16-le"), "is not UTF-8 text, at line 1"),
    ],
)
def test_a_file_with_no_text_is_refused(llama, content, message):
    Path("prompt.txt").write_bytes(content)
    assert f"--prompt-file 'prompt.txt' {message}" in llama.error(save_gguf(), *QUICK)


def test_a_file_that_workers_cannot_read_is_refused(llama):
    model = save_gguf()
    assert "No such file" in llama.error(model, *QUICK)
    os.mkfifo("prompt.txt")
    assert "is not an ordinary file" in llama.error(model, *QUICK, timeout=60)
