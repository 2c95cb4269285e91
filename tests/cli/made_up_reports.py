"""JSON reports with known figures, for the tests of `lapwing compare`."""

import json
import statistics
import subprocess
from pathlib import Path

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


def compare_reports(lapwing, base, new, *options):
    Path("base.json").write_text(json.dumps(base))
    Path("new.json").write_text(json.dumps(new))
    return run_compare(lapwing, "base.json", "new.json", *options)
