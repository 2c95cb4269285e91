"""`lapwing bench` sets models against each other: their times, memory, outputs and operators."""

import csv
import json
import math
import os
import re
import signal
import subprocess
from pathlib import Path

import jsonschema
import pytest
from test_bench_failures import wait_until
from test_bench_support import (
    FLOAT,
    INT64,
    TensorProto,
    accepting,
    bench_fixture,  # noqa: F401
    helper,
    lookup,
    node,
    np,
    save,
    tensor,
)

MIB = 2**20


@pytest.fixture
def compare(bench, source_dir):
    """Gives the JSON report, checked against its schema, with the text's words as "text"."""
    schema = json.loads((source_dir / "docs" / "report.schema.json").read_text())

    def run(*arguments):
        result = bench.run("-o", "out", "--append", *arguments)
        assert result.returncode == 0, result.stderr
        report = bench.saved_report("out")
        jsonschema.validate(report, schema)
        return report | {"text": " ".join(result.stdout.split())}

    return run


def products(count, path, size=128):
    """A chain of matrix products, whose nodes are called step0, step1 and so on."""
    names = ["x"] + [f"y{i}" for i in range(count)]
    nodes = [node("MatMul", [names[i], "x"], [names[i + 1]], f"step{i}") for i in range(count)]
    return save(nodes, [tensor("x", FLOAT, [size, size])], path=path)


def giving(path, **outputs):
    """A model whose outputs are these arrays, or pairs of an array and a type to cast it to."""
    nodes, constants = [], {}
    for name, given in outputs.items():
        values, to = given if isinstance(given, tuple) else (given, None)
        constants[f"{name} values"] = values
        inputs = [f"{name} values"]
        nodes.append(
            node("Cast", inputs, [name], to=to) if to else node("Identity", inputs, [name])
        )
    return save(nodes, [], constants, path=path)


def counts(report):
    return {tuple(scope["path"]): scope["count"] for scope in report["scopes"]}


def types(operator_pass):
    return {entry["name"]: entry for entry in operator_pass["types"]}


@pytest.mark.alone
def test_two_models_get_a_verdict_from_several_processes_each(compare):
    report = compare("--runs", "30", products(1, "a.onnx"), products(16, "b.onnx"))
    assert report["comparison"]["verdict"] == "slower"
    assert report["comparison"]["ratio"] > 4
    assert len(report["processes"]) == 12
    assert {process["state"] for process in report["processes"]} == {"exited"}
    runs = {(phase["candidate"], phase["name"]): phase["runs"] for phase in report["phases"]}
    each = {"load": 6, "prepare": 6, "warmup": 6, "execute": 30}
    assert runs == {(model, name): each[name] for model in ["a.onnx", "b.onnx"] for name in each}
    assert counts(report)["a.onnx", "execute"] == counts(report)["b.onnx", "execute"] == 30
    assert ("execute",) not in counts(report)
    assert report["operators"] == []


def test_a_model_against_itself_is_kept_apart(compare):
    report = compare(products(1, "a.onnx", size=4), "a.onnx")
    names = [phase["candidate"] for phase in report["phases"] if phase["name"] == "execute"]
    assert sorted(names) == ["a.onnx", "a.onnx #2"]
    assert "Its outputs are identical." in report["text"]


def test_the_change_in_peak_memory_and_a_csv_row_for_each(bench, compare):
    nodes = [node("Tile", ["x", "times"], ["wide"]), node("ReduceMax", ["wide"], ["y"])]
    for times in [1, 16]:
        save(nodes, [tensor("x", FLOAT, [MIB])], {"times": [times]}, path=f"{times}.onnx")
    report = compare("--session-option", "enable_cpu_mem_arena=0", "1.onnx", "16.onnx")
    assert report["comparison"]["peak_rss_change_bytes"] / MIB == pytest.approx(60, abs=12)
    saved = [bench.lapwing, "report", "out", "--view", "summary", "--format", "csv"]
    rows = list(csv.DictReader(subprocess.check_output(saved, text=True).splitlines()))
    assert [(row["candidate"], row["model"], row["execute_runs"]) for row in rows] == [
        ("1.onnx", "1.onnx", "2"),
        ("16.onnx", "16.onnx", "2"),
    ]
    small, large = (int(row["overall_hwm_bytes"]) / MIB for row in rows)
    assert large - small == pytest.approx(60, abs=12)


