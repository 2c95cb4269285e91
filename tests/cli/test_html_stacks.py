"""The page's sampled stacks."""

import json
import random
import subprocess

import pytest
from made_up_stacks import Site, Stacks
from test_html import MARKUP, ns_of, tooltip
from test_html_flame import LAYOUT_PX, names, width
from test_html_flame import frame as frame_of

FLAME, TREE, DETAIL = "#stack-flame", "#stack-tree", "#stack-detail"
FUNCTIONS = "#stack-functions"
BLOCKED = '#stacks [aria-label="Time"] button:last-child'
BOTTOM_UP = '#stacks [aria-label="Direction"] button:last-child'


@pytest.fixture(scope="module")
def solver(build_dir, tmp_path_factory):
    made = Stacks({"step": 700, "step;solve": 450, "step;save": 200}, unexplained=100)
    made.add("main a.c:3;solve a.c:12;dot v.h:7 +inlined", 300, scope="step;solve")
    made.add("main a.c:3;solve a.c:14;solve a.c:14", 60, scope="step;solve")
    made.add("main a.c:3;solve a.c:15;memcpy @libc.so.6", 40, scope="step;solve")
    made.add("main a.c:4;load l.py:9;inflate @libz.so.1 +guessed", 50, scope="step")
    made.add("main a.c:5;write @libc.so.6", 200, "write", scope="step;save")
    made.add("main a.c:6;join", 100, "lock")
    made.thread(101, "pool").add("(cut) +cut;memcpy @libc.so.6", 50).add("start;park", 900, "lock")
    return made.write(build_dir, tmp_path_factory.mktemp("stacks") / "run")


def frame(name, level):
    return frame_of(name, level, FLAME)


def level(page, number):
    """From left to right."""
    found = page.each(f'{FLAME} .frame[aria-level="{number + 1}"]', "[e.offsetLeft, e.ariaLabel]")
    return [label for _, label in sorted(found)]


def figures(page):
    return dict(zip(page.texts(f"{DETAIL} dt"), page.texts(f"{DETAIL} dd"), strict=True))


def links(page, title):
    return [" ".join(row.values()).strip() for row in page.rows(f"{DETAIL} .{title}")]


def test_cpu_time_opens_under_its_scopes_and_is_marked(open_report, solver):
    page = open_report(solver)
    assert level(page, 1) == ["step, 75.0%", "(unexplained), 16.7%", "(cut), 8.3%"]
    assert level(page, 2) == ["solve, 66.7%", "main, 8.3%", "memcpy, 8.3%"]
    whole = width(page, frame("CPU time", 0))
    assert width(page, frame("dot", 5)) == pytest.approx(whole / 2, abs=LAYOUT_PX)
    marked = {
        mark: page.each(f"{FLAME} .frame.is-{mark}", "e.ariaLabel.split(', ')[0]")
        for mark in ("scope", "python", "unknown", "hatched")
    }
    assert marked == {
        "scope": ["step", "solve"],
        "python": ["load"],
        "unknown": ["(unexplained)", "(cut)"],
        "hatched": ["inflate"],
    }
    page.hover(frame("dot", 5))
    assert tooltip(page) == {
        "kind": "native, inlined, in app",
        "source": "v.h:7",
        "total": "300 ms",
        "self": "300 ms",
        "share": "50.0% ±3.6",
    }
    in_text = page.rows("#stacks > .scroll")[0]
    assert page.rows(FUNCTIONS)[0]["error"] == in_text["error"] == "±3.6"
    assert not {"calls", "p50", "p99"} & set(page.texts("#stacks :is(th, dt)"))


def test_a_function_has_its_lines_callers_and_callees(open_report, solver):
    page = open_report(solver)
    assert page.text(f"{DETAIL} h3") == names(page, FUNCTIONS)[0] == "dot"
    page.click(f"{DETAIL} .callers button")
    assert page.text(f"{DETAIL} .detail-place") == "a.c:14"
    assert figures(page) == {
        "total": "400 ms",
        "share": "66.7% ±3.0",
        "self": "60.0 ms",
        "self share": "10.0% ±2.4",
    }
    assert links(page, "lines") == ["a.c:12 300 ms", "a.c:14 60.0 ms 60.0 ms", "a.c:15 40.0 ms"]
    assert links(page, "callers") == ["main 400 ms 100%", "solve 60.0 ms 15.0%"]
    assert [row.split()[0] for row in links(page, "callees")] == ["dot", "solve", "memcpy"]
    assert len(page.texts(f"{FLAME} .is-kin")) == 2


def test_bottom_up_gathers_a_function_and_keeps_the_search(open_report, solver):
    page = open_report(solver)
    page.type(f"{FLAME} input", "memc")
    assert names(page, FUNCTIONS) == ["memcpy"]
    page.click(BOTTOM_UP)
    assert level(page, 1)[:3] == ["dot, 50.0%", "(unexplained), 16.7%", "memcpy, 15.0%"]
    assert page.texts(f"{FLAME} .is-match .frame-name") == ["memcpy"]
    assert page.text(f"{FLAME} .flame-found") == "1 path, 15.0% of the time"
    page.click(frame("memcpy", 1))
    assert level(page, 2) == ["(cut), 8.3%", "solve, 6.7%"]
    assert level(page, 5) == ["step, 6.7%"]
    page.click(".stack-tables button:last-child")
    assert page.texts(f'{TREE} [aria-selected="true"] span[title]') == ["memcpy"]


