"""Compares `lapwing bench` on generated inputs with a call of a Piper voice from Python."""

import os
import sys
from pathlib import Path

from agreement import compare, median_line_ms, median_run_ms, within
from commands import DEPS, bench_report, output_of, run_parts
from table_row import skip_row

SPEAK = Path(__file__).with_name("speak.py")
VOICE = DEPS / "models/piper.onnx"
WHEEL = DEPS / "onnxruntime-wheel"
LIMIT = within(0.1, noise=0.05)
PHONEMES = 100
WARMUP = 1
RUNS = 6  # One for each sentence.


def voice(build: Path) -> None:
    what = f"A Piper voice at {PHONEMES} phonemes, on generated inputs"
    library = next(WHEEL.glob("onnxruntime/capi/libonnxruntime.so*"), None)
    if not library or not VOICE.with_suffix(".onnx.json").exists():
        skip_row("inputs", what, "`make deps ONLY='onnxruntime-wheel piper'`")
        return
    os.environ["PYTHONPATH"] = str(WHEEL)

    def ours() -> float:
        flags = ["--runtime-lib", library, "--threads", 1, "--warmup", WARMUP, "--runs", RUNS]
        return median_run_ms(bench_report(build, *flags, "--dim", f"phonemes={PHONEMES}", VOICE))

    def theirs() -> float:
        return median_line_ms(output_of(sys.executable, SPEAK, VOICE, PHONEMES, WARMUP, RUNS))

    compare("inputs", what, LIMIT, ours, theirs, "Real sentences from Python, {:.0f} ms")


if __name__ == "__main__":
    run_parts(voice)