@pytest.mark.parametrize("sweep", ["n=1..2", "shape:x=[1, 3], [2, 3]"])
def test_a_sweep_takes_a_range_or_shapes_in_brackets(compare, sweep):
    report = compare("--sweep", sweep, accepting(tensor("x", FLOAT, ["n", 3])))
    shapes = [fact["value"][:11] for fact in report["facts"] if fact["key"] == "input x"]
    assert shapes == ["float32 1x3", "float32 2x3"]


def test_a_sweep_gives_each_candidate_its_own_facts(compare):
    report = compare("--sweep", "n=1,2,4", accepting(tensor("x", FLOAT, ["n"])))
    shapes = {f["candidate"]: f["value"][:9] for f in report["facts"] if f["key"] == "input x"}
    assert shapes == {f"n={n}": f"float32 {n}" for n in [1, 2, 4]}
    assert {"key": "threads", "value": "1"} in report["facts"]
    assert [(phase["name"], phase["candidate"]) for phase in report["phases"]] == [
        (name, f"n={n}") for name in ["load", "prepare", "warmup", "execute"] for n in [1, 2, 4]
    ]
    assert "PSS start" not in report["text"]
    reasons = [output["unknown"]["max_difference"] for output in report["outputs"]]
    assert reasons == ["the two have different inputs"] * 2


def test_long_names_stay_apart_in_the_table_of_phases(bench):
    model = accepting(tensor("x", FLOAT, ["n"]))
    result = bench.run("--name", "m" * 80, "--sweep", "n=1,2", "--format", "markdown", model)
    assert all(f"load (…{'m' * 45} n={n})" in result.stdout for n in [1, 2])


@pytest.mark.alone
def test_a_spinning_pool_is_named_with_its_remedy(compare):
    def spinning(*flags):
        report = compare("--threads", "2", *flags, products(2, "a.onnx", size=256))
        return [w["message"] for w in report["warnings"] if "spin" in w["code"]]

    assert spinning("--session-option", "session.intra_op.allow_spinning=0") == []
    # A busy machine can keep the spinning thread from the CPU while it is watched.
    (message,) = next(filter(None, (spinning() for _ in range(10))))
    assert "session.intra_op.allow_spinning=0" in message


def test_outputs_of_each_kind(compare):
    nan, inf = math.nan, math.inf
    ramp = np.arange(10000, dtype=np.float32)
    first = giving(
        "a.onnx",
        out_real=np.float32([1, -2, 3, nan, inf, nan, 5]),
        out_half=np.float32([0.1, -1000.3, 6e-8, -inf]),
        out_whole=np.int64([2**62, -5]),
        out_bytes=np.int8([-128, 127]),
        out_long=ramp,
        out_lost=np.float32([nan]),
        out_flags=np.array([True, False]),
    )
    second = giving(
        "b.onnx",
        out_flags=np.array([True, True]),
        out_real=np.float32([1, -2.5, 4, nan, inf, 1, -inf]),
        out_half=np.float16([0.1, -1000.3, 6e-8, -inf]),
        out_whole=np.int64([2**62 + 1, 5]),
        out_bytes=np.uint8([255, 127]),
        out_long=np.where(ramp == 9000, 0, ramp),
        out_lost=np.float32([0]),
    )
    report = compare(first, second)
    keys = ["elements", "different", "nonfinite", "max_difference", "mean_difference"]
    found = {output["name"]: [output[key] for key in keys] for output in report["outputs"]}
    rounded = np.float64(np.float16([0.1, -1000.3, 6e-8])) - np.float32([0.1, -1000.3, 6e-8])
    assert found == {
        "out_real": [7, 4, 2, 1, 0.5],
        "out_half": pytest.approx([4, 3, 0, max(abs(rounded)), np.mean(abs(rounded))]),
        "out_whole": [2, 2, 0, 10, 5.5],
        "out_bytes": [2, 1, 0, 383, 191.5],
        "out_long": pytest.approx([10000, 1, 0, 9000, 0.9]),
        "out_lost": [1, 1, 1, None, None],
        "out_flags": [2, 1, 0, 1, 0.5],
    }
    assert "Its outputs differ by a NaN or an infinity in 3 elements." in report["text"]


