"""`lapwing bench` on language models, through two real builds of llama.cpp."""

import pytest
from language_models import SHORT, each_llama_fixture, llama_fixture, save_gguf  # noqa: F401


@pytest.mark.parametrize("architecture", ["llama", "gemma2", "mamba"])
def test_every_kind_of_cache_is_put_back_to_its_depth(each_llama, architecture):
    model = save_gguf(architecture=architecture)
    facts = each_llama.report(model, *SHORT, "--context-depth", "40")["facts"]
    assert (facts["architecture"], facts["context depth"]) == (architecture, "40")
