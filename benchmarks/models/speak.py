"""Calls a Piper voice as its users do, and prints each call's nanoseconds.

Usage: speak.py VOICE PHONEMES WARMUP RUNS
"""

import importlib
import json
import sys
import time
from pathlib import Path

import numpy as np

# In the notation of eSpeak, which Piper uses. Each gives more than 100 ids.
SENTENCES = [
    "ðə tɹˈeɪn lˈɛft ðə stˈeɪʃən ɐ lˈɪɾəl ˈæftɚ sˈɛvən, ænd wiː slˈɛpt.",
    "ʃiː pˈʊt ðə kˈɛɾəl ˈɑːn ænd ˈoʊpənd ðə kˈɪtʃən wˈɪndoʊ.",
    "mˈoʊst ʌvðə lˈɛɾɚz wɜː ɹˈɪʔn ɪnðə wˈɪntɚɹ ʌv ðæt jˈɪɹ.",
    "ɐ nˈæɹoʊ pˈæθ lˈiːdz fɹʌmðə hˈɑːɹbɚ tə ðɪ ˈoʊld mˈɪl.",
    "wiː mˈɛʒɚd ˈiːtʃ pˈɑːɹt twˈaɪs bɪfˌoːɹ kˈʌɾɪŋ ˈɛniθˌɪŋ.",
    "nˈoʊbɑːdi ɪkspˈɛktɪd ðə ɹˈɪvɚ tə ɹˈaɪz sˌoʊ kwˈɪkli ɐɡˈɛn.",
]


def ids_of(sentence: str, table: dict[str, list[int]], count: int) -> list[int]:
    """A start mark, the phonemes with a blank after each, and an end mark."""
    symbols = "".join(f"{phoneme}_" for phoneme in f"^{sentence}")[: count - 1] + "$"
    return [table[symbol][0] for symbol in symbols]


def main(voice: str, phonemes: int, warmup: int, runs: int) -> None:
    onnxruntime = importlib.import_module("onnxruntime")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(voice, options, providers=["CPUExecutionProvider"])
    table = json.loads(Path(f"{voice}.json").read_bytes())["phoneme_id_map"]
    for run in range(warmup + runs):
        ids = ids_of(SENTENCES[run % len(SENTENCES)], table, phonemes)
        inputs = {
            "input": np.array([ids], np.int64),
            "input_lengths": np.array([len(ids)], np.int64),
            "scales": np.array([0.667, 1, 0.8], np.float32),
        }
        start = time.perf_counter_ns()
        session.run(None, inputs)
        elapsed = time.perf_counter_ns() - start
        if run >= warmup:
            print(elapsed)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