@pytest.mark.parametrize("name", ["BFLOAT16", "FLOAT8E4M3FN", "FLOAT8E5M2", "FLOAT8E5M2FNUZ"])
def test_narrow_reals_are_read_exactly(compare, name):
    values = np.float32([0, -0.125, 1.5, 448, math.nan])
    narrow = giving("b.onnx", y=(values, getattr(TensorProto, name)))
    (output,) = compare("--optimize", "none", giving("a.onnx", x=values), narrow)["outputs"]
    assert (output["elements"], output["different"]) == (5, 0)


def test_outputs_that_do_not_match_say_why(compare):
    words = np.array(["a"], dtype=object)
    first = giving("a.onnx", out_shape=np.zeros(2), out_words=words, out_old=np.zeros(1))
    second = giving("b.onnx", out_shape=np.zeros((1, 2)), out_words=words, out_new=np.zeros(1))
    report = compare(first, second)
    assert {o["name"]: o["unknown"]["mean_difference"] for o in report["outputs"]} == {
        "out_shape": "its shape is 1x2, and the first candidate's is 2",
        "out_words": "it is not a tensor of numbers in both",
        "out_new": "the first candidate has no output of this name",
        "out_old": "only the first candidate has this output",
    }
    assert "its shape is 1x2" in report["text"]
    assert "identical" not in report["text"]


def test_outputs_without_a_finite_number_are_not_called_identical(compare):
    report = compare(*(giving(name, out=np.full(2, np.nan)) for name in ("a.onnx", "b.onnx")))
    assert "Its outputs hold no finite number to compare." in report["text"]


def test_a_run_of_microseconds_is_not_charged_for_the_cpu_clock(bench):
    report = bench.report("--runs", "200", giving("a.onnx", out=np.zeros(1)))
    assert report["benchmarks"][0]["candidates"][0]["cpu_cores"] < 1.15


def test_operators_are_scopes_from_a_pass_of_their_own(bench, compare):
    report = compare("--operators", "--timeline", products(3, "a.onnx"))
    (profiled,) = report["operators"]
    runs = profiled["runs"]
    assert 3 <= runs <= 25
    assert counts(report)["operators", "MatMul"] == 3 * runs
    assert [counts(report)["operators", "MatMul", f"step{i}"] for i in range(3)] == [runs] * 3
    assert [(p["name"], p["runs"]) for p in report["phases"]] == [
        ("load", 1),
        ("prepare", 1),
        ("warmup", 1),
        ("execute", 2),
    ]
    (whole,) = (scope for scope in report["scopes"] if scope["path"] == ["operators"])
    assert profiled["profiled_min_ns"] == pytest.approx(whole["min_ns"], rel=0.01)
    assert profiled["profiled_min_ns"] / 2 < types(profiled)["MatMul"]["time_ns"] < whole["max_ns"]
    ratio = profiled["profiled_min_ns"] / profiled["unprofiled_min_ns"]
    assert profiled["overhead"] == pytest.approx(ratio - 1, abs=1e-3)
    assert re.search(r"Operators .* MatMul 3 .* overhead was about -?\d+%", report["text"])
    view = subprocess.check_output([bench.lapwing, "report", "out", "--view", "benchmarks"])
    assert b"MatMul" in view
    assert {path.suffix for path in Path("out").iterdir()} == {".lapwing"}
    assert sorted(os.listdir()) == ["a.onnx", "out"]

    trace = subprocess.check_output([bench.lapwing, "report", "out", "--format", "chrome"])
    events = [event for event in json.loads(trace)["traceEvents"] if event["ph"] in "BX"]
    starts = {name: [e["ts"] for e in events if e["name"] == name] for name in ["execute", "step0"]}
    assert len(starts["step0"]) == runs
    assert max(starts["execute"]) < min(starts["step0"])
    assert max(starts["step0"]) * 1000 < report["usage"]["wall_ns"] + 10**9


