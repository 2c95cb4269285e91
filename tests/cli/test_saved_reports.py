"""`lapwing report` gives the same from a saved JSON report as from its recording."""

import json
import os
import re
import resource
import shlex
import subprocess
from pathlib import Path

import pytest
from archives import unpack
from made_up_reports import compare_reports, parse, repeat, report

pytestmark = pytest.mark.usefixtures("yajl")

RELEASED = ["commands", "killed", "models", "mpi", "nvtx"]
EXAMPLES = ["barriers", "benchmark", "phases", "resources", "stats", "steps", "timers"]
RECORDINGS = [*RELEASED, *EXAMPLES, "every_kind", "repeats", "ranks", "collected", "failing"]
RECORDINGS += ["tokens"]
VIEWS = [
    "",
    "--view tree --sort self --depth 2 --min-share 1%",
    "--view flat --sort count",
    "--view sums",
    "--group a=*a* --group b=*",
    "--view barriers --worst 2",
    *[f"--view {view}" for view in ["phases", "counters", "benchmarks"]],
    *[f"--view {view}" for view in ["ranks", "processes", "summary"]],
]
REQUESTS = [
    *[f"--format {form} {view}" for form in ["text", "markdown", "csv"] for view in VIEWS],
    *["--format folded", "--format folded --view sums", "--format gbench"],
]


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    """A folder of them, with the NAME.json that a release saved for its own. They are fixed, since
    in a fresh one the JSON's rounding could turn a near tie, and so reorder or fold rows."""
    folder = tmp_path_factory.mktemp("recordings")
    unpack("format-1.tar.xz", folder)
    unpack("tokens.tar.xz", folder)
    return unpack("examples.tar.xz", folder)


@pytest.fixture
def run(lapwing):
    def report_of(path, options=""):
        command = [lapwing, "report", path, *shlex.split(options)]
        return subprocess.run(
            command, capture_output=True, encoding="utf-8", timeout=60, check=False
        )

    return report_of


@pytest.fixture
def show(run):
    def output(path, options=""):
        result = run(path, options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    return output


@pytest.fixture
def save(recordings, show):
    """save(name, options) writes saved.json, and gives the recording."""

    def write(name, options=""):
        show(recordings / name, f"-o saved.json {options}")
        return recordings / name

    return write


def is_near(one, other):
    """To the last digit shown, or to what rounding each nanosecond and share adds up to."""
    if one.endswith("%") and other.endswith("%"):
        return float(one[:-1]) == pytest.approx(float(other[:-1]), rel=0.02, abs=1.01)
    step = max(10 ** -len(each.partition(".")[2]) for each in (one, other))
    return float(one) == pytest.approx(float(other), rel=2e-3, abs=step * 1.01)


def assert_alike(expected, found, what):
    def words(line):
        return [part for part in re.split(r"[\s,█-▏]+|(\d+\.?\d*(?:e-?\d+)?%?)", line) if part]

    expected, found = expected.splitlines(), found.splitlines()
    for one, other in zip(expected, found, strict=False):
        pairs = list(zip(words(one), words(other), strict=False))
        is_alike = all(a == b or ((a[0] + b[0]).isdigit() and is_near(a, b)) for a, b in pairs)
        assert is_alike and len(words(one)) == len(words(other)), f"{what}:\n{one}\n{other}"
    assert len(expected) == len(found), what


@pytest.mark.parametrize("name", RECORDINGS)
def test_json_from_json_is_the_same(save, show, name):
    for options in ["", "--view stats"]:
        save(name, options)
        assert show("saved.json", f"--format json {options}") == Path("saved.json").read_text()


@pytest.mark.parametrize("name", RECORDINGS)
def test_each_format_and_view_is_that_of_the_recording(save, show, name):
    recording = save(name)
    for options in REQUESTS:
        assert_alike(show(recording, options), show("saved.json", options), options)


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_saved_stats_view_has_each_stat_and_thread(save, show, name):
    recording = save(name, "--view stats")
    for options in ["", "--view stats", "--per-thread", "--per-thread --format csv"]:
        assert_alike(show(recording, options), show("saved.json", options), options)


@pytest.mark.parametrize("name", ["barriers", "resources"])
def test_cpu_time_loses_nothing_by_being_saved(save, show, name):
    """It comes from the CPU use, whose first decimal places say little of an idle program."""

    def cpu_times(path):
        return [row["cpu_time"] for row in json.loads(show(path, "--format gbench"))["benchmarks"]]

    assert cpu_times(save(name)) == pytest.approx(cpu_times("saved.json"), rel=1e-9)


def test_a_comparison_has_the_cpu_time_of_an_idle_program(lapwing):
    def idle(cores):
        saved = report([repeat(0)])
        saved["usage"] |= {"wall_ns": 10**12, "cpu_cores": cores}
        return saved

    found = parse(compare_reports(lapwing, idle(2e-5), idle(4e-5), "--format", "json"))
    (row,) = (each for each in found["program"] if each["name"] == "CPU time")
    assert (row["base"]["value"], row["new"]["value"]) == (2e7, 4e7)


def test_the_stats_of_scopes_are_said_to_be_missing(save, run):
    def warns(options):
        return "only if it was saved with --view stats" in run("saved.json", options).stderr

    save("every_kind")
    assert all(map(warns, ["--view stats", "--per-thread", "--stat mlp"]))
    assert not any(map(warns, ["", "--set server", "--stat loss"]))
    save("every_kind", "--view stats")
    assert not warns("--view stats")


@pytest.mark.parametrize("name", RECORDINGS)
def test_metrics_are_those_of_the_recording(save, show, name):
    """The recording's metrics have coarser bins, so a call may fall in the next bucket."""

    def metrics(path):
        return re.sub(
            r'(_bucket.*le="\d.*|quantile=.*) \S+', r"\1", show(path, "--format prometheus")
        )

    assert_alike(metrics(save(name)), metrics("saved.json"), name)


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_page_is_that_of_the_recording_but_for_the_timeline(save, show, name):
    def page(path):
        text = show(path, "--format html")
        return re.sub(r"<script[^>]*timeline[^>]*>.*?</script>", "", text, flags=re.DOTALL)

    assert_alike(page(save(name)), page("saved.json"), name)


def test_a_page_says_that_it_has_no_events(save, open_report):
    save("every_kind")
    assert "made from a JSON report" in " ".join(open_report("saved.json").texts("#timeline .note"))


@pytest.mark.parametrize("name", RELEASED)
def test_what_a_release_saved_opens(recordings, show, name):
    saved = recordings / f"{name}.json"
    for options in [*REQUESTS, "--format html", "--format prometheus"]:
        show(saved, options)
    for view in ["phases", "benchmarks", "barriers", "counters"]:
        options = f"--format csv --view {view}"
        assert_alike(show(recordings / name, options), show(saved, options), options)
    then, now = json.loads(saved.read_text()), json.loads(show(saved, "--format json"))
    assert [(row["self_ns"], row["count"] + row["open"]) for row in then["scopes"]] == [
        (row["self_ns"], row.get("calls", {"count": 0})["count"]) for row in now["scopes"]
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--format chrome", "a trace needs the recording: saved.json"),
        ("-o out.pftrace", "a trace needs the recording: saved.json"),
        ("--rank 1", "--rank needs the recording: saved.json"),
    ],
)
def test_what_needs_the_recording_is_refused(save, run, options, cause):
    save("ranks")
    result = run("saved.json", options)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
    assert not Path("out.pftrace").exists()


