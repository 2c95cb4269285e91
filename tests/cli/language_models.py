"""Tiny GGUF models with random weights, and a way to run `lapwing bench` on them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from test_bench_support import Bench

sys.path.append(str(Path(__file__).resolve().parents[2] / ".deps/gguf"))
if not os.environ.get("CI"):
    pytest.importorskip("gguf", reason="needs gguf: make deps ONLY=gguf")

import gguf
import numpy as np

DEPS = Path(__file__).resolve().parents[2] / ".deps"
BUILDS = {name: DEPS / name / "lib/libllama.so" for name in ("llama", "llama-old")}
WIDTH, HEADS = 64, 2
WORDS = ("the", "and", "of", "in", "it", "bird")
SHORT = ("--prompt-tokens", "8", "--new-tokens", "4")


def add_vocabulary(writer, words):
    """SentencePiece's kind: marks, every byte, then each word and its beginnings."""
    if words is None:
        writer.add_tokenizer_model("none")
        writer.add_vocab_size(300)
        return 300
    kind = gguf.TokenType
    pieces = {"<unk>": kind.UNKNOWN, "<s>": kind.CONTROL, "</s>": kind.CONTROL}
    pieces |= {f"<0x{byte:02X}>": kind.BYTE for byte in range(256)}
    pieces |= {f"▁{word}"[: n + 1]: kind.NORMAL for word in words for n in range(len(word) + 1)}
    writer.add_tokenizer_model("llama")
    writer.add_token_list(list(pieces))
    writer.add_token_types(list(pieces.values()))
    writer.add_token_scores([float(len(piece)) for piece in pieces])
    writer.add_bos_token_id(1)
    writer.add_eos_token_id(2)
    return len(pieces)


def attention_layer(writer, architecture):
    """Describes the layers, and gives the shapes of one's tensors."""
    writer.add_feed_forward_length(2 * WIDTH)
    writer.add_head_count(HEADS)
    shapes = {f"attn_{name}.weight": (WIDTH, WIDTH) for name in ("q", "k", "v", "output")}
    shapes |= {f"ffn_{name}.weight": (2 * WIDTH, WIDTH) for name in ("gate", "up")}
    shapes |= {"ffn_down.weight": (WIDTH, 2 * WIDTH), "ffn_norm.weight": (WIDTH,)}
    if architecture == "gemma2":
        writer.add_sliding_window(16)
        shapes |= {f"post_{name}_norm.weight": (WIDTH,) for name in ("attention", "ffw")}
    return shapes


def encoder_tensors(writer):
    """All of a BERT with one layer, but for its embeddings."""
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(HEADS)
    writer.add_layer_norm_eps(1e-5)
    writer.add_causal_attention(False)
    writer.add_token_type_count(2)
    matrices = ["attn_q", "attn_k", "attn_v", "attn_output", "ffn_up", "ffn_down"]
    norms = ["token_embd_norm", "blk.0.attn_output_norm", "blk.0.layer_output_norm"]
    shapes = {f"blk.0.{name}.weight": (WIDTH, WIDTH) for name in matrices}
    shapes |= {f"blk.0.{name}.bias": (WIDTH,) for name in matrices}
    shapes |= {f"{name}.{part}": (WIDTH,) for name in norms for part in ("weight", "bias")}
    return shapes | {"token_types.weight": (2, WIDTH), "position_embd.weight": (512, WIDTH)}


def hybrid_tensors(writer):
    """A recurrent layer, then one with attention and four experts."""
    dense = attention_layer(writer, "jamba") | {"attn_norm.weight": (WIDTH,)}
    first = {name: shape for name, shape in dense.items() if "ffn" in name or "norm" in name}
    first |= recurrent_layer(writer)
    first |= {f"ssm_{name}_norm.weight": (n,) for name, n in (("dt", 32), ("b", 16), ("c", 16))}
    second = dense | {"ffn_gate_inp.weight": (4, WIDTH)}
    for name in ("gate", "up", "down"):
        second[f"ffn_{name}_exps.weight"] = (4, *second.pop(f"ffn_{name}.weight"))
    writer.add_head_count_kv([0, HEADS])
    writer.add_expert_count(4)
    writer.add_expert_used_count(2)
    layers = enumerate((first, second))
    shapes = {f"blk.{n}.{name}": shape for n, layer in layers for name, shape in layer.items()}
    return {"output_norm.weight": (WIDTH,)} | shapes


def decoder_tensors(writer, architecture, layers):
    is_recurrent = architecture == "mamba"
    if is_recurrent:
        writer.add_feed_forward_length(0)
        writer.add_head_count(0)
    layer = recurrent_layer(writer) if is_recurrent else attention_layer(writer, architecture)
    layer["attn_norm.weight"] = (WIDTH,)
    shapes = {f"blk.{n}.{name}": shape for n in range(layers) for name, shape in layer.items()}
    return {"output_norm.weight": (WIDTH,)} | shapes


