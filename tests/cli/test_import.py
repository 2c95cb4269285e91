"""lapwing import: the Chrome trace format, and what the command does with its files."""

import gzip
import json
import os
import random
import resource
import signal
import subprocess
import zlib
from pathlib import Path

import pytest
from trace_files import call, paths, report, save, timeline, training

pytestmark = pytest.mark.usefixtures("yajl")


def event(phase, name, at, tid=1, **more):
    return {"ph": phase, "name": name, "pid": 1, "tid": tid, "ts": at} | more


def write(events, name="trace.json"):
    Path(name).write_text(events if isinstance(events, str) else json.dumps(events))
    return name


def run(lapwing, *words, **options):
    return subprocess.run([lapwing, *words], capture_output=True, text=True, check=False, **options)


def totals(lapwing, trace):
    found = paths(report(lapwing, trace))
    return {path: (row["count"], row["total_ns"]) for path, row in found.items()}


def warnings(result):
    return {each["code"]: each["message"] for each in result["warnings"]}


TWO = [call("outer", 10, 100), call("inner é", 20, 30)]
LIST = json.dumps(TWO, ensure_ascii=False)
FORMS = {
    "array": LIST.encode(),
    "object": f'{{"a": [{{"traceEvents": 1}}], "traceEvents": {LIST}, "b": {{}}}}'.encode(),
    "no last bracket": LIST[:-1].encode(),
    "a comma and no bracket": LIST[:-1].encode() + b",\n",
    "a comma and a bracket": LIST[:-1].encode() + b",\n]\n",
    "a comma in an object": f'{{"traceEvents": {LIST[:-1]},], "b": 1}}'.encode(),
    "gzip": gzip.compress(LIST.encode()),
    "two gzip members": gzip.compress(LIST[:50].encode()) + gzip.compress(LIST[50:].encode()),
    "byte order mark": LIST.encode("utf-8-sig"),
    "utf-16": LIST.encode("utf-16"),
    "sorted keys, CRLF": json.dumps(TWO, indent=1, sort_keys=True).replace("\n", "\r\n").encode(),
    "numbers as text": json.dumps(
        [each | {key: str(each[key]) for key in ("ts", "dur", "pid")} for each in TWO]
    ).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_file_gives_the_same(lapwing, form):
    Path("trace").write_bytes(FORMS[form])
    assert totals(lapwing, "trace") == {"outer": (1, 100_000), "outer/inner é": (1, 30_000)}
    assert report(lapwing, "trace")["warnings"] == []


def test_a_pipe_is_read(lapwing):
    assert run(lapwing, "import", "-o", "out", "-", input=LIST).returncode == 0
    assert len(totals(lapwing, "out")) == 2


@pytest.mark.parametrize(
    ("text", "ns"),
    [
        ("0.001", 1),
        ("1e-3", 1),
        ("1.2345", 1235),
        ("1.2344", 1234),
        ("0.0004", 0),
        ("0e99", 0),
        ("12E+2", 1_200_000),
        ("123456e-5", 1235),
        ("5e-4", 1),
        ("5e-5", 0),
        ("0.000012e6", 12_000),
    ],
)
def test_a_length_is_rounded_to_the_nanosecond(lapwing, text, ns):
    assert totals(lapwing, write(f'[{{"ph":"X","name":"a","ts":-5,"dur":{text}}}]'))["a"] == (1, ns)


def test_dates_keep_their_nanoseconds(lapwing):
    edges = [("B", "a", 47), ("E", "a", 50), ("B", "b", 51), ("E", "b", 999)]
    text = ",".join('{"ph":"%s","name":"%s","ts":1712195495519689.%03d}' % edge for edge in edges)  # noqa: UP031
    assert totals(lapwing, write(f"[{text}]")) == {"a": (1, 3), "b": (1, 948)}
    assert timeline(lapwing, "trace.json") == [("a", 0, 3), ("b", 4, 948)]
    result = report(lapwing, "trace.json")
    assert result["usage"]["wall_ns"] == result["processes"][0]["wall_ns"] == 952


def random_calls(choices, start, end, path, expected, tid):
    """Nested calls with distinct times, each as one event or as two."""
    count = min(choices.randrange(4) + 2 * (not path), (end - start - 1) // 2)
    marks = sorted(choices.sample(range(start + 1, end), 2 * count))
    for begin, finish in zip(marks[::2], marks[1::2], strict=True):
        name = choices.choice("abc")
        calls, ns = expected.get(inner := f"{path}/{name}".lstrip("/"), (0, 0))
        expected[inner] = calls + 1, ns + (finish - begin) * 1000
        if choices.random() < 0.5:
            yield event("X", name, begin, tid, dur=finish - begin)
        else:
            yield from [event("B", name, begin, tid), event("E", "", finish, tid)]
        if len(inner) < 12:
            yield from random_calls(choices, begin, finish, inner, expected, tid)


@pytest.mark.parametrize(("seed", "threads"), [(1, 1), (2, 3), (3, 10), (4, 1500)])
def test_the_order_of_events_does_not_matter(lapwing, seed, threads):
    """The last has enough events of each sort to be sorted on disk."""
    choices, expected = random.Random(seed), {}
    events = [
        e for tid in range(threads) for e in random_calls(choices, 0, 10**9, "", expected, tid)
    ]
    assert threads < 100 or len(events) > 3 * 2**16
    choices.shuffle(events)
    assert totals(lapwing, write(events)) == expected
    assert len(timeline(lapwing, "trace.json")) == sum(calls for calls, _ in expected.values())


@pytest.mark.parametrize("indent", [None, 1])
def test_a_long_file_is_not_split_where_text_only_looks_like_an_event(lapwing, indent):
    """Its blocks are parsed on several threads, each from a guess at where an event ends."""
    decoys = [call("decoy", 0, 1)] * 3
    events = [
        call("a", 9 * n, 2, "io", inner=decoys[: n % 4], text="},{" * (n % 3))
        for n in range(12_000)
    ]
    events[5000:5000] = [7, event("C", "queue", 0, args={"value": 3})]
    text = json.dumps({"traceEvents": events, "others": decoys * 3000}, indent=indent)
    result = report(lapwing, write(text))
    assert [(row["name"], row["count"]) for row in result["scopes"]] == [("a", 12_000)]
    assert result["counters"][0]["last"] == 3
    assert "1 item " in warnings(result)["skipped_events"]
    fault = text.index(" 90000,")
    refusal = run(lapwing, "report", write(text[:fault] + "oops" + text[fault:])).stderr
    assert f"line {text.count(chr(10), 0, fault) + 1}," in refusal


@pytest.mark.parametrize("line_break", ["\n", "\r\n", " \n \n\t"])
def test_a_long_indented_file_keeps_the_spaces_in_its_names(lapwing, line_break):
    names = ["  a", "a   b", "a\n  b", "a\n b"]
    events = [call(names[n % 4], 9 * n, 2) for n in range(20_000)]
    expected = totals(lapwing, write(events))
    assert [calls for calls, _ in expected.values()] == [5000] * 4
    text = json.dumps(events, indent=4).replace("\n", line_break)
    assert totals(lapwing, write(text)) == expected
    fault = text.index("a   b", len(text) // 2) + 1
    refusal = run(lapwing, "report", write(text[:fault] + "\n" + text[fault:])).stderr
    assert "invalid character inside string" in refusal
    assert f"line {text.count(chr(10), 0, fault) + 1}," in refusal


def among_its_like(name, length):
    """One event deep in a long file, with others that differ from it only in their values."""
    line = '{{"ph": "X", "name": {}, "pid": 1, "tid": 1, "ts": {}, "dur": {}}}'
    lines = [line.format('"a long name"', 100 * n, 2) for n in range(20_000)]
    lines[10_000] = line.format(name, 1_000_000, length)
    return write("[" + ",\n".join(lines) + "]")


@pytest.mark.parametrize(
    ("name", "length"),
    [(r'"a \"long\" name"', "2.5"), (r'"\u00e9"', "25e-1"), ('"é}, {"', '"2.5"'), ("7", "2.500")],
)
def test_an_odd_value_among_events_of_one_layout_is_read(lapwing, name, length):
    assert totals(lapwing, among_its_like(name, length)) == {
        "a long name": (19_999, 39_998_000),
        str(json.loads(name)): (1, 2500),
    }


@pytest.mark.parametrize(
    ("name", "length"),
    [('"a"', bad) for bad in ["02", "2.", ".5", "-", "+2", "2.5.1", "2 2", ""]]
    + [(bad, "2") for bad in ['"a\tlong name"', '"a\t"', r'"a \long name"', r'"a\"', '"a"b"']],
)
def test_a_fault_among_events_of_one_layout_is_found(lapwing, name, length):
    refusal = run(lapwing, "report", among_its_like(name, length)).stderr
    assert "is not valid JSON: line 10001," in refusal


def test_more_layouts_than_are_remembered_are_read(lapwing):
    choices = random.Random(1)
    events = []
    for n in range(6000):
        args = {
            f"k{choices.randrange(20)}": choices.choice([1, "", None, [True, {}]]) for _ in "abc"
        }
        events.append(call("a", 9 * n, 2, **args, long=[0] * (n % 300)))
    assert totals(lapwing, write(events)) == {"a": (6000, 12_000_000)}


@pytest.mark.parametrize("order", [1, -1], ids=["as they begin", "as they end"])
def test_calls_with_equal_times_nest_as_the_tracer_writes_them(lapwing, order):
    first, same = [call("a", 0, 9), call("b", 1, 2)], [call("out", 10, 5), call("in", 10, 5)]
    assert "out/in" in totals(lapwing, write(same[::order] + first[::order]))


def test_rounding_neither_splits_a_child_off_nor_nests_a_neighbour(lapwing):
    events = [call("a", 0, 10), call("child", 5, 6), call("b", 20, 10), call("next", 29.5, 10)]
    assert list(totals(lapwing, write(events))) == ["a", "a/child", "b", "next"]
    assert report(lapwing, "trace.json")["warnings"] == []


def whole_times(result):
    return {row["name"]: row["total_ns"] / 1000 for row in result["flat"]}


def test_calls_that_overlap_keep_their_lengths(lapwing):
    result = report(lapwing, write([call("a", 0, 100), call("b", 50, 100)]))
    assert whole_times(result) == {"a": 100, "b": 100}
    assert "1 call " in warnings(result)["overlapping_calls"]
    assert timeline(lapwing, "trace.json") == [("a", 0, 100_000), ("b", 50_000, 100_000)]


def test_calls_that_overlap_share_the_time_that_their_parent_has(lapwing):
    events = [call("loop", 0, 180), call("a", 5, 100), call("b", 50, 100), call("in", 120, 10)]
    result = report(lapwing, write([*events, call("alone", 155, 20)]))
    assert {
        path: (row["total_ns"], row["shared_ns"], row["max_ns"], row["estimated"])
        for path, row in paths(result).items()
    } == {
        "loop": (180_000, 0, 180_000, False),
        "loop/a": (80_000, 20_000, 100_000, True),
        "loop/b": (80_000, 20_000, 100_000, True),
        "loop/b/in": (10_000, 0, 10_000, False),
        "loop/alone": (20_000, 0, 20_000, False),
    }
    assert whole_times(result) == {"loop": 180, "a": 100, "b": 100, "in": 10, "alone": 20}
    Path("saved.json").write_text(json.dumps(result))
    for view in ("tree", "flat", "sums"):
        text = run(lapwing, "report", "trace.json", "--view", view).stdout
        assert run(lapwing, "report", "saved.json", "--view", view).stdout == text
        assert ("~80.0 µs" in text and "~ total: lowered to fit" in text) == (view != "flat")


def test_top_fits_calls_that_overlap_in_their_parent(lapwing):
    write([call("loop", 0, 200), call("a", 0, 150), call("b", 50, 150)])
    assert run(lapwing, "import", "-o", "out", "trace.json").returncode == 0
    rows = [line.split() for line in run(lapwing, "top", "out").stdout.splitlines()]
    assert sorted(row[-4] for row in rows if row[:1] == ["loop"]) == ["100%", "~50.0%", "~50.0%"]


def test_neighbours_that_overlap_by_rounding_do_not_lengthen_their_parent(lapwing):
    write([call("loop", 0, 101), *(call("op", 2 * n, 3) for n in range(50))])
    assert totals(lapwing, "trace.json") == {"loop": (1, 101_000), "loop/op": (50, 101_000)}


def test_a_call_that_never_ended_stays_inside_its_parent(lapwing):
    lost = {"ph": "B", "name": "lost", "pid": 4000, "tid": 4000, "ts": 10}
    result = report(lapwing, write([call("step", 0, 100), lost, call("step", 100, 100)]))
    found = {path: (row["count"], row["open_ns"]) for path, row in paths(result).items()}
    assert (found, result["warnings"]) == ({"step": (2, 0), "step/lost": (0, 90_000)}, [])


def test_an_overlap_marks_the_self_times_that_it_blurs(lapwing):
    events = [call("loop", 0, 400), call("a", 5, 100), call("b", 50, 100), call("in", 120, 10)]
    found = paths(report(lapwing, write([*events, call("alone", 200, 10)])))
    assert {path: (row["total_ns"], row["self_estimated"]) for path, row in found.items()} == {
        "loop": (400_000, True),
        "loop/a": (100_000, True),
        "loop/b": (100_000, True),
        "loop/b/in": (10_000, False),
        "loop/alone": (10_000, False),
    }


@pytest.mark.parametrize("seed", range(12))
def test_however_calls_overlap_each_keeps_its_time_and_the_tree_adds_up(lapwing, seed):
    choices = random.Random(seed)
    marks = choices.sample(range(10, 9000, 10), 120)  # Too far apart for rounding.
    spans = {f"task {n}": sorted(marks[2 * n : 2 * n + 2]) for n in range(60)} | {"loop": [0, 9000]}
    if seed % 3 == 1:
        spans |= {f"ProfilerStep#{n}": [5 + 2000 * n, 2005 + 2000 * n] for n in range(4)}
    events = [call(name, start, end - start) for name, (start, end) in spans.items()]
    if seed % 3 == 2:
        events += [call("frame", 5 + 900 * n, 800, cat="python_function") for n in range(9)]
    result = report(lapwing, write(events))
    found = whole_times(result)
    assert found.pop("ProfilerStep", 8000) == 8000 and found.pop("frame", 7200) == 7200
    assert found == {name: end - start for name, (start, end) in spans.items() if "#" not in name}
    assert sum(row["self_ns"] for row in result["scopes"]) == 9_000_000
    assert not any(row["stretched_ns"] for row in result["scopes"])


def test_an_end_with_another_name_ends_nothing(lapwing):
    write([event("B", "a", 0), event("E", "b", 10), event("E", "a", 100)])
    assert totals(lapwing, "trace.json") == {"a": (1, 100_000)}


def test_ids_that_only_round_alike_are_different_threads(lapwing):
    write(
        [call("a", 0, 9, "1.2"), call("b", 1, 2, "1.4"), call("c", 2, 5, 1), call("d", 3, 1, 1.0)]
    )
    assert list(totals(lapwing, "trace.json")) == ["a", "b", "c", "c/d"]


def test_a_gzip_that_is_cut_between_events_is_still_cut(lapwing):
    packer = zlib.compressobj(wbits=31)
    Path("trace").write_bytes(packer.compress(LIST[:-1].encode()) + packer.flush(zlib.Z_FULL_FLUSH))
    assert list(warnings(report(lapwing, "trace"))) == ["cut_trace"]


def test_a_trace_of_no_job_never_shares_a_jobs_rank(lapwing):
    ranked = save(Path("ranked.json"), TWO, distributedInfo={"rank": 0, "world_size": 2})
    assert "name the job's traces first" in run(lapwing, "import", write(TWO), ranked).stderr
    assert not Path("lapwing-runs").exists()
    assert run(lapwing, "import", ranked, "trace.json").returncode == 0


def test_a_call_that_never_ended_is_open_until_the_last_event(lapwing):
    write([event("B", "a", 0), event("X", "b", 5), event("X", "c", 10, dur=20)])
    found = paths(report(lapwing, "trace.json"))
    assert [(path, row["count"], row["open"]) for path, row in found.items()] == [
        ("a", 0, 1),
        ("a/b", 0, 1),
        ("a/b/c", 1, 0),
    ]
    assert timeline(lapwing, "trace.json")[0] == ("a", 0, 30_000)


def test_async_events_pair_by_their_id_and_become_a_stat(lapwing):
    def span(number, start, end, **more):
        return [event("b", "get", start, **more), event("e", "get", end, tid=number, **more)]

    events = (
        span(1, 0, 50, id="0x1") + span(2, 10, 30, id="0x2") + span(1, 20, 120, id2={"local": 3})
    )
    events += [event("S", "get", 0, id=9), event("F", "get", 7, id=9), event("b", "get", 1, id=4)]
    result = report(lapwing, write(events[::-1]))
    (stat,) = result["stats"]
    assert (stat["count"], stat["open"], stat["total"]) == (4, 1, 177_000)
    assert (stat["min"], stat["max"]) == (7000, 100_000)
    assert result["scopes"] == []


def test_each_value_of_a_counter_event_is_a_counter(lapwing):
    events = [event("C", "queue", at, args={"value": value}) for at, value in [(9, 2.5), (1, 7)]]
    events += [{"args": {"used": -3, "free": "4", "note": "x"}} | event("C", "heap", 2)]
    result = report(lapwing, write(events))
    assert {row["name"]: (row["last"], row["max"]) for row in result["counters"]} == {
        "queue": (2.5, 7),
        "heap used": (-3, -3),
        "heap free": (4, 4),
    }
    assert "LAPWING_SCOPE" not in run(lapwing, "report", "trace.json").stdout
    assert "1 counter value" in warnings(result)["skipped_events"]


def test_text_for_ids_names_processes_and_threads(lapwing):
    events = [
        call("a", 0, 5, "io", "server"),
        call("a", 1, 5, "ui", "server"),
        call("a", 2, 5, 1, 1),
    ]
    events += [event("M", "process_name", 0, args={"name": "client --password hunter2x"})]
    subprocess.run([lapwing, "import", "-o", "out", write(events)], check=True)
    processes = report(lapwing, "out")["processes"]
    assert [(each["command"], each["pid"], each["threads"]) for each in processes] == [
        ("server", 2, 2),
        ("client --password ***", 1, 1),
    ]
    assert not any(b"hunter2x" in file.read_bytes() for file in Path("out").iterdir())


def test_what_is_skipped_is_counted(lapwing):
    bad = [
        event("X", "a", "soon", dur=1),
        event("X", "a", 1, dur=-1),
        event("X", "a", 1e300, dur=1),
    ]
    others = [event("s", "f", 1), event("f", "f", 2), event("E", "a", 1), event("Z", "a", 1), 7, {}]
    result = run(lapwing, "import", "-o", "out", write(TWO + bad + others))
    lost = (
        "1 end with no beginning, 3 events with a missing or impossible time, "
        '3 items with no known "ph"'
    )
    assert f"Imported 2 events. Skipped 2 ends of flow arrows, {lost}." in result.stderr
    assert lost in warnings(report(lapwing, "out"))["skipped_events"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_a_cut_trace_gives_its_whole_events_and_a_warning(lapwing, pack):
    events = [call(f"name {hash((n, 1))}"[:6], 100 * n, 55) for n in range(3000)]
    whole = pack(json.dumps({"traceEvents": events}).encode())
    Path("trace").write_bytes(whole[: len(whole) // 2])
    calls, ns = map(sum, zip(*totals(lapwing, "trace").values(), strict=True))
    assert 1000 < calls < 2000
    assert ns == calls * 55_000
    assert "cut_trace" in warnings(report(lapwing, "trace"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\x89PNG\r\n", "not a Chrome trace"),
        (b'{"name": "package"}', 'no "traceEvents"'),
        (b"[1, 2]", 'no known "ph"'),
        (b'[{"a": 1}' + b',{"a": 1}' * 2000 + b"oops", 'no known "ph"'),
        (b'{"traceEvents": []}', "no events"),
        (b'[{"ph": "s", "ts": 1}]', "only 1 end of a flow arrow"),
        (b'{"traceEvents": [{"ph": "X", "ts', "cut short"),
        (b'[{"ph": "X", "ts": 1, "dur": 1},\n{"ph": oops}]', "line 2"),
        (b'[{"ph": "X", "ts": 1, "dur": 1, "args": {"a": [1,]}}]', "not valid JSON"),
        (b'[{"ph": "X", "ts": 1, "dur": 1},]\n[{"ph": "X"}]', "line 2"),
    ],
    ids=range(11),
)
def test_a_foreign_file_is_refused_and_nothing_is_left(lapwing, content, cause):
    Path("bad").write_bytes(content)
    result = run(lapwing, "import", "-o", "out/inner", write(TWO), "bad")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("lapwing: bad ")
    assert cause in result.stderr
    assert not Path("out").exists()


def test_a_folder_that_holds_a_recording_is_refused(lapwing):
    subprocess.run([lapwing, "import", "-o", "out", write(TWO)], check=True)
    result = run(lapwing, "import", "-o", "out", "trace.json", env={"RANK": "1", "WORLD_SIZE": "2"})
    assert (result.returncode, len(os.listdir("out"))) == (2, 1)
    assert "already holds a recording" in result.stderr


@pytest.mark.parametrize(
    "words",
    [
        "import -o a.json b.json",
        "import -o a.json ./a.json",
        "report b.json -o a.json",
        "report a.json -o a.json --format chrome",
        "compare b.json a.json -o a.json",
    ],
)
def test_no_report_replaces_a_trace(lapwing, words):
    write(LIST, "a.json")
    write(LIST, "b.json")
    result = run(lapwing, *words.split())
    assert (result.returncode, Path("a.json").read_text()) == (2, LIST)
    assert "would replace" in result.stderr


def test_report_points_to_import_for_several_traces(lapwing):
    for words in [["."], [write(TWO), "trace.json"]]:
        assert "lapwing import" in run(lapwing, "report", *words).stderr


def test_the_default_folder_is_the_newest_run(lapwing):
    imported = run(lapwing, "import", write(TWO))
    assert "outer" in imported.stdout
    assert run(lapwing, "report").stdout == imported.stdout
    (file,) = Path("lapwing-runs").glob("*/*")
    assert file.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("claims", "ranks"),
    [
        ([None, None], [0, 1]),
        ([{"rank": 0}] * 2, [0, 1]),
        ([{"rank": 1}, {"rank": 0}], [1, 0]),
        ([{"rank": 5, "world_size": 8}, {"rank": 2, "world_size": 8}], [5, 2]),
    ],
)
def test_several_traces_become_ranks(lapwing, claims, ranks):
    Path("logs").mkdir()
    for name, length, claim in zip(["w2.json", "w10.json"], [10, 20], claims, strict=True):
        save(Path("logs", name), [call("a", 0, length)], distributedInfo=claim)
    subprocess.run([lapwing, "import", "-o", "out", "logs", "logs/w2.json"], check=True)
    for rank, ns in zip(ranks, [10_000, 20_000], strict=True):
        assert report(lapwing, "out", "--rank", str(rank))["scopes"][0]["total_ns"] == ns
    assert len(report(lapwing, "out")["ranks"]) == 2


def test_times_before_zero_count(lapwing):
    result = report(lapwing, write([call("a", -30, 10), call("b", -15, 20)]))
    assert (result["usage"]["wall_ns"], list(paths(result))) == (35_000, ["a", "b"])


def test_processes_share_one_time_axis(lapwing):
    write([call("a", 7, 1, pid=2), call("b", 0, 1, pid=1), call("c", 3, 1, pid=3)])
    assert timeline(lapwing, "trace.json") == [("b", 0, 1000), ("c", 3000, 1000), ("a", 7000, 1000)]


def test_long_names_and_long_calls_stay_apart_and_whole(lapwing):
    hour = 3600 * 10**6
    write([call("é" * 600 + end, hour * at, hour) for at, end in enumerate("ab")])
    assert list(totals(lapwing, "trace.json").values()) == [(1, hour * 1000)] * 2
    assert [length for *_, length in timeline(lapwing, "trace.json")] == [hour * 1000] * 2


def test_calls_past_the_deepest_level_are_counted(lapwing):
    result = report(lapwing, write([call("a", n, 5000 - 2 * n) for n in range(1200)]))
    assert len(result["scopes"]) == 1000
    assert "200 calls" in warnings(result)["too_deep"]


def test_names_past_the_limit_are_merged_and_no_time_is_lost(lapwing):
    write([event("X", f"name {n}", n, dur=1) for n in range(250_099)])
    table = run(lapwing, "report", "trace.json", "--view", "flat", "--min-share", "0.01%").stdout
    assert [line.split()[2:5] for line in table.splitlines() if line.startswith("(other")] == [
        ["100", "100", "µs"]
    ]


def test_reading_a_trace_directly_leaves_no_file(lapwing, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    for words in [("report", write(TWO)), ("compare", "trace.json", "trace.json")]:
        assert run(lapwing, *words, env={"TMPDIR": str(scratch)}).returncode == 0
        assert list(scratch.iterdir()) == []


def test_an_interrupted_import_leaves_nothing(lapwing):
    os.mkfifo("pipe")
    command = [lapwing, "import", "-o", "out", write(TWO), "pipe"]
    with subprocess.Popen(command) as child, open("pipe", "w"):  # Once the first is written.
        assert [name[0] for name in os.listdir("out")] == ["."]
        child.terminate()
        assert child.wait() == -signal.SIGTERM
    assert not Path("out").exists()


def test_a_failed_write_is_an_error_and_leaves_nothing(lapwing):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    result = run(lapwing, "import", "-o", "out", write(training(50)), preexec_fn=limit)
    assert result.returncode == 2
    assert "File too large" in result.stderr
    assert not Path("out").exists()
