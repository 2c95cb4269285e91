"""Recordings of language models whose every time is chosen, laid out as in src/format/model.h."""

import os
import struct
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MS, MIB = 10**6, 2**20
FACT, OPERATORS, TOKENS, PREDICTIONS, STAGE_OPERATORS = 1, 11, 33, 34, 35
PROMPT, GENERATION = 0, 1


@dataclass
class Model:
    """Its gaps climb to 1.1 times `gap_ms` in each run. By round, `stalls` replace the first."""

    name: str
    prompt_ms: float = 2  # For each token.
    gap_ms: float = 20
    rss_mib: int = 200
    prompt: int = 50
    new: int = 101
    depth: int = 0
    stalls: dict = field(default_factory=dict)
    findings: list = field(default_factory=list)
    records: dict = field(default_factory=dict)  # By round, in place of the sound one.

    def gaps(self, round_):
        usual = [self.gap_ms * (1 + 0.1 * i / max(self.new - 1, 1)) for i in range(self.new)]
        stalls = self.stalls.get(round_, [])
        return [round(ms * MS) for ms in [*stalls, *usual[len(stalls) :]]]

    def first_ns(self):
        return round(self.prompt * self.prompt_ms * MS) if self.prompt else -1


def tokens(round_, first_ns, prompt, gaps, depth=0, new=None):
    new = len(gaps) if new is None else new
    return TOKENS, struct.pack(
        f"<8xQqIII4x{len(gaps)}q", round_, first_ns, prompt, new, depth, *gaps
    )


def predictions(positions=200, agreeing=183, divergences=(0.031, 0.012, 0.9), unknown=""):
    return PREDICTIONS, struct.pack(
        "<8xII3d200s", positions, agreeing, *divergences, unknown.encode()
    )


def operators(times_ms, stage=None, count=0, profiled_ms=110, plain_ms=100):
    head = struct.pack("<8xII2d", 3, len(times_ms), profiled_ms * MS, plain_ms * MS)
    types = b"".join(
        struct.pack("<2d112s", 30, ms * MS, name.encode()) for name, ms in times_ms.items()
    )
    if stage is None:
        return OPERATORS, head + types
    return STAGE_OPERATORS, head + struct.pack("<II", stage, count) + types


def backend(text):
    return FACT, f"backend\0{text}\0".encode()


def quantisations():
    """The second has a later first token, and generates faster in less memory."""
    first = [
        operators({"MUL_MAT": 90, "ROPE": 4, "ADD": 1}, PROMPT, 50),
        operators({"MUL_MAT": 1900, "ROPE": 80}, GENERATION, 101),
    ]
    second = [
        predictions(),
        operators({"MUL_MAT": 110, "ROPE": 4, "CPY": 5}, PROMPT, 50),
        operators({"MUL_MAT": 1400, "ROPE": 80}, GENERATION, 101),
    ]
    return [
        Model("q8.gguf", findings=first),
        Model("q4.gguf", prompt_ms=2.5, gap_ms=15, rss_mib=120, findings=second),
    ]


def compile_program(build, folder):
    program = Path(folder, "scripted_tokens").absolute()
    source = ROOT / "tests/cli/programs/scripted_tokens.c"
    flags = ["-D_GNU_SOURCE", f"-I{ROOT / 'include'}", f"-I{ROOT / 'src'}"]
    library = [build / "lib/liblapwing.a", "-pthread", "-lm", "-ldl"]
    subprocess.run(["cc", *flags, source, *library, "-o", program], check=True)
    return program


def write(program, folder, models, runs=12, killed_in=None):
    """Adds a benchmark to the recording in `folder`."""

    def save(path, index, record, wall_ns=0, rss=0):
        path.write_bytes(struct.pack("<qqII", wall_ns, rss, record[0], index) + record[1])

    Path(folder).mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scripts:
        for index, model in enumerate(models):
            for at in range(runs if killed_in is None else killed_in):
                gaps, first_ns = model.gaps(at), model.first_ns()
                record = model.records.get(
                    at, tokens(at, first_ns, model.prompt, gaps, model.depth)
                )
                path = Path(scripts, f"run.{index}.{at}")
                save(path, index, record, max(first_ns, 0) + sum(gaps), model.rss_mib * MIB)
        findings = [(index, each) for index, model in enumerate(models) for each in model.findings]
        for number, (index, record) in enumerate(findings):
            save(Path(scripts, f"finding.{number}"), index, record)
        command = [program, str(runs), *[model.name for model in models]]
        settings = os.environ | {"LAPWING_OUTPUT": str(Path(folder).absolute())}
        result = subprocess.run(command, cwd=scripts, env=settings, check=False)
    assert result.returncode == (0 if killed_in is None else -9)