def test_a_subgraph_counts_once(compare):
    shape = [128, 128]
    body = helper.make_graph(
        [node("MatMul", ["in", "x"], ["next"], "inner"), node("Identity", ["go"], ["again"])],
        "body",
        [tensor("i", INT64, []), tensor("go", TensorProto.BOOL, []), tensor("in", FLOAT, shape)],
        [tensor("again", TensorProto.BOOL, []), tensor("next", FLOAT, shape)],
    )
    nodes = [
        node("Loop", ["turns", "", "x"], ["looped"], "repeat", body=body),
        node("MatMul", ["looped", "x"], ["y"], "outer"),
    ]
    report = compare("--operators", save(nodes, [tensor("x", FLOAT, shape)], {"turns": 9}))
    (profiled,) = report["operators"]
    assert counts(report)["operators", "Loop", "repeat", "MatMul", "inner"] == 9 * profiled["runs"]
    assert counts(report)["operators", "MatMul"] == profiled["runs"]
    assert types(profiled)["MatMul"]["calls"] == 10
    assert types(profiled)["Loop"]["time_ns"] < types(profiled)["MatMul"]["time_ns"]


def test_a_name_that_breaks_the_profilers_json(compare):
    name = 'a "b"\\ \n{"c" : é},'
    model = save([node("Neg", ["x"], ["y"], name)], [tensor("x", FLOAT, [4])])
    assert counts(compare("--operators", model))["operators", "Neg", name] >= 3


def test_parallel_nodes_are_timed_in_turn(compare):
    flags = ["--operators", "--session-option", "execution_mode=parallel"]
    report = compare(*flags, products(2, "a.onnx"))
    assert "operators_sequential" in [warning["code"] for warning in report["warnings"]]


def test_the_operators_behind_a_change_are_named(compare):
    inputs = [tensor("x", FLOAT, [256, 256])]
    first = save([node("Neg", ["x"], ["t"]), node("Abs", ["t"], ["y"])], inputs, path="a.onnx")
    second = save([node("MatMul", ["x", "x"], ["t"]), node("Abs", ["t"], ["y"])], inputs)
    report = compare("--operators", "--runs", "30", first, second)
    changes = types(report["operators"][1])
    assert {name: entry["presence"] for name, entry in changes.items()} == {
        "MatMul": "added",
        "Neg": "removed",
        "Abs": None,
    }
    assert changes["Neg"]["change_ns"] == -types(report["operators"][0])["Neg"]["time_ns"]
    assert re.search(r"changed most (is|are) MatMul \(added, \+", report["text"])
    assert compare(first, second)["operators"] == []  # The appended run has none.


def test_a_failure_names_its_candidate(bench):
    good = accepting(tensor("index", INT64, []), path="good.onnx")
    message = bench.error("--range", "index=10", good, lookup())
    assert message.startswith(
        "lapwing: while running model.onnx:\nlapwing: the warmup phase failed"
    )


def test_a_pipe_cannot_feed_several_workers(bench):
    os.mkfifo("pipe")
    assert "save it as a file" in bench.error("--operators", "--input", "index=pipe", lookup())


def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


@pytest.fixture
def rivals(bench):
    """A comparison with very many runs left, in a process group of its own, and its workers."""
    command = bench.command("-o", "out", "--runs", "1000000", products(8, "a.onnx"), "a.onnx")

    def has_runs():
        assert process.poll() is None, process.stderr.read()
        command = [bench.lapwing, "report", "out", "--format", "json"]
        report = json.loads(
            subprocess.run(command, capture_output=True, check=False).stdout or "{}"
        )
        return sum(p["name"] == "execute" and p["runs"] > 1 for p in report.get("phases", [])) == 2

    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        # A suite that runs in a script's background ignores it, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        try:
            wait_until(has_runs)
            yield process, [each["pid"] for each in bench.saved_report("out")["processes"]]
        finally:
            process.kill()