@pytest.mark.parametrize(
    ("options", "missing"),
    [
        ("--depth 1", ["scopes"]),
        ("--min-share 20%", ["scopes"]),
        ("--set server", ["stats or barriers"]),
        ("--worst 1", ["stats or barriers"]),
        ("--depth 100 --sort count", []),
    ],
)
def test_a_filter_is_warned_of_once(save, show, options, missing):
    save("every_kind", options)
    show("saved.json", "-o again.json")
    for path in ["saved.json", "again.json"]:
        warnings = json.loads(show(path, "--format json"))["warnings"]
        messages = [each["message"] for each in warnings if each["code"] == "filtered"]
        assert [re.search("some (.*) are missing", each)[1] for each in messages] == missing


@pytest.mark.parametrize("name", ["every_kind", "timers"])
@pytest.mark.parametrize("options", ["--view flat --min-share 20%", "--view flat --sort count"])
def test_a_flat_list_that_was_filtered_or_sorted_is_made_whole(save, show, name, options):
    recording = save(name, options)
    for view in ["", "--view flat", "--group a=*"]:
        assert_alike(show(recording, view), show("saved.json", view), view)


def test_the_order_of_keys_and_the_layout_do_not_matter(save, show):
    save("ranks")
    text = Path("saved.json").read_text()
    Path("sorted.json").write_text(json.dumps(json.loads(text), sort_keys=True, indent=9))
    assert show("sorted.json", "--format json") == text


def test_a_report_with_few_keys_opens_in_every_format(show):
    scopes = {"a": (2, 1e6), "b": (4, 2e6), "a/c": (8, 3e6)}
    repeats = [repeat(i, [1e6 + i] * 5, scopes) for i in range(2)]
    Path("few.json").write_text(json.dumps(report(repeats)))
    for options in [*REQUESTS, "--format html", "--format prometheus"]:
        show("few.json", options)
    found = json.loads(show("few.json", "--format json"))
    assert [(row["path"], row["total_ns"]) for row in found["scopes"]] == [
        (["a"], 8e6),
        (["a", "c"], 6e6),
        (["b"], 4e6),
    ]
    assert found["scopes"][1]["repeats"][0]["calls"] == {"count": 8, "total": 3e6, "self": 3e6}
    assert found["scopes"][0]["repeats"][0]["calls"] == {"count": 2, "self": 1e6}
    assert [row["name"] for row in found["flat"]] == ["c", "b", "a"]
    assert found["usage"]["unknown"]["wall_ns"] == "the saved report does not have it"


