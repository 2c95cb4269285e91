"""The views of `lapwing report`, and its CSV, Markdown and folded stacks in their real readers."""

import csv
import io
import json
import os
import re
import resource
import shutil
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import pytest
from test_report import AWKWARD_NAMES, assert_harmless, closed, explain_nulls

PROGRAM = r"""
#include <lapwing/lapwing.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *use_name(void *name)
{
    char thread_name[16];
    snprintf(thread_name, sizeof thread_name, "%s", (char *)name);
    pthread_setname_np(pthread_self(), thread_name);
    lapwing_stat_add_value(lapwing_stat_get(name, name), -1234.5);
    LAPWING_COUNTER(name, 0.25);
    LAPWING_SCOPE_DYNAMIC(name);
    usleep(1000);
    return NULL;
}

static int print_in_locale(const char *format, const char *view)
{
    if (!setlocale(LC_ALL, "") || strcmp(localeconv()->decimal_point, ",") != 0)
        return 3;
    lapwing_profile *profile;
    lapwing_report_options options = LAPWING_INIT(lapwing_report_options);
    options.format = atoi(format);
    options.view = atoi(view);
    options.groups = &(lapwing_group){"g", "[a-z]??"};
    options.group_count = options.view == LAPWING_VIEW_GROUPS;
    return lapwing_profile_open("run", &profile) ||
           lapwing_profile_print(profile, stdout, &options);
}

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "locale") == 0)
        return print_in_locale(argv[2], argv[3]);
    if (strcmp(argv[1], "wide") == 0) {
        LAPWING_LAP("pass", 1);
        for (int i = 0; i < 100000; i++) {
            char name[32];
            snprintf(name, sizeof name, "model.layers.%d", i);
            LAPWING_SCOPE_DYNAMIC(name);
        }
        return 0;
    }
    for (int i = 2; i < argc; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, use_name, argv[i]);
        pthread_join(thread, NULL);
    }
    {
        LAPWING_PHASE("solve");
        for (int cycle = 1; cycle <= 20; cycle++) {
            LAPWING_LAP("cycle", cycle);
            LAPWING_SCOPE("step");
            lapwing_stat_add_duration(lapwing_stat_get("io", "read"), cycle);
        }
    }
    if (strcmp(argv[1], "die") == 0) {
        LAPWING_END();
        for (int i = 2; i < argc; i++)
            LAPWING_BEGIN(argv[i]);
        raise(SIGKILL);
    }
}
"""

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "＝1", 'a;=1+1;"=2"']
MARKUP = ["<b>x</b>", "<!--", "a|b", "a\\|b", "`", "`` a ` b", "**x**", "_x_", "~~x~~", "[a](b)"]
MARKUP += ["![a](b)", "# x", "1. x", "- x", "> x", "---", "&lt;", "www.a.example", "x\\", " x "]
MARKUP += ["a@b.example", "http://a.example"]
FRAMES = ["a;b", "layer 3", "lr 0.5", "7", "x 1 2", "層\u3000\uff13"]
PRINTABLE = [*FORMULAS, *MARKUP, *FRAMES, "a,b", "né"]
NAMES = [*PRINTABLE, *AWKWARD_NAMES, "\t=1", "\r=1"]
VIEWS = ["tree", "flat", "sums", "groups", "stats", "phases", "counters"]


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(PROGRAM)


@pytest.fixture
def record(lapwing, program):
    def run(*arguments):
        command = [lapwing, "run", "-o", "run", "--", program, *arguments]
        result = subprocess.run(command, capture_output=True, check=False)
        assert result.returncode in (0, -signal.SIGKILL), result.stderr

    return run


@pytest.fixture
def attempt(lapwing):
    def run(*arguments, **options):
        command = [lapwing, "report", "run", *arguments]
        return subprocess.run(command, capture_output=True, timeout=60, check=False, **options)

    return run


@pytest.fixture
def report(attempt):
    def run(*arguments):
        result = attempt(*arguments)
        assert result.returncode == 0, result.stderr
        return result.stdout.decode()

    return run


@pytest.fixture
def as_json(report, source_dir):
    schema = closed(json.loads((source_dir / "docs" / "report.schema.json").read_text()))

    def load(*arguments):
        parsed = json.loads(report("--format=json", *arguments), object_pairs_hook=explain_nulls)
        jsonschema.validate(parsed, schema)
        return parsed

    return load


@pytest.fixture
def as_csv(report):
    def load(*arguments):
        text = report("--format=csv", *arguments)
        assert_harmless(text)
        rows = list(csv.DictReader(io.StringIO(text), strict=True))
        assert all(None not in row and None not in row.values() for row in rows)
        return rows

    return load


def choose(view):
    return ["--group=g=[a-z]??"] if view == "groups" else [f"--view={view}"]


def test_laps_merge_past_the_limit(record, as_json):
    record("finish")
    laps = [(scope["name"], scope["count"]) for scope in as_json()["scopes"] if scope["step"]]
    assert laps == [(f"cycle {number}", 1) for number in range(1, 17)] + [("cycle 17+", 4)]


