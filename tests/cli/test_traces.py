"""Both trace formats, as Perfetto's real trace processor reads them."""

import json
import os
import pty
import random
import re
import resource
import struct
import subprocess
from collections import Counter, namedtuple
from pathlib import Path

import pytest
import trace_processor

SECOND = 10**9
STILL_CLOCK = {"LAPWING_CYCLE_COUNTER": "0"}

Slice = namedtuple("Slice", "name start length depth flags pid tid thread process track")

SLICES = """
select s.name, ts, dur, depth,
    coalesce((select group_concat(substr(key, instr(key, '.') + 1), ' ') from args
              where args.arg_set_id = s.arg_set_id and value_type = 'bool' and int_value), ''),
    pid, tid, thread.name, process.name, track_id
from slice s
left join thread_track on thread_track.id = track_id left join thread using (utid)
left join process_track on process_track.id = track_id
left join process on process.upid = coalesce(thread.upid, process_track.upid)
order by ts, depth, s.name"""
COUNTERS = """
select name, ts, value from counter join process_counter_track t on t.id = track_id order by ts"""
ERRORS = "select name, value from stats where severity != 'info' and value > 0"


@pytest.fixture(scope="module")
def program(compile_c, source_dir):
    return compile_c((source_dir / "tests/cli/programs/traced.c").read_text())


@pytest.fixture
def record(program):
    def run(*arguments, timeline="1M", clock=STILL_CLOCK, **settings):
        settings |= {"LAPWING_OUTPUT": "out", "LAPWING_TIMELINE": timeline, **clock}
        result = subprocess.run(
            [program, *arguments], env=settings, capture_output=True, text=True, check=False
        )
        assert result.returncode in (0, -9), result.stderr
        return result.stdout

    return run


@pytest.fixture(params=["chrome", "perfetto"])
def form(request):
    return request.param


@pytest.fixture
def report(lapwing):
    def run(*options, **how):
        command = [lapwing, "report", "out", *options]
        return subprocess.run(command, capture_output=True, text=True, check=False, **how)

    return run


@pytest.fixture
def load(require, form):
    require(trace_processor.ENGINE and trace_processor.DENO.exists(), "Perfetto: make deps")

    def run(path):
        if form == "chrome":
            json.loads(Path(path).read_bytes().decode(), parse_constant=pytest.fail)
        slices, counters, errors = trace_processor.query(path, SLICES, COUNTERS, ERRORS)
        assert errors == []
        counters = [(name.removesuffix(" value"), *rest) for name, *rest in counters]
        return [Slice(*row) for row in slices], counters

    return run


@pytest.fixture
def trace(report, load, form):
    """trace(*options) gives the slices, the counter values and the warnings of the recording."""

    def run(*options):
        result = report("--format", form, "-o", "trace", *options)
        assert result.returncode == 0, result.stderr
        return (*load("trace"), result.stderr)

    return run


def shapes(slices):
    return [piece[:5] for piece in slices]


EVERYTHING = [
    ("outer", 0, 10 * SECOND + 4100, 0, ""),
    ("net/request", 1000, 3100, 0, ""),
    ("cycle 99", 1000, 1000, 1, ""),
    ("mark", 1500, 0, 2, ""),
    ("cycle 100", 2000, 1000, 1, ""),
    ("mark", 2500, 0, 2, ""),
    ("net/request", 3000, 10 * SECOND + 1100, 0, ""),
    ("abandoned", 4000, 100, 0, "unended"),
    ("long", 4100, 10 * SECOND, 1, ""),
]
DEPTHS = [("depth", 1500, 12.375), ("depth", 2500, 12.5)]


def test_every_kind_of_event_is_on_its_track(record, trace, program):
    pid, worker = map(int, record("everything").split())
    slices, counters, _ = trace()
    assert shapes(slices) == EVERYTHING
    assert counters == DEPTHS
    assert {(piece.pid, piece.process) for piece in slices} == {(pid, f"{program} everything")}
    threads = {piece.name: (piece.tid, piece.thread) for piece in slices}
    assert threads["outer"] == (pid, program.name)
    assert threads["abandoned"] == (worker, "worker")
    assert len({piece.track for piece in slices if piece.name == "net/request"}) == 2