def test_secrets_that_a_release_saved_are_hidden_wherever_the_commands_stand(recordings, show):
    saved = json.loads((recordings / "commands.json").read_text())
    first, second = saved["benchmarks"][0]["candidates"][:2]
    first["name"], second["name"] = "x t=MADEUP1", "x t=MADEUP2"
    saved["scopes"] = [{"name": each["name"], "count": 1} for each in (second, first)]
    del saved["processes"][1:]
    saved["processes"][0]["command"] = "lapwing bench --sweep t=MADEUP1,MADEUP2 -c 'x --token={t}'"
    saved["facts"] = [{"key": "provider api_key", "value": "MADEUP"}]
    Path("old.json").write_text(json.dumps(dict(sorted(saved.items(), reverse=True))))
    text = show("old.json", "--format json")
    assert "MADEUP" not in text
    assert [row["name"] for row in json.loads(text)["scopes"]] == ["x t=*** #2", "x t=***"]


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        ("open_stacks.0.scope", 10**6, '"scope" should be the index of a scope'),
        ("open_stacks.0.process", 9, '"process" should be the index of a process'),
        ("stats.0.threads.0.process", 9, '"process" should be the index of a process'),
        ("series.0.process", 9, '"process" should be the index of a process'),
        ("series.0.points", [], '"points" should be an array of at least one point'),
        ("processes.0.state", "asleep", '"state" should be one of the words'),
        ("scopes.0.over_ranks.each_ns", [1], '"each_ns" should be as long as'),
        ("scopes.0", 7, '"scopes" should be an array of objects'),
        ("flat", {}, '"flat" should be an array'),
        ("benchmarks", [{"kind": "models"}], '"candidates" should be an array of 1 to 256'),
    ],
)
def test_a_member_that_makes_no_sense_is_named(save, run, place, value, cause):
    save("ranks")
    holder = saved = json.loads(Path("saved.json").read_text())
    *outer, last = [int(key) if key.isdigit() else key for key in place.split(".")]
    for key in outer:
        holder = holder[key]
    holder[last] = value
    Path("saved.json").write_text(json.dumps(saved))
    result = run("saved.json")
    assert (result.returncode, result.stdout) == (2, "")
    assert f"saved.json is not a sound Lapwing report: {cause}" in result.stderr


def test_lapwings_other_json_is_told_apart(lapwing, recordings, run):
    command = [lapwing, "compare", recordings / "steps", recordings / "timers", "--format", "json"]
    Path("compared.json").write_bytes(
        subprocess.run(command, capture_output=True, check=False).stdout
    )
    assert "compared.json is the result of a comparison" in run("compared.json").stderr
    assert run(recordings / "killed.trace").returncode == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_report_far_longer_than_one_read_is_whole(show, run, encoding):
    scopes = {f"é🐦{'x' * (i % 40)}{i}": (i + 1, 1000.5 + i) for i in range(5000)}
    text = json.dumps(report([repeat(0, range(1, 50_000), scopes)]), ensure_ascii=False, indent=0)
    Path("long.json").write_text(text, encoding=encoding)
    found = json.loads(show("long.json", "--format json"))
    assert {row["name"]: row["count"] for row in found["scopes"]} == {
        name: calls for name, (calls, _) in scopes.items()
    }
    assert found["phases"][0]["run_ns"] == list(range(1, 50_000))
    before, _, after = text.rpartition('"parent": null')
    Path("long.json").write_text(f'{before}"parent": nil{after}', encoding=encoding)
    line = before.count("\n") + 1
    assert f"is not valid JSON: line {line}, column 11:" in run("long.json").stderr


def test_scopes_are_read_without_holding_their_text(lapwing):
    row = json.dumps({"name": "a", "count": 1, "self_ns": 5, "path": ["a"] * 2000})
    rows = ",".join([row] * 4000)
    Path("wide.json").write_text(
        f'{{"schema": 1, "usage": {{}}, "phases": [], "scopes": [{rows}]}}'
    )
    room = len(rows) // 2
    output = subprocess.check_output(
        [lapwing, "report", "wide.json", "--view", "flat", "--format", "csv"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (room, room)),
    )
    assert b'"a",4000,' in output


def test_a_report_past_a_limit_is_refused(run):
    Path("huge.json").write_text("{")
    os.truncate("huge.json", 1 << 32)
    assert "huge.json is too large: the limit is 2 GiB of JSON" in run("huge.json").stderr
    Path("huge.json").write_text('{"facts": [' + " " * (129 << 20) + "]}")
    assert "the limit is 128 MiB of JSON besides the scopes" in run("huge.json").stderr