def test_an_idle_worker_is_stopped_and_stays_so_through_job_control(rivals):
    process, workers = rivals
    for _ in range(5):
        os.killpg(process.pid, signal.SIGTSTP)
        wait_until(lambda: state(process.pid) == "T")
        wait_until(lambda: "T" in map(state, workers))
        os.killpg(process.pid, signal.SIGCONT)
        for worker in workers:
            wait_until(lambda pid=worker: state(pid) != "T")


def test_an_interrupt_ends_every_worker_and_keeps_the_runs(bench, rivals):
    process, workers = rivals
    os.killpg(process.pid, signal.SIGINT)
    errors = process.communicate(timeout=60)[1]
    assert process.returncode == 2
    assert "stopped in the execute phase: Interrupt" in errors
    assert set(map(state, workers)) == {"Z"}
    assert bench.saved_report("out")["comparison"]["rounds"] > 0


def test_no_stopped_worker_outlives_a_killed_command(rivals):
    process, workers = rivals
    process.kill()
    wait_until(lambda: set(map(state, workers)) == {"Z"})


def test_a_real_model_against_its_quantised_copy(compare, source_dir, require):
    folder = source_dir / ".deps" / "models"
    models = [folder / f"all-MiniLM-L6-v2{suffix}.onnx" for suffix in ["", "-quantized"]]
    require(all(model.exists() for model in models), "all-MiniLM-L6-v2 and its copy (make deps)")
    report = compare("--operators", "--runs", "12", "--dim", "sequence_length=32", *models)
    comparison = report["comparison"]
    assert 0.05 < comparison["ratio"] < 3  # It depends on the processor's integer instructions.
    assert comparison["low"] < comparison["ratio"] < comparison["high"]
    assert comparison["peak_rss_change_bytes"] < -40 * MIB
    (output,) = report["outputs"]
    assert (output["name"], output["elements"]) == ("last_hidden_state", 32 * 384)
    assert 0 < output["mean_difference"] < output["max_difference"]
    assert output["mean_difference"] < output["base_mean_magnitude"]
    changes = types(report["operators"][1])
    assert changes["MatMul"]["change_ns"] < 0
    assert "MatMul" in list(changes)[:3]
    assert any("Quant" in name and entry["presence"] == "added" for name, entry in changes.items())
    for words in ["Its peak memory is", "Its outputs differ by at most", "Operators of"]:
        assert words in report["text"]


def test_a_gate_says_how_far_the_outputs_differ(bench):
    def notes(values):
        models = giving("old.onnx", y=np.float32([1, 2])), giving("new.onnx", y=np.float32(values))
        found = json.loads(bench.run("--fail-above", "3%", "--format", "json", *models).stdout)
        return [each["message"] for each in found["warnings"] if each["code"] == "outputs_differ"]

    assert notes([1, 2]) == []
    assert notes([1, 4]) == ['The outputs of "new.onnx" differ from the base\'s by at most 2.']
    assert "by a NaN or an infinity" in notes([1, np.nan])[0]


@pytest.mark.alone
def test_a_gate_names_the_operator_and_a_saved_benchmark_gives_the_same(bench, lapwing):
    models = products(1, "old.onnx"), products(40, "new.onnx")
    flags = ("--fail-above", "3%", "--format", "json")
    result = bench.run("--runs", "30", "-o", "out", *flags, *models)
    assert result.returncode == 1, result.stderr
    found = json.loads(result.stdout)
    assert (found["comparison"]["name"], found["comparison"]["paired"]) == ("execute", True)
    assert "MatMul" in found["causes"][0]["name"]
    verdict = bench.saved_report("out")["comparison"]
    assert found["comparison"]["ratio"] == pytest.approx(verdict["ratio"], rel=1e-3)
    later = subprocess.run([lapwing, "compare", "out", *flags], capture_output=True, check=False)
    assert (later.returncode, json.loads(later.stdout)) == (1, found)
    excused = subprocess.run([*later.args, "--ignore=*MatMul*"], capture_output=True, check=False)
    assert [
        row["limit"] > 3 for row in json.loads(excused.stdout)["phases"] if row["name"] == "execute"
    ] == [True]
