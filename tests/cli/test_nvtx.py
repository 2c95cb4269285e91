"""NVTX under `lapwing run`, with NVIDIA's real headers and the real Python package."""

import json
import os
import random
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

VARIABLE = "NVTX_INJECTION64_PATH"
NAP_NS = 20_000_000
both_clocks = pytest.mark.parametrize("counter", ["1", "0"], ids=["cycles", "monotonic"])


@pytest.fixture(autouse=True)
def no_tool(monkeypatch):
    monkeypatch.delenv(VARIABLE, raising=False)
    monkeypatch.delenv("NVTX_DISABLE", raising=False)


@pytest.fixture(scope="module")
def programs(build_dir, require):
    folder = build_dir / "tests" / "nvtx"
    require((folder / "nvtx_forms").exists(), "NVTX's headers")
    return folder


def output(*command, status=0, **settings):
    environment = {**os.environ, **{name: str(value) for name, value in settings.items()}}
    result = subprocess.run(command, capture_output=True, text=True, check=False, env=environment)
    assert result.returncode == status, result.stderr
    return result.stdout


class Run:
    def __init__(self, lapwing, *command, **settings):
        shutil.rmtree("recording", ignore_errors=True)
        options = ["-o", "recording", "--timeline", "--gpus", "none"]
        self.lapwing = lapwing
        self.printed = output(lapwing, "run", *options, "--", *command, **settings).split()
        self.report = json.loads(output(lapwing, "report", "recording", "--format", "json"))
        self.scopes = {"/".join(scope["path"]): scope for scope in self.report["scopes"]}
        self.calls = {path: scope["count"] for path, scope in self.scopes.items()}
        self.open = {path: scope["open"] for path, scope in self.scopes.items() if scope["open"]}
        self.warnings = {each["code"]: each["message"] for each in self.report["warnings"]}

    def stats(self, name):
        return {stat["name"]: stat for stat in self.report["stats"] if stat["set"] == name}

    def events(self, phase):
        trace = json.loads(output(self.lapwing, "report", "recording", "--format", "chrome"))
        return [event for event in trace["traceEvents"] if event["ph"] in phase]


@pytest.fixture
def forms(lapwing, programs):
    return lambda case, **settings: Run(lapwing, programs / "nvtx_forms", case, **settings)


@pytest.fixture
def script(lapwing, programs):
    return lambda steps, **rest: Run(lapwing, programs / "nvtx_script", *steps.split(), **rest)


PUSHES = {
    "a": 3,
    "a/é€🐦": 3,
    "a/é€🐦/ex": 9,
    "a/net:send": 3,
    "a/net:send/dïsk:send": 3,
    "a/net:send/net:send": 3,
}


@both_clocks
def test_an_unmodified_c_program_gives_a_call_tree(forms, programs, counter):
    assert "lapwing_" not in output("nm", programs / "nvtx_forms")
    run = forms("pushes", LAPWING_CYCLE_COUNTER=counter)
    assert (run.calls, run.open, run.warnings) == (PUSHES, {}, {})
    assert len(run.events("X")) == sum(PUSHES.values())


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_an_unmodified_python_program_gives_a_call_tree(lapwing, source_dir, require, method):
    python = source_dir / ".deps/nvtx-python/bin/python"
    require(python.exists(), "the nvtx Python package")
    run = Run(lapwing, python, "-B", source_dir / "tests/nvtx/workers.py", method)
    expected = {"main": 1, "train": 2}
    for parent, steps in (("main", 1), ("train", 10)):
        expected |= {f"{parent}/step{end}": steps for end in ("", "/model:forward", "/backward")}
    assert (run.calls, run.open, run.warnings) == (expected, {}, {})
    assert run.scopes["train/step/model:forward"]["min_ns"] >= 1_990_000
    assert run.stats("NVTX marks")["epoch"]["count"] == 2
    assert run.stats("NVTX ranges")["job"]["count"] == 1
    assert len({event["pid"] for event in run.events("X")}) == 3


def test_missing_invalid_and_long_names(forms):
    run = forms("odd_names")
    assert (run.calls.pop("(unnamed)"), run.calls.pop("\ufffd\ufffd")) == (5, 1)
    assert run.calls.pop("one Ł among many others") == 1
    assert [name[:342] for name in run.calls] == ["€" * 341 + "…"]
    assert list(run.warnings) == ["long_name"]