def test_blocked_time_is_by_wait_without_idle_threads_unless_asked(open_report, solver):
    page = open_report(solver)
    page.click(BLOCKED)
    assert level(page, 1) == ["blocked: write, 66.7%", "blocked: lock, 33.3%"]
    page.click(frame("main", 2))
    assert links(page, "waits") == ["blocked: write 200 ms 66.7%", "blocked: lock 100 ms 33.3%"]
    assert figures(page)["share"] == "100%"
    page.click(".stack-idle")
    page.click(BOTTOM_UP)
    assert level(page, 1) == ["blocked: lock, 83.3%", "blocked: write, 16.7%"]
    assert level(page, 2) == ["park, 75.0%", "join, 8.3%", "write, 16.7%"]


def test_a_thread_can_be_chosen(open_report, solver):
    page = open_report(solver)
    assert page.texts("#stacks option") == ["All threads", "app (100)", "app: pool (101)"]
    page.focus("#stacks select")
    page.press("End")
    assert level(page, 1) == ["(cut), 100%"]
    page.click(BLOCKED)
    assert page.text(".stack-notes") == "No blocked time was sampled here."


def test_a_scope_opens_into_its_functions(open_report, solver):
    page = open_report(solver)
    page.click(frame_of("solve", 2))
    page.click("#scope-detail .detail-stacks")
    assert page.texts(f"{FLAME} .flame-crumbs > *") == ["CPU time", "step", "solve"]
    assert links(page, "functions") == [
        "dot 300 ms 75.0%",
        "solve 60.0 ms 15.0%",
        "memcpy 40.0 ms 10.0%",
    ]
    page.click('#scope-tree span[title="save"]')
    page.click("#scope-detail .detail-stacks")
    assert page.text(f"{FLAME} .flame-crumbs > *") == "Blocked time"
    assert links(page, "functions") == ["write 200 ms 100%"]


def test_a_program_without_scopes_has_names_as_text_in_a_narrow_window(open_report, build_dir):
    made = Stacks().add(["main", Site(MARKUP, MARKUP, 3, MARKUP)], 30)
    page = open_report(made.thread(101, MARKUP).add("start", 5).write(build_dir), width=360)
    assert page.text(f"{DETAIL} h3") == MARKUP
    assert page.text(f"{DETAIL} .detail-place") == f"{MARKUP}:3"
    assert not page.overflows() and not page.texts("#stacks img, #flame, #scopes")


def test_a_huge_tree_is_cut_but_keeps_self_times(open_page, lapwing, build_dir, tmp_path):
    made, choose = Stacks(), random.Random(1).randrange
    for _ in range(6000):
        middle = [Site(f"f{choose(50)}") for _ in range(20)]
        made.add([Site("main"), *middle, Site(f"leaf{choose(3)}")], 1)
    command = [lapwing, "report", made.write(build_dir)]
    subprocess.run([*command, "-o", "page.html"], check=True)
    assert (tmp_path / "page.html").stat().st_size < 2e6
    page = open_page("page.html")
    assert "rarest frames are left out" in page.text("#stacks .thinned")
    report = json.loads(subprocess.check_output([*command, "--format", "json"]))
    rows = page.rows(FUNCTIONS)
    for row, function in zip(rows[:3], report["functions"], strict=False):
        assert row["name"] == function["name"] and function["self_cpu_ns"] == ns_of(row["self"])
    totals = {row["name"]: row["total"] for row in rows if row}
    assert totals["main"] == "6.00 s" and totals["f0"].startswith("≥")
    page.click(BOTTOM_UP)
    assert len(level(page, 1)) == 3 and len(page.texts("#stacks :is(.frame, tr)")) < 3000


def test_long_names_and_many_threads_are_cut_to_fit(open_report, build_dir):
    made = Stacks(wall=10000)
    for i in range(3000):
        made.thread(101 + i % 300, f"t{i % 300}").add(["main", Site(f"f{i}" + "x" * 900)], 1)
    page = open_report(made.add("main;hot", 1000).write(build_dir))
    assert page.each('[data-name="stacks"]', "e.textContent.length")[0] < 2.3e6
    assert level(page, 1) == ["main, 100%"] and level(page, 2)[1] == "hot, 25.0%"
    assert "(left out)" in level(page, 2)[0] and "Other threads" in page.texts("#stacks option")


def test_a_long_name_keeps_the_functions_own_in_the_table(open_report, build_dir):
    briefs = {
        "std::__cxx11::basic_string<char, std::allocator<char> >::find": "…::basic_string<…>::find",
        "<core::hash::sip::Hasher<S> as core::hash::Hasher>::finish": "…::Hasher<…>::finish",
        "grid::detail::Cells<std::pair<int, int> >::operator<<": "…::Cells<…>::operator<<",
        "std::vector<int>::push_back": "std::vector<int>::push_back",
    }
    made = Stacks()
    for place, name in enumerate(briefs):
        made.add([Site(name)], 100 - place)
    page = open_report(made.write(build_dir))
    assert [row["name"] for row in page.rows(FUNCTIONS)] == list(briefs.values())