def recurrent_layer(writer):
    inner, state, rank = 2 * WIDTH, 16, 32
    writer.add_ssm_conv_kernel(4)
    writer.add_ssm_inner_size(inner)
    writer.add_ssm_state_size(state)
    writer.add_ssm_time_step_rank(rank)
    return {
        "ssm_in.weight": (2 * inner, WIDTH),
        "ssm_conv1d.weight": (inner, 4),
        "ssm_conv1d.bias": (inner,),
        "ssm_x.weight": (rank + 2 * state, inner),
        "ssm_dt.weight": (inner, rank),
        "ssm_dt.bias": (inner,),
        "ssm_a": (inner, state),
        "ssm_d": (inner,),
        "ssm_out.weight": (WIDTH, inner),
    }


def save_gguf(
    path="model.gguf",
    weights="F32",
    *,
    architecture="llama",
    layers=2,
    words=WORDS,
    seed=0,
    tensors_per_file=0,
):
    """`weights` is F32, F16, Q8_0 or Q4_0, and one seed gives the same model in each.

    "gemma2" has a sliding window, "mamba" is recurrent, "jamba" is a hybrid of two layers with
    experts, and "bert" is an encoder of one layer. All were "trained" for 512 tokens. With `words`
    as None there is no tokenizer.
    """
    writer = gguf.GGUFWriter(path, architecture, split_max_tensors=tensors_per_file)
    writer.add_file_type(gguf.LlamaFileType["ALL_F32" if weights == "F32" else f"MOSTLY_{weights}"])
    writer.add_context_length(512)
    writer.add_embedding_length(WIDTH)
    writer.add_block_count(layers)
    writer.add_layer_norm_rms_eps(1e-5)
    shapes = {"token_embd.weight": (add_vocabulary(writer, words), WIDTH)}
    if architecture == "bert":
        shapes |= encoder_tensors(writer)
    elif architecture == "jamba":
        shapes |= hybrid_tensors(writer)
    else:
        shapes |= decoder_tensors(writer, architecture, layers)
    random = np.random.default_rng(seed)
    for name, shape in shapes.items():
        values = random.normal("norm" in name, 0.15, shape).astype(np.float32)
        if name.endswith("ssm_a"):
            values = -abs(values)
        is_matrix = len(shape) == 2 and shape[1] % 32 == 0
        kind = gguf.GGMLQuantizationType[weights if is_matrix else "F32"]
        writer.add_tensor(name, gguf.quantize(values, kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return str(path)


class LlamaBench(Bench):
    """Runs the command with one build of llama.cpp."""

    def __init__(self, lapwing, library):
        super().__init__(lapwing)
        self.library = library

    def command(self, *arguments):
        return super().command("--runtime-lib", self.library, *arguments)


class SpiedBench(LlamaBench):
    """The same through tests/llama/spy.c, which notes each call and can act as other builds."""

    def run(self, *arguments, act="", **options):
        Path("spy.log").write_text("")
        settings = {"SPY_LOG": str(Path("spy.log").resolve()), "SPY_ACT": act}
        return super().run(*arguments, env=os.environ | settings, **options)

    def calls(self, kind):
        """A list of the last command's calls for each worker, in the order that they started."""
        workers = {}
        for call in map(json.loads, Path("spy.log").read_text().splitlines()):
            if call["call"] == kind:
                workers.setdefault(call["pid"], []).append(call)
        return [calls for _, calls in sorted(workers.items())]


@pytest.fixture(name="spied", params=BUILDS, scope="session")
def spied_fixture(request, lapwing, source_dir, require, tmp_path_factory):
    real = BUILDS[request.param].parent
    require(real.exists(), "llama.cpp: make deps ONLY=llama")
    library = tmp_path_factory.mktemp("spy") / "spy.so"
    command = ["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source_dir / "tests/llama/spy.c"]
    command += ["-o", library, "-idirafter", real.parent / "include", f"-Wl,-rpath,{real}"]
    subprocess.run([*command, "-Wl,--no-as-needed", real / "libllama.so"], check=True)
    return SpiedBench(lapwing, library)


@pytest.fixture(name="llama")
def llama_fixture(lapwing, require):
    require(BUILDS["llama"].exists(), "llama.cpp: make deps ONLY=llama")
    return LlamaBench(lapwing, BUILDS["llama"])


@pytest.fixture(name="each_llama", params=BUILDS)
def each_llama_fixture(request, lapwing, require):
    """A test runs once for each of two builds whose structs differ."""
    require(BUILDS[request.param].exists(), "llama.cpp: make deps ONLY=llama")
    return LlamaBench(lapwing, BUILDS[request.param])