def test_sums_and_groups_account_for_all_the_time(record, as_json):
    record("finish", "one", "four")
    whole = sum(scope["total_ns"] for scope in as_json()["scopes"] if scope["parent"] is None)
    sums = as_json("--view=sums")["sums"]
    assert [(row["path"], row["count"]) for row in sums[2:]] == [
        (["solve"], 1),
        (["solve", "step"], 20),
    ]
    groups = as_json("--group", "s=s*", "--group", "short=???")["groups"]
    members = {group["name"]: {each["name"] for each in group["members"]} for group in groups}
    assert members == {"s": {"solve", "step"}, "short": {"one"}, "others": {"four", "cycle"}}
    for rows in (sums, groups):
        assert sum(row["self_ns"] for row in rows) == pytest.approx(whole, abs=10)
        assert sum(row["share"] for row in rows) == pytest.approx(1, abs=1e-6)


def test_a_sorted_and_filtered_tree_keeps_its_indexes_true(record, as_json):
    record("die", "a", "b", "c")
    parsed = as_json("--sort=count", "--depth=2")
    scopes = parsed["scopes"]
    assert max(len(scope["path"]) for scope in scopes) == 2
    assert next(scope["name"] for scope in scopes if scope["step"]) == "cycle 17+"
    for scope in scopes:
        above = [] if scope["parent"] is None else scopes[scope["parent"]]["path"]
        assert scope["path"] == [*above, scope["name"]]
    assert parsed["open_stacks"][0]["scope"] is None
    parsed = as_json("--sort=self")
    assert parsed["scopes"][parsed["open_stacks"][0]["scope"]]["path"] == ["a", "b", "c"]


def test_stats_in_json(record, as_json):
    record("finish", "worker")
    read, value = as_json()["stats"]
    assert (read["set"], read["name"], read["unit"], read["count"]) == ("io", "read", "ns", 20)
    assert read["total"] == pytest.approx(210, abs=20)
    assert (value["unit"], value["mean"]) == (None, -1234.5)
    assert [(row["thread_name"], row["count"]) for row in value["threads"]] == [("worker", 1)]
    assert as_json("--set=io")["stats"] == [read]
    assert [stat["count"] for stat in as_json("--stat=cycle")["stats"]] == [20]


@pytest.mark.parametrize("view", [view for view in VIEWS if view != "groups"])
def test_csv_has_the_figures_of_json(record, as_json, as_csv, view):
    record("finish", "one", "two")
    expected = as_json(*choose(view))["scopes" if view == "tree" else view]
    rows = as_csv(*choose(view))
    assert len(rows) == len(expected) > 0
    for row, figures in zip(rows, expected, strict=True):
        assert set(row) - set(figures) <= {
            "depth",
            "share",
            "main_share",
            "worker_share",
            "unknown",
        }
        for key in set(row) & set(figures) - {"path", "unknown"}:
            value = figures[key]
            assert (row[key] if isinstance(value, str) else json.loads(row[key] or "null")) == value


def test_csv_explains_an_empty_cell_and_warns_on_standard_error(record, attempt, as_csv):
    record("die", "a", "b")
    assert b"warning" in attempt("--format=csv").stderr
    inner = as_csv()[1]
    assert (inner["path"], inner["min_ns"]) == ("a > b", "")
    assert "min_ns: no call has ended" in inner["unknown"]


def test_no_name_becomes_a_formula(record, report, as_csv):
    record("die", *NAMES)
    for arguments in [*map(choose, VIEWS), ["--per-thread"], ["--group=+g=*"]]:
        as_csv(*arguments)
        text = report("--format=csv", *arguments).replace("-1234.5", "1")
        for delimiter in ",;":
            for row in csv.reader(io.StringIO(text), delimiter=delimiter):
                assert not [cell for cell in row if re.match(r'[\s"]*[-=+@＝]', cell)]
    names = {row["name"] for row in as_csv("--view=flat")}
    assert {"'=1+1", "'@SUM(A1)", "a,b", "né", "<b>x</b>", 'quote " and \\'} <= names


@pytest.mark.parametrize("first", ["# x", "1. x", "<b>x</b>", "`", "---", "www.a.example"])
def test_no_name_becomes_markup(record, report, require, first):
    require(shutil.which("cmark-gfm"), "cmark-gfm")
    record("die", first, *NAMES, first)
    command = ["cmark-gfm", "--unsafe", "-t", "xml"]
    command += ["-e", "table", "-e", "autolink", "-e", "strikethrough"]
    allowed = {"document", "paragraph", "heading", "list", "item", "strong", "text", "code"}
    allowed |= {"table", "table_header", "table_row", "table_cell"}
    for arguments in [[], *map(choose, VIEWS), ["--per-thread"]]:
        markdown = report("--format=markdown", *arguments)
        assert_harmless(markdown)
        tree = ElementTree.fromstring(subprocess.check_output(command, input=markdown.encode()))
        assert {node.tag.split("}")[1] for node in tree.iter()} <= allowed
        assert not [node for node in tree.findall(".//{*}text") if re.search("[*`|]", node.text)]
        rows = tree.findall(".//{*}table_row")
        assert all(len(row[0]) == 1 for row in rows)
        if arguments == ["--view=flat"]:
            assert {row[0][0].text for row in rows} >= set(PRINTABLE)
            assert len(rows) == 2 * len(NAMES) + 3  # Each name is on both sides.