def test_slices_that_share_ticks_nest_as_they_ran(record, trace, form):
    ran = [(name, *map(int, rest)) for name, *rest in map(str.split, record("trees").splitlines())]
    assert len(ran) > 5000
    assert sum(length == 0 for _, _, length, _ in ran) > 500
    shown = [piece[:4] for piece in trace()[0]]
    if form == "chrome":  # JSON has no way to say how deep a slice of no length is.
        ran, shown = ([row if row[2] else row[:3] for row in rows] for rows in (ran, shown))
    assert Counter(shown) == Counter(ran)


def test_a_window_clips_slices_and_carries_counters_in(record, trace):
    record("everything")
    slices, counters, _ = trace("--from", "1.75us", "--to", "3500ns")
    assert shapes(slices) == [
        ("net/request", 1750, 1750, 0, "clipped"),
        ("outer", 1750, 1750, 0, "clipped"),
        ("cycle 99", 1750, 250, 1, "clipped"),
        ("cycle 100", 2000, 1000, 1, ""),
        ("mark", 2500, 0, 2, ""),
        ("net/request", 3000, 500, 0, "clipped"),
    ]
    assert counters == [("depth", 1750, 12.375), ("depth", 2500, 12.5)]


def test_a_killed_program_shows_where_it_was(record, trace):
    record("die")
    assert shapes(trace()[0])[:3] == [
        ("outer", 0, 3000, 0, "unended"),
        ("cycle 70", 1000, 2000, 1, "unended"),
        ("done", 1000, 1000, 2, ""),
    ]


def test_a_forked_child_repeats_nothing_and_shares_the_axis(record, trace):
    parent, child = map(int, record("fork").split())
    assert [(piece.name, piece.start, piece.length, piece.pid) for piece in trace()[0]] == [
        ("around", 0, 1500, parent),
        ("before", 0, 1000, parent),
        ("child", 1000, 500, child),
        ("parent", 1000, 500, parent),
    ]


def test_processes_with_one_pid_stay_apart(record, trace):
    record("names", "one")
    record("names", "two")
    for path in Path("out").iterdir():  # As in two containers.
        with path.open("r+b") as file:
            file.seek(56)
            file.write(struct.pack("<q", 1))
    slices = [piece for piece in trace()[0] if piece.tid]
    assert sorted((piece.name, piece.depth) for piece in slices) == [("one", 0), ("two", 0)]
    first, second = sorted(slices, key=lambda piece: piece.pid)
    assert first.pid == 1
    assert "(pid 1 on " in second.process


def test_any_name_arrives_as_text(record, trace):
    names = [b'"\\\n\x1b[2J', "日本語 🐦".encode(), b"\xff\xc0 \xe6\x97", b"\xff" * 2000]
    record("names", *names)
    slices = trace()[0]
    scopes = [piece.name for piece in slices if piece.tid]
    assert scopes[:3] == ['"\\\n\x1b[2J', "日本語 🐦", "\ufffd\ufffd \ufffd\ufffd"]
    assert re.fullmatch("\ufffd{1024}…[0-9a-f]{8}", scopes[3])
    assert [piece.name for piece in slices if not piece.tid][1] == "日本語 🐦/日本語 🐦"


def test_levels_past_the_viewers_limit_are_left_out_and_named(record, trace):
    record("deep")
    slices, _, warnings = trace()
    levels = [piece[1:4] for piece in slices if piece.name == "level"]
    assert levels == [(depth, 600 - 2 * depth, depth) for depth in range(255)]
    assert "45 events were left out" in warnings
    assert any("too deep" in piece.name for piece in slices)


