"""Converts SmolLM2 from Hugging Face's files to GGUF.

Usage: smollm_to_gguf.py FOLDER TYPE OUTPUT
FOLDER holds config.json, tokenizer.json and model.safetensors. TYPE is Q8_0 or Q4_0.
"""

import json
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np

LAYER_PARTS = {
    "input_layernorm": "attn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "post_attention_layernorm": "ffn_norm",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_down",
}


def read_weights(path: Path, layers: int) -> Iterator[tuple[str, Any]]:
    """Gives each tensor as float32, under llama.cpp's name for it."""
    names = {"model.embed_tokens": "token_embd", "model.norm": "output_norm"}
    for n in range(layers):
        names |= {f"model.layers.{n}.{old}": f"blk.{n}.{new}" for old, new in LAYER_PARTS.items()}
    with path.open("rb") as file:
        (index_bytes,) = struct.unpack("<Q", file.read(8))
        index = json.loads(file.read(index_bytes))
        for old, new in names.items():
            entry = index[f"{old}.weight"]
            if entry["dtype"] != "BF16":
                sys.exit(f"{old} in {path} is {entry['dtype']}, not BF16")
            first, last = entry["data_offsets"]
            file.seek(8 + index_bytes + first)
            halves = np.zeros(((last - first) // 2, 2), "<u2")  # A bfloat16 is a float's top half.
            halves[:, 1] = np.frombuffer(file.read(last - first), "<u2")
            yield f"{new}.weight", halves.view("<f4").reshape(entry["shape"])


def pair_for_rope(matrix: Any, head_size: int) -> Any:
    """Transformers rotates a head's row i with its row i + half, and llama.cpp with the next."""
    rows = np.arange(len(matrix))
    place = rows % head_size
    return matrix[rows - place + place // 2 + place % 2 * (head_size // 2)]


def describe(writer: Any, config: Any) -> None:
    for ours, theirs in {
        "context_length": "max_position_embeddings",
        "embedding_length": "hidden_size",
        "feed_forward_length": "intermediate_size",
        "block_count": "num_hidden_layers",
        "attention.head_count": "num_attention_heads",
        "attention.head_count_kv": "num_key_value_heads",
    }.items():
        writer.add_uint32(f"llama.{ours}", config[theirs])
    writer.add_float32("llama.rope.freq_base", config["rope_theta"])
    writer.add_float32("llama.attention.layer_norm_rms_epsilon", config["rms_norm_eps"])
    for mark in ("bos", "eos"):
        writer.add_uint32(f"tokenizer.ggml.{mark}_token_id", config[f"{mark}_token_id"])


def add_tokenizer(writer: Any, tokenizer: Any) -> None:
    pieces = {number: piece for piece, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(pieces)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_add_bos_token(False)
    writer.add_token_list([pieces[number] for number in range(len(pieces))])
    writer.add_token_types(kinds)
    writer.add_token_merges([" ".join(each) if isinstance(each, list) else each for each in merges])


def convert(folder: Path, kind: str, output: str) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output, "llama")
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{kind}"])
    describe(writer, config)
    add_tokenizer(writer, json.loads((folder / "tokenizer.json").read_bytes()))
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, read in read_weights(folder / "model.safetensors", config["num_hidden_layers"]):
        is_rotated = name.endswith(("attn_q.weight", "attn_k.weight"))
        values = pair_for_rope(read, head_size) if is_rotated else read
        # The embeddings are the output layer too, which llama-quantize keeps at 8 bits.
        stored = "F32" if values.ndim == 1 else "Q8_0" if name == "token_embd.weight" else kind
        ggml_type = gguf.GGMLQuantizationType[stored]
        writer.add_tensor(name, gguf.quantize(values, ggml_type), raw_dtype=ggml_type)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    convert(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
