"""Traces that real tools write, against sums that Python takes from the same files."""

import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from trace_files import paths, report, timeline

pytestmark = pytest.mark.usefixtures("yajl")


def events_of(trace):
    return json.loads(Path(trace).read_text())["traceEvents"]


def counts(rows):
    return {row["name"]: row["count"] for row in rows if row["count"]}


def test_clang(lapwing, clang):
    Path("a.c").write_text('#include <stdio.h>\nint main(void) { return puts("a"); }\n')
    flags = ["-O2", "-c", "-ftime-trace", "-ftime-trace-granularity=0"]
    subprocess.run(["clang", *flags, "a.c"], check=True)
    events = [each for each in events_of("a.json") if each["ph"] == "X"]
    result = report(lapwing, "a.json")
    assert counts(result["flat"]) == Counter(
        each["name"] for each in events if not each["name"].startswith("Total ")
    )
    (whole,) = (each["dur"] for each in events if each["name"] == "ExecuteCompiler")
    roots = [(row["name"], row["total_ns"]) for row in result["scopes"] if row["parent"] is None]
    assert roots == [("ExecuteCompiler", whole * 1000)]
    assert "ExecuteCompiler/Frontend" in paths(result)
    assert "clang" in result["processes"][0]["command"]
    assert result["warnings"] == []


def test_node(lapwing, require):
    require(shutil.which("node"), "Node")
    Path("a.js").write_text(
        "for (let i = 0; i < 3; i++) {\n"
        "  require('fs').readFileSync(__filename, null);\n"
        "  console.count('reads');\n"
        "}\n"
        "console.time('wait');\n"
        "setTimeout(() => console.timeEnd('wait'), 5);\n"
    )
    categories = "v8,node,node.async_hooks,node.console,node.fs.sync"
    subprocess.run(["node", "--trace-event-categories", categories, "a.js"], check=True)
    events, result = events_of("node_trace.1.log"), report(lapwing, "node_trace.1.log")
    assert counts(result["flat"]) == Counter(each["name"] for each in events if each["ph"] in "XB")
    assert counts(result["flat"])["fs.sync.open"] >= 3
    begin, end = (each["ts"] for each in events if each["name"] == "time::wait")
    (wait,) = (row for row in result["stats"] if row["name"] == "time::wait")
    assert wait["total"] == (end - begin) * 1000
    assert [(row["count"], row["last"]) for row in result["counters"]] == [(3, 3)]


def test_lapwings_own_trace_comes_back_whole(lapwing, build_dir):
    command = [lapwing, "run", "-o", "run", "--timeline", "--", build_dir / "examples/quickstart"]
    subprocess.run(command, check=True)
    subprocess.run([lapwing, "report", "run", "-o", "trace.json"], check=True)
    assert timeline(lapwing, "trace.json") and (
        [(name, length) for name, _, length in timeline(lapwing, "trace.json")]
        == [(name, length) for name, _, length in timeline(lapwing, "run")]
    )
    then, now = paths(report(lapwing, "run")), paths(report(lapwing, "trace.json"))
    assert {path: row["count"] for path, row in now.items()} == {
        path: row["count"] for path, row in then.items()
    }