def test_started_ranges_end_on_any_thread_and_marks_are_counted(forms):
    run = forms("spans_and_marks")
    ranges = run.stats("NVTX ranges")
    counts = {name: (stat["count"], stat["open"]) for name, stat in ranges.items()}
    assert counts == {"load": (2, 0), "net:load": (1, 0), "never ended": (0, 1)}
    assert ranges["load"]["min"] >= NAP_NS
    assert run.warnings["stray_range_end"].startswith("2 NVTX")
    marks = {"tick": 3, "net:tick": 1}
    assert {name: stat["count"] for name, stat in run.stats("NVTX marks").items()} == marks
    assert Counter(event["name"] for event in run.events("iI")) == marks
    spans = Counter(event["name"] for event in run.events("b"))
    assert spans == {"NVTX ranges/load": 2, "NVTX ranges/net:load": 1}


def test_started_ranges_are_exact_under_contention_and_bounded(forms):
    run = forms("many_spans")
    counts = {name: (s["count"], s["open"]) for name, s in run.stats("NVTX ranges").items()}
    assert counts == {"busy": (400_000, 0), "leaked": (0, 65_536)}
    assert list(run.warnings) == ["ranges_full"]


def test_thread_names(forms):
    run = forms("thread_names")
    names = {e["tid"]: e["args"]["name"] for e in run.events("M") if e["name"] == "thread_name"}
    assert {event["name"]: names[event["tid"]] for event in run.events("X")} == {
        "early": "named before its first range",
        "late": "named by another",
        "main": "named last",
    }


def test_copies_of_nvtx_share_stacks_and_domains(forms):
    run = forms("copies")
    assert run.calls == {"program": 1, "program/library": 1, "program/library/net:send": 1}
    assert run.warnings == {}


def test_a_forked_child_pops_what_it_inherited_without_counting_it(forms):
    run = forms("forks")
    paths = ["parent", "parent/both", "parent/both/net:send", "both", "both/net:send"]
    assert (run.calls, run.open, run.warnings) == (dict.fromkeys(paths, 1), {}, {})


@pytest.mark.parametrize("depth", [4, 1024])
def test_levels_stay_true_past_the_deepest_recorded(forms, depth):
    run = forms("deep", LAPWING_MAX_DEPTH=depth)
    assert run.calls == {"/".join(["deep"] * (n + 1)): 1 for n in range(depth)} | {"after": 1}
    assert run.warnings["too_deep"].startswith(f"{3000 - depth} calls")


def test_a_pop_closes_only_its_own_domains_range(script):
    run = script("-0 (own +Aa -0 -B ~ -A -A )")
    assert run.printed == ["-1", "0", "-1", "-1", "0", "-1"]
    assert run.calls == {"own": 1, "own/A:a": 1}
    assert run.scopes["own/A:a"]["total_ns"] >= 0.99 * NAP_NS
    assert list(run.warnings) == ["stray_range_end"]
    assert run.warnings["stray_range_end"].startswith("4 NVTX")


@both_clocks
@pytest.mark.parametrize(
    ("steps", "outer", "inner"),
    [
        ("+Aa ~ +Bb -A ~ -B", "A:a", "B:b"),
        ("+0a ~ {b -0 ~ }", "a", "b"),
        ("+0a ~ (b -0 ~ )", "a", "b"),
        ("{a ~ +0b } ~ -0", "a", "b"),
        ("(a ~ +0b ) ~ -0", "a", "b"),
        ("[ (a ~ +0b ] ~ -0", "a", "b"),
    ],
)
def test_overlapping_calls_keep_their_own_times(script, steps, outer, inner, counter):
    run = script(f"{steps} {{after }} " * 3, LAPWING_CYCLE_COUNTER=counter)
    assert (run.calls, run.open) == ({outer: 3, f"{outer}/{inner}": 3, "after": 3}, {})
    assert run.scopes[outer]["min_ns"] >= 0.99 * NAP_NS
    assert run.scopes[f"{outer}/{inner}"]["min_ns"] >= 0.99 * NAP_NS
    assert list(run.warnings) == ["range_overlap"]
    ends = [(e["ts"] + e.get("dur", 0), e["name"]) for e in run.events("Xe")]
    assert [name for _, name in sorted(ends) if name != "after"] == [outer, inner] * 3


def test_a_known_path_does_not_open_in_a_range_that_has_ended(script):
    run = script("+0r {s } {t } -0 +0r {s -0 } {t } +0r (s -0 >u ) {t }")
    assert run.calls == {"r": 3, "r/s": 3, "r/t": 1, "r/u": 1, "t": 2}


def test_a_guess_does_not_confuse_domains_or_messages(script):
    run = script("+0p +Ax -A -0 +0p +Bx -B -0 +0p +0x -0 -0 +0p +Ax -A -0 +0p +Axx -A -0")
    assert run.calls == {"p": 5, "p/A:x": 2, "p/B:x": 1, "p/x": 1, "p/A:xx": 1}


