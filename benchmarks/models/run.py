"""Compares the median of `lapwing bench` with a bare loop around the same runtime."""

from pathlib import Path
from typing import NamedTuple

from agreement import compare, facts_of, median_line_ms, median_run_ms, within
from commands import DEPS, bench_report, output_of, run_parts
from table_row import skip_row

LIMIT = within(0.03, noise=0.02)
WARMUP = 2
THREADS = 1
SEQUENCE_LENGTH = 128


class Model(NamedTuple):
    title: str
    file: str
    runs: int
    flags: tuple[str, ...] = ()


MODELS = [
    Model("ResNet-50", "resnet50.onnx", 3),
    Model(
        "all-MiniLM-L6-v2",
        "all-MiniLM-L6-v2.onnx",
        5,
        ("--dim", f"sequence_length={SEQUENCE_LENGTH}"),
    ),
]


def measure(build: Path, runtime: str, title: str, model: Model) -> None:
    bare_loop, file = build / f"benchmarks/models/bare_{runtime}", DEPS / "models" / model.file
    what = f"`lapwing bench`'s median for {model.title} in {title}"
    if not bare_loop.exists() or not file.exists():
        skip_row("models", what, f"{title} and {model.file}, from `make deps`")
        return
    facts = {}

    def ours() -> float:
        flags = ["--runtime", runtime, "--threads", THREADS, "--warmup", WARMUP]
        report = bench_report(build, *flags, "--runs", model.runs, *model.flags, file)
        facts.update(facts_of(report))
        return median_run_ms(report)

    def bare() -> float:
        settings = THREADS, WARMUP, model.runs, SEQUENCE_LENGTH
        return median_line_ms(output_of(bare_loop, facts["library"], file, *settings))

    compare("models", what, LIMIT, ours, bare, "A bare loop, {:.1f} ms")


def onnxruntime(build: Path) -> None:
    for model in MODELS:
        measure(build, "onnxruntime", "ONNX Runtime", model)


def openvino(build: Path) -> None:
    for model in MODELS:
        measure(build, "openvino", "OpenVINO", model)


if __name__ == "__main__":
    run_parts(onnxruntime, openvino)