def test_loss_is_in_the_trace_the_warnings_and_the_json(record, trace, report):
    calls = len(record("trees", timeline="64K").splitlines())
    figures = json.loads(report("--format", "json").stdout)
    lost, until = figures["timeline"]["lost_events"], figures["timeline"]["lost_until_ns"]
    assert sum(name["count"] for name in figures["flat"]) == calls
    slices, _, warnings = trace()
    assert f"lost {lost} of its events" in warnings
    assert (f"Lapwing: the timeline was full and lost {lost} events", 0, until) in [
        piece[:3] for piece in slices
    ]
    assert 0 < lost == calls - (len(slices) - 1)


def test_a_running_program_is_read_from_its_newest_events(program, trace):
    settings = {"LAPWING_OUTPUT": "out", "LAPWING_TIMELINE": "256K"}
    with subprocess.Popen([program, "spin"], env=settings, stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            slices = [piece for piece in trace()[0] if piece.tid]
        finally:
            process.kill()
    assert (slices[0].name, slices[0].flags) == ("forever", "unended")
    assert {piece.name for piece in slices[1:]} <= {"pass", "left", "right"}
    assert all(piece.depth == 1 for piece in slices if piece.name == "pass" and piece.length)


def test_series_are_counter_tracks_without_a_timeline(lapwing, build_dir, trace, report):
    command = [lapwing, "run", "-o", "out", "--", build_dir / "examples" / "resources"]
    subprocess.run(command, capture_output=True, check=True)
    slices, counters, warnings = trace()
    assert slices == []
    assert "has only sampled resources" in warnings
    series = {row["name"]: row for row in json.loads(report("--format", "json").stdout)["series"]}
    assert {name for name, *_ in counters} == {f"{n} ({row['unit']})" for n, row in series.items()}
    assert (series["RSS"]["sampler"], series["tree RSS"]["sampler"]) == ("monitor", "launcher")
    rss = [(time, value) for name, time, value in counters if name == "RSS (bytes)"]
    assert max(value for _, value in rss) == series["RSS"]["peak"] > 60 << 20

    (before, value), (after, _) = rss[len(rss) // 2], rss[len(rss) // 2 + 1]
    window = trace("--from", f"{before + 1}ns", "--to", f"{after}ns")[1]
    assert [row for row in window if row[0] == "RSS (bytes)"] == [
        ("RSS (bytes)", before + 1, value)
    ]


def test_the_example_agrees_with_its_report(lapwing, build_dir, trace, report):
    command = [lapwing, "run", "-o", "out", "--timeline", "--", build_dir / "examples" / "timeline"]
    summary = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "lapwing report out --format perfetto" in summary
    slices, counters, warnings = trace()
    assert warnings == ""
    assert len([name for name, *_ in counters if not name.startswith(("tree ", "gpu "))]) == 40
    for row in json.loads(report("--format", "json").stdout)["scopes"]:
        if row["path"][-1] in ("format", "sort"):
            lengths = [piece.length for piece in slices if piece.name == row["path"][-1]]
            assert len(lengths) == 40
            assert {piece.depth for piece in slices if piece.name == row["path"][-1]} == {1}
            assert min(lengths) >= row["min_ns"] - 1
            assert max(lengths) <= row["max_ns"] + 1
    assert len(trace_processor.query("batches.pftrace", SLICES)[0]) == len(slices)


def test_an_empty_trace_is_valid_and_says_why(record, trace, report):
    record("everything", timeline="")
    slices, counters, warnings = trace()
    assert (slices, counters) == ([], [])
    assert "the timeline was off" in warnings
    assert json.loads(report("--format", "json").stdout)["timeline"] is None


def test_a_window_past_the_end_says_so(record, report):
    record("everything")
    assert "lasted 10.0 s" in report("--format", "chrome", "--from", "1min").stderr


def test_a_program_saves_its_own_trace_in_any_locale(record, load, form, comma_locale):
    assert record("save", "saved", form, **comma_locale).endswith(", saved\n")
    slices, counters = load("saved")
    assert (shapes(slices), counters) == (EVERYTHING, DEPTHS)


def test_a_program_that_records_nothing_saves_an_empty_trace(record, load, form):
    assert record("save", "saved", form, LAPWING_ENABLE="0").endswith("saved\n")
    assert load("saved") == ([], [])


def test_a_trace_saved_to_standard_output_keeps_the_hosts_log(program):
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        command = [program, "save", "/dev/stdout", "chrome"]
        subprocess.run(command, env={"LAPWING_TIMELINE": "1M"}, stdout=log, check=True)
    log = Path("log").read_text()
    assert log.startswith("earlier\n")
    assert "traceEvents" in log
    assert log.endswith("saved\n")


def test_a_failed_write_leaves_the_old_file(record, report, program, form):
    record("everything")
    Path("trace").write_text("old")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    result = report("--format", form, "-o", "trace", preexec_fn=limit)
    assert (result.returncode, result.stderr) == (
        2,
        "lapwing: cannot write trace: File too large\n",
    )
    saved = subprocess.check_output(
        [program, "save", "trace", form], env={"LAPWING_TIMELINE": "1M"}, preexec_fn=limit
    )
    assert saved.endswith(b"File too large\n")
    assert Path("trace").read_text() == "old"
    assert sorted(os.listdir()) == ["out", "trace"]


def test_a_damaged_timeline_gives_a_valid_trace_or_an_error(record, report):
    record("everything", timeline="64K")
    (path,) = Path("out").iterdir()
    sound = path.read_bytes()
    words = [at for at in range(0, len(sound), 4) if any(sound[at : at + 4])]
    generator = random.Random(1)
    for _ in range(150):
        damaged = bytearray(sound)
        for at in generator.sample(words, 6):
            damaged[at : at + 4] = generator.choice([generator.randbytes(4), b"\xff" * 4, bytes(4)])
        path.write_bytes(damaged)
        result = report("--format", "chrome", timeout=20)
        assert result.returncode in (0, 2)
        assert result.returncode or json.loads(result.stdout, parse_constant=pytest.fail)


def test_a_binary_trace_is_refused_on_a_terminal(record, lapwing):
    record("everything")
    screen, terminal = pty.openpty()
    command = [lapwing, "report", "out", "--format", "perfetto"]
    result = subprocess.run(command, stdout=terminal, stderr=subprocess.PIPE, check=False)
    os.close(screen)
    os.close(terminal)
    assert result.returncode == 2
    assert b"save it with -o FILE" in result.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("report --from 1s", "need --format perfetto or chrome"),
        ("report --format json --to 1s", "need --format perfetto or chrome"),
        ("report --format chrome --from 2", "such as 1.5s, not '2'"),
        ("report --format chrome --to -1s", "not '-1s'"),
        ("report --format chrome --to 1,5s", "not '1,5s'"),
        ("report --format chrome --from 2s --to 2000ms", "--to must be later"),
        ("report --format chrome --depth 2", "only --from and --to"),
        ("run --timeline=1K -- true", "from 64K to 7G"),
        ("run --timeline 64M -- true", "--timeline=64M"),
        ("bench --timeline=big model.onnx", "from 64K to 7G"),
    ],
)
def test_bad_options_are_explained(lapwing, words, message):
    result = subprocess.run([lapwing, *words.split()], capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert message in result.stderr
    assert os.listdir() == []


def test_bench_keeps_each_run_of_a_model(lapwing, source_dir, require, report):
    model = source_dir / ".deps" / "models" / "resnet50.onnx"
    runtime = source_dir / ".deps/onnxruntime"
    require(model.exists() and runtime.exists(), "ONNX Runtime and ResNet-50")
    options = ["-o", "out", "--timeline=1M", "--runs", "3", "--warmup", "1"]
    subprocess.run([lapwing, "bench", *options, model], capture_output=True, check=True)
    events = json.loads(report("--format", "chrome").stdout)["traceEvents"]
    names = Counter(event["name"] for event in events)
    assert (names["load"], names["warmup"], names["execute"]) == (1, 1, 3)
