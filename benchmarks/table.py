"""Turns the rows that the benchmarks handed in into the manual's table.

Usage: table.py write ROWS TABLE COMPILER    also names what was missed, skipped or failed
       table.py publish TABLE PAGE           replaces the table between the page's markers
"""

import datetime
import os
import platform
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

START, END = "<!-- table: start -->\n", "<!-- table: end -->\n"
HEADING = [
    "| Case | What | Measured | Target | Floors, peers and counts |",
    "|---|---|---|---|---|",
]

# The heading of each benchmark's method. Any other name is a case of the scopes' benchmark.
METHODS = {
    "nvtx": "nvtx",
    "python": "python",
    "operators": "operators",
    "torch": "pytorch",
    "stacks": "stacks",
    "resources": "resources",
    "export": "traces",
    "html": "the-html-report",
    "import": "importing",
    "merge": "merging-ranks",
    "readers": "wide-and-deep-recordings",
    "run": "lapwing-run",
    "models": "models",
    "tokens": "tokens",
    "inputs": "inputs",
    "backend": "onnxs-backend-tests",
    "verdicts": "verdicts",
    "gate": "the-gate",
}


class Row(NamedTuple):
    name: str
    what: str
    measured: str
    target: str
    beside: str
    problem: str  # Empty, "missed", "skipped" or "failed".

    @property
    def method(self) -> str:
        return METHODS.get(self.name.partition("-")[0], "scopes")


def line_of(row: Row, before: Row | None) -> str:
    name = "" if before and before.name == row.name else f"`{row.name}`"
    if not before or before.method != row.method:
        name = f"[{name}](#{row.method})"
    measured = f"**{row.measured or row.problem.capitalize()}**" if row.problem else row.measured
    cells = [name, row.what, measured, row.target, row.beside]
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)


def first_line_of(*command: str) -> str:
    return subprocess.check_output(command, text=True).splitlines()[0]


def describe_run(compiler: str, folder: Path) -> str:
    cpus = Path("/proc/cpuinfo").read_text()
    facts = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)", cpus, re.MULTILINE))
    processor = facts.get("model name", platform.machine())
    if "cpu family" in facts:
        processor += f", family {facts['cpu family']}, model {facts['model']}"
    machine = "a virtual machine" if " hypervisor" in cpus else "a machine"
    kernel = ".".join(platform.release().split(".")[:2])
    disk = first_line_of("findmnt", "--noheadings", "--output", "FSTYPE", "--target", str(folder))
    return (
        f"One run on {datetime.date.today()}, on {machine} with {len(os.sched_getaffinity(0))} CPUs"
        f" ({processor}),\nLinux {kernel} and {disk}, built with"
        f" `{first_line_of(compiler, '--version')}`."
    )


def write(rows_file: Path, table: Path, compiler: str) -> None:
    rows = [Row(*line.split("\t")) for line in rows_file.read_text("utf-8").splitlines()]
    lines = [line_of(row, before) for row, before in zip(rows, [None, *rows], strict=False)]
    run = describe_run(compiler, Path(os.environ.get("TMPDIR", "/tmp")))
    table.write_text("\n".join([run, "", *HEADING, *lines, ""]), "utf-8")
    for row in rows:
        if row.problem:
            why = f"{row.measured}, for a target of {row.target}" if row.measured else row.beside
            print(f"{row.problem.upper()} {row.name}: {row.what}: {why}")
    targets = [row for row in rows if row.target]
    met = sum(not row.problem for row in targets)
    print(f"{met} of {len(targets)} targets were met. The table is in {table}.")


def publish(table: Path, page: Path) -> None:
    if not table.exists():
        sys.exit(f"{table} is missing: it takes a whole `make bench`, with nothing skipped")
    before, rest = page.read_text("utf-8").split(START)
    after = rest.split(END)[1]
    page.write_text(f"{before}{START}\n{table.read_text('utf-8')}\n{END}{after}", "utf-8")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["write", rows_path, table_path, compiler_path]:
            write(Path(rows_path), Path(table_path), compiler_path)
        case ["publish", table_path, page_path]:
            publish(Path(table_path), Path(page_path))
        case _:
            sys.exit(__doc__)
