"""JSON reports with known figures, for the tests of `lapwing compare`."""

import json
import statistics
import subprocess
from pathlib import Path
from typing import NamedTuple

import jsonschema

EPOCH = 1_700_000_000 * 10**9
MIB = 1 << 20
SCHEMA = json.loads((Path(__file__).parents[2] / "docs/compare.schema.json").read_text())


def repeat(second, runs=(), scopes=None, rss=100 * MIB):
    """One process. `scopes` maps a path such as "a/b" to (calls, self time), parents first."""
    started = EPOCH + int(second * 1e9)
    return {"started": started, "runs": list(runs), "scopes": scopes or {}, "rss": rss}


def with_repeats(row, repeats):
    return row | {"repeats": repeats} if len(repeats) > 1 else row


def scope_rows(repeats):
    paths = list(repeats[0]["scopes"])
    for path in paths:
        parts = [(r["started"], *r["scopes"][path]) for r in repeats]
        outer, _, name = path.rpartition("/")
        row = {
            "name": name,
            "parent": paths.index(outer) if outer else None,
            "count": sum(calls for _, calls, _ in parts),
            "self_ns": sum(ns for _, _, ns in parts),
            "histogram": [[round(ns / calls), calls] for _, calls, ns in parts],
        }
        each = [{"started_unix_ns": at, "count": calls, "self_ns": ns} for at, calls, ns in parts]
        yield with_repeats(row, each)


def phase_rows(repeats):
    runs = [run for r in repeats for run in r["runs"]]
    if not runs:
        return []
    row = {"name": "execute", "runs": len(runs), "p50_ns": statistics.median(runs), "run_ns": runs}
    each = [
        {
            "started_unix_ns": r["started"],
            "runs": len(r["runs"]),
            "p50_ns": statistics.median(r["runs"]),
        }
        for r in repeats
    ]
    return [with_repeats(row, each)]


def report(repeats, host="bench1", **more):
    usage = {"started_unix_ns": repeats[0]["started"], "peak_rss_bytes": repeats[0]["rss"]}
    each = [{"started_unix_ns": r["started"], "peak_rss_bytes": r["rss"]} for r in repeats]
    return {
        "schema": 1,
        "usage": with_repeats(usage, each),
        "processes": [{"host": host, "command": "./server", "state": "exited", "exit_status": 0}],
        "phases": phase_rows(repeats),
        "scopes": list(scope_rows(repeats)),
    } | more


def parse(result):
    """A comparison in JSON, which must agree with its schema and its exit status."""
    found = json.loads(result.stdout)
    jsonschema.validate(found, SCHEMA)
    outcome = found["gate"]["outcome"]
    assert result.returncode == {"failed": 1, "not_judged": 2}.get(outcome, 0)
    assert (outcome == "failed") == (found["gate"]["rows_failed"] > 0)
    assert ("lapwing: " in result.stderr) == (outcome == "not_judged"), result.stderr
    return found


def run_compare(lapwing, *arguments):
    command = [lapwing, "compare", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, timeout=60)


def compare_both_ways(lapwing, *arguments):
    """The JSON, which is held to its schema, and the finished run that printed the text."""
    text, data = (run_compare(lapwing, *arguments, f"--format={form}") for form in ("text", "json"))
    found = json.loads(data.stdout)
    jsonschema.validate(found, SCHEMA)
    return found, text


def compare_reports(lapwing, base, new, *options):
    Path("base.json").write_text(json.dumps(base))
    Path("new.json").write_text(json.dumps(new))
    return run_compare(lapwing, "base.json", "new.json", *options)


class Scope(NamedTuple):
    """Its calls in one run. The times are those of one call, and all but `p99` are self times."""

    calls: int
    each: float
    first: float | None = None
    p99: float | None = None
    threads: int = 1
    warm: int = 0


def run_of(second, scopes=None, stats=None, values=None, counters=None, unmarked=1e6):
    """One run with today's keys. `scopes` maps a path to a Scope, parents first, and the scopes
    `load`, `warmup` and `execute` are phases too. The next three map a name to one sample."""
    calls = {}
    for path, scope in reversed((scopes or {}).items()):
        inside = sum(c["total"] for p, c in calls.items() if p.rpartition("/")[0] == path)
        first = scope.each if scope.first is None else scope.first
        own = first + scope.each * (scope.calls - 1)
        calls[path] = {
            "count": scope.calls,
            "total": own + inside,
            "self": own,
            "first_count": scope.threads,
            "first_total": first + inside / scope.calls,
            "first_self": first,
            "warm_count": scope.warm,
            "p99": scope.p99 or scope.each + inside / scope.calls,
        }
    wall = unmarked + sum(
        each["total"] / each["first_count"] for path, each in calls.items() if "/" not in path
    )
    samples = {"ns": stats or {}, None: values or {}, "counter": counters or {}}
    started = EPOCH + int(second * 1e9)
    return {"started": started, "wall": wall, "calls": dict(reversed(calls.items()))} | samples


def side_of(runs):
    """The report of runs that `run_of` made."""

    def row(figures):
        each = [{"started_unix_ns": run["started"]} | figures(run) for run in runs]
        return with_repeats(each[0], each)

    def scope(path):
        outer, _, name = path.rpartition("/")
        place = {"name": name, "parent": paths.index(outer) if outer else None}
        return place | row(
            lambda run: {"count": run["calls"][path]["count"], "calls": run["calls"][path]}
        )

    def phase(name):
        def figures(run):
            calls = run["calls"][name]
            return {"runs": calls["count"], "p50_ns": calls["total"] / calls["count"]}

        return {"name": name} | row(figures)

    def samples(unit):
        for name in runs[0][unit]:
            figures = row(
                lambda run, n=name: {"count": 1, "calls": {"count": 1, "total": run[unit][n]}}
            )
            yield {"name": name, "set": "llm", "unit": unit} | figures

    paths = list(runs[0]["calls"])
    return report([repeat(0)]) | {
        "usage": row(lambda run: {"wall_ns": run["wall"]}),
        "phases": [phase(name) for name in ("load", "warmup", "execute") if name in paths],
        "scopes": [scope(path) for path in paths],
        "stats": [*samples("ns"), *samples(None)],
        "counters": list(samples("counter")),
    }