def test_domains_that_always_overlap_do_not_deepen_the_tree(script):
    run = script("+Aa " + "+Bb -A +Aa -B " * 500 + "-A")
    assert (run.calls, run.open) == ({"A:a": 501, "A:a/B:b": 500}, {})


def random_steps(seed):
    """Steps, the levels that they print, and each range's finished and open calls."""
    dice = random.Random(seed)
    steps, levels, finished, stacks, blocks = [], [], Counter(), {"0": [], "A": [], "B": []}, 0
    for _ in range(600):
        step, domain = dice.choice("+++----{}}())>"), dice.choice("0AB")
        if step == "+":
            name = dice.choice("xy")
            levels.append(len(stacks[domain]))
            stacks[domain].append(name if domain == "0" else f"{domain}:{name}")
            step += domain + name
        elif step == "-":
            levels.append(len(stacks[domain]) - 1)
            finished.update([stacks[domain].pop()] if stacks[domain] else [])
            step += domain
        elif step == "}" and not blocks:
            continue
        elif step in "{(>":
            step += dice.choice(["own1", "own2"])
        blocks += (step[0] == "{") - (step == "}")
        steps.append(step)
    return steps, levels, finished, Counter(name for stack in stacks.values() for name in stack)


def own_scopes(run):
    counts = Counter()
    for scope in run.report["scopes"]:
        if scope["path"][-1].startswith("own"):
            path = tuple(name for name in scope["path"] if name.startswith("own"))
            counts.update({(path, "count"): scope["count"], (path, "open"): scope["open"]})
    return +counts


@pytest.mark.parametrize("seed", range(12))
def test_random_interleavings_count_each_range_once_and_spare_own_scopes(script, seed):
    steps, levels, finished, unfinished = random_steps(seed)
    counter = {"LAPWING_CYCLE_COUNTER": seed % 4 and 1}
    run = script(" ".join(steps), **counter)
    assert run.printed == [str(level) for level in levels]
    for key, expected in (("count", finished), ("open", unfinished)):
        found = Counter()
        for scope in run.report["scopes"]:
            found[scope["path"][-1]] += scope[key]
        assert {name: n for name, n in found.items() if n and "own" not in name} == expected
    alone = script(" ".join(step for step in steps if step[0] not in "+-"), **counter)
    assert own_scopes(run) == own_scopes(alone) != {}


def test_a_static_copy_of_lapwing_keeps_a_tree_of_its_own(lapwing, programs):
    run = Run(lapwing, programs / "nvtx_script_static", "{own", "+0range", "-0", "}")
    assert (run.calls, run.warnings) == ({"own": 1, "range": 1}, {})
    assert len(run.report["processes"]) == 1


def test_a_killed_program_shows_the_ranges_that_it_was_in(script):
    run = script("+0outer +0done -0 +Ainner !", status=-9)
    assert run.calls["outer/done"] == 1
    assert run.open == {"outer": 1, "outer/A:inner": 1}


def test_another_tool_stays_and_the_report_says_so(lapwing, programs):
    tool = programs / "libnvtx_other_tool.so"
    run = Run(lapwing, programs / "nvtx_script", "+0range", **{VARIABLE: tool})
    assert (run.printed, run.calls, list(run.warnings)) == (["42"], {}, ["nvtx_off"])
    assert str(tool) in run.warnings["nvtx_off"]


@pytest.mark.parametrize("value", ["", "/another/host/lapwing-nvtx.so"])
def test_an_empty_setting_or_our_own_is_no_other_tool(forms, value):
    run = forms("pushes", **{VARIABLE: value})
    assert (run.calls, run.warnings) == (PUSHES, {})


def test_with_recording_off_nvtx_is_left_idle(lapwing, programs):
    run = Run(lapwing, "env", "LAPWING_ENABLE=0", programs / "nvtx_script", "+0range", "-0")
    assert (run.printed, run.calls) == (["-2", "-2"], {})


def test_an_installed_prefix_that_has_moved(build_dir, programs):
    output("cmake", "--install", build_dir, "--prefix", Path("first").resolve())
    prefix = Path("first").rename("moved prefix").resolve()
    module = prefix / "libexec/lapwing/lapwing-nvtx.so"
    assert f"=> {prefix}/" in output("ldd", module)
    assert Run(prefix / "bin/lapwing", programs / "nvtx_forms", "pushes").calls == PUSHES
    module.unlink()
    assert list(Run(prefix / "bin/lapwing", "true").warnings) == ["nvtx_off"]