@pytest.mark.parametrize("view", ["tree", "sums"])
def test_flamegraph_draws_each_scope_as_one_frame(record, report, as_json, require, view):
    script = shutil.which("flamegraph.pl") or "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
    require(Path(script).exists(), "flamegraph.pl")
    record("finish", *NAMES)
    folded = report("--format=folded", f"--view={view}")
    assert_harmless(folded)
    # Without -CS, Debian's copy shortens a label in the middle of a UTF-8 character.
    command = ["perl", "-CS", script, "--minwidth=0", "--countname=ns"]
    drawn = subprocess.run(command, input=folded.encode(), capture_output=True, check=True)
    assert not drawn.stderr
    titles = [node.text for node in ElementTree.fromstring(drawn.stdout).findall(".//{*}title")]
    frames = [re.fullmatch(r"(.*) \(([\d,]+) ns, [\d.]+%\)", title).groups() for title in titles]
    widths = {name: int(ns.replace(",", "")) for name, ns in frames}
    scopes = as_json(f"--view={view}")["scopes" if view == "tree" else view]
    assert len(frames) == 1 + len(scopes)
    totals = {scope["name"]: scope["total_ns"] for scope in scopes}
    shown = {"solve": "solve", "a;b": "a\\x3bb", "layer 3": "layer (3)", "lr 0.5": "lr (0.5)"}
    for name, frame in shown.items():
        assert widths[frame] == pytest.approx(totals[name], abs=20)
    assert ("cycle (16)" in widths) == (view == "tree")


def test_a_german_locale_changes_nothing(record, report, program, require, tmp_path):
    require(Path("/usr/share/i18n/locales/de_DE").exists(), "the locales package")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", "./de_DE.UTF-8"], check=True)
    record("finish", "né", "née", "Abc")
    settings = {"LOCPATH": tmp_path, "LC_ALL": "de_DE.UTF-8"}
    for format_number, name in enumerate(["text", "json", "markdown", "csv", "folded"]):
        for view_number, view in enumerate(VIEWS, 1):
            if name != "folded" or view in ("tree", "sums"):
                command = [program, "locale", str(format_number), str(view_number)]
                printed = subprocess.check_output(command, env=settings).decode()
                assert printed == report(f"--format={name}", *choose(view))


@pytest.mark.parametrize("name", ["csv", "markdown", "folded"])
def test_a_failed_write_leaves_no_file(record, attempt, name):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))

    record("finish")
    result = attempt(f"--format={name}", "-o", "out", preexec_fn=limit_file_size)
    assert (result.returncode, os.listdir()) == (2, ["run"])
    assert b"too large" in result.stderr


def test_100000_children(record, report, monkeypatch):
    monkeypatch.setenv("LAPWING_MAX_NAMES", "100000")
    record("wide")
    assert len(report().splitlines()) < 50
    for arguments in (["--view=tree", "--sort=self"], ["--view=sums"], ["--group=odd=*[13579]"]):
        for name in ("text", "csv"):
            text = report(f"--format={name}", *arguments)
            assert len(set(re.findall(r"model\.layers\.\d+", text))) == 100_000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--view=pie"], "'pie': choose tree"),
        (["--sort=name"], "'name': choose total"),
        (["--depth=0"], "'0'"),
        (["--depth=2x"], "'2x'"),
        (["--min-share=0.5"], "percentage"),
        (["--min-share=nan%"], "percentage"),
        (["--group=gemm*"], "NAME=PATTERN"),
        (["--view=groups"], "at least one group"),
        (["--view=flat", "--depth=1"], "have a depth"),
        (["--view=stats", "--format=folded"], "only the tree or the sums"),
        (["--stat=read"], "no stat 'read' in the global set"),
        (["--set=io", "--stat=write"], "no stat 'write' in 'io'"),
        (["--set=net"], "no set of stats 'net'"),
    ],
)
def test_bad_options_name_their_cause_and_write_nothing(record, attempt, arguments, cause):
    record("finish")
    result = attempt(*arguments, "-o", "out")
    assert (result.returncode, os.listdir()) == (2, ["run"])
    assert cause in result.stderr.decode()


def test_the_summary_is_the_default_report_except_in_csv(record, report):
    record("finish")
    assert report("--view", "summary") == report()
    (row,) = csv.DictReader(report("--view", "summary", "--format", "csv").splitlines())
    assert (row["model"], int(row["overall_hwm_bytes"]) > 0) == ("", True)
