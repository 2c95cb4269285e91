"""The page's flame graph, its tables of scopes, and a benchmark's candidates compared."""

import os
import subprocess
from pathlib import Path

import pytest
from test_html import MARKUP, tooltip
from watched_jobs import SharedClock, build_clock

FLAME, TREE, FLAT, DETAIL = "#scope-flame", "#scope-tree", "#scope-flat", "#scope-detail"
SEARCH, PORT = f"{FLAME} input", f"{FLAME} .flame-port"
BY_NAME = "#flame > .toolbar button:last-child"
LAYOUT_PX = 1 / 32  # Chromium lays boxes out in 64ths of a pixel.


@pytest.fixture(scope="module")
def record(compile_c, tmp_path_factory):
    program = compile_c((Path(__file__).parent / "programs/for_flames.c").read_text())
    library = build_clock(tmp_path_factory.mktemp("clock"))

    def make(*arguments):
        folder = tmp_path_factory.mktemp("recording") / "run"
        clock = SharedClock(library, folder.with_name("clock"))
        settings = {**os.environ, **clock.settings, "LAPWING_OUTPUT": str(folder)}
        subprocess.run([program, *arguments], env=settings, capture_output=True, check=False)
        return folder

    return make


@pytest.fixture(scope="module")
def killed(record):
    return record("tree", "matmul")


def frame(name, level, graph=FLAME):
    return f'{graph} .frame[aria-level="{level + 1}"][aria-label^="{name}, "]'


def width(page, selector):
    return page.each(selector, "e.getBoundingClientRect().width")[0]


def selected(page):
    return page.each(f'{FLAME} [aria-selected="true"]', "e.ariaLabel.split(', ')[0]")


def crumbs(page):
    return page.texts(f"{FLAME} .flame-crumbs > *")[1:]


def names(page, table):
    return page.texts(f"{table} td:first-child span[title]")


def tree_of_text(lapwing, recording):
    command = [lapwing, "report", recording, "--view", "tree"]
    lines = subprocess.check_output(command, encoding="utf-8").split("Call tree")[1].splitlines()
    rows = [line for line in lines[1:] if not line.startswith(("~", "≥"))]
    return [" ".join(row.strip("│├└─ █▉▊▋▌▍▎▏").split()) for row in rows]


def tree_of_page(page):
    return [" ".join(" ".join(row.values()).split()) for row in page.rows(TREE)]


def sort_by(page, table, title):
    page.click(f"{table} th:nth-child({page.texts(f'{table} th').index(title) + 1}) button")


def test_widths_follow_time_and_a_click_zooms(open_report, killed):
    page = open_report(killed)
    whole = width(page, frame("serve", 1))
    assert width(page, frame("decode", 2)) == pytest.approx(whole * 80 / 134, abs=LAYOUT_PX)
    page.hover(frame("decode", 2))
    assert tooltip(page)["total"] == "80.0 ms"

    page.click(frame("decode", 2))
    assert crumbs(page) == ["serve", "decode"]
    assert width(page, frame("decode", 2)) == whole
    assert width(page, frame("decode", 3)) == pytest.approx(whole * 60 / 80, abs=LAYOUT_PX)
    assert not page.texts(frame("parse", 2))
    assert page.texts(f'{TREE} [aria-selected="true"] span[title]') == ["decode"]
    page.click(f"{FLAME} .flame-reset")
    assert crumbs(page) == [] and page.texts(frame("parse", 2))


def test_the_keyboard_moves_zooms_and_folds(open_report, killed):
    page = open_report(killed)
    page.click(frame("serve", 1))
    page.press("ArrowDown")
    assert selected(page) == ["decode"]
    for key in ["ArrowLeft"] * 3 + ["ArrowRight", "Enter"]:
        page.press(key)
    assert crumbs(page) == ["serve", "decode"] and page.text(f"{DETAIL} h3") == "decode"
    page.press("Backspace")
    assert crumbs(page) == ["serve"]
    page.press("Escape")
    assert crumbs(page) == []

    page.focus(f"{TREE} table")
    page.press("ArrowLeft")
    assert "matmul" not in names(page, TREE)
    page.press("ArrowUp")
    page.press("Enter")
    assert crumbs(page) == ["serve", "parse", "copy"]


def test_search_counts_nested_matches_once_and_filters_the_tables(open_report, killed):
    page = open_report(killed)
    page.type(SEARCH, "DECO")
    assert page.text(f"{FLAME} .flame-found").startswith("2 paths, 59.7%")
    assert page.texts(f"{FLAME} .is-match .frame-name") == ["decode", "decode"]
    assert names(page, TREE) == ["serve", "decode", "decode"]
    assert names(page, FLAT) == ["decode"]
    page.type(SEARCH, "(")
    assert page.text(f"{FLAME} .flame-found") == "No match" and names(page, TREE) == []


def test_the_tree_has_the_figures_and_marks_of_the_text(open_report, killed, lapwing):
    page = open_report(killed)
    assert tree_of_page(page) == tree_of_text(lapwing, killed)
    assert tree_of_page(page)[:2] == [
        "serve 0 1 ≥134 ms ~0 ns 100%",
        "parse 20 22.0 ms 1.00 ms 1.06 ms 16.4%",
    ]
    assert page.each(f"{FLAME} .is-hatched", "e.ariaLabel.split(', ')[0]") == ["serve", "stall"]


def test_a_parent_that_was_reset_holds_its_child(open_report, record, lapwing):
    recording = record("reset")
    page = open_report(recording)
    assert (
        tree_of_page(page)
        == tree_of_text(lapwing, recording)
        == [
            "epoch 1 ~100 ms ~0 ns 1.00 ms 80.0%",
            "step 100 100 ms 100 ms 1.00 ms 1.00 ms 80.0%",
            "save 1 25.0 ms 25.0 ms 25.0 ms 20.0%",
        ]
    )
    assert width(page, frame("epoch", 1)) == width(page, frame("step", 2))


def test_tables_sort(open_report, killed):
    page = open_report(killed)
    first = names(page, TREE)
    sort_by(page, TREE, "name")
    assert names(page, TREE)[:6] == ["serve", "decode", "copy", "decode", "matmul", "lookup"]
    sort_by(page, TREE, "name")
    assert names(page, TREE)[:3] == ["serve", "stall", "retry"]
    sort_by(page, TREE, "name")
    assert names(page, TREE) == first

    page.click(BY_NAME)
    sort_by(page, FLAT, "calls")
    counts = sorted((each["count"] for each in page.report["flat"]), reverse=True)
    assert [row["calls"] for row in page.rows(FLAT)] == [f"{count:,}" for count in counts]
    assert page.each(f"{FLAT} [aria-sort]", "[e.textContent, e.ariaSort]") == [
        ["calls", "descending"]
    ]


def test_a_name_has_its_callers_callees_and_histogram(open_report, killed):
    page = open_report(killed)
    page.click(f'{TREE} span[title="copy"]')
    assert sum(page.each(".histogram-bar", "+e.dataset.count")) == 20
    page.click(f"{DETAIL} .detail-title button")
    assert sum(page.each(".histogram-bar", "+e.dataset.count")) == 40
    assert len(page.texts(f"{FLAME} .is-kin")) == 2
    callers = {row["Callers"]: row["total"] for row in page.rows(f"{DETAIL} .callers")}
    assert callers == {"parse": "21.0 ms", "decode": "20.0 ms"}
    page.click(f"{DETAIL} .callers tr:nth-child({list(callers).index('decode') + 1}) button")
    callees = {row["Callees"] for row in page.rows(f"{DETAIL} .callees")}
    assert callees == {"copy", "decode", "matmul"}


def test_a_name_is_text_and_fits_a_narrow_window(open_report, record):
    page = open_report(record("tree", MARKUP), width=360, dark=True)
    page.type(SEARCH, "</script>")
    page.press("Enter")
    page.press("Enter")
    assert page.text(f"{DETAIL} h3") == names(page, TREE)[-1] == MARKUP
    page.click(f"{FLAME} .is-match")
    assert crumbs(page)[-1] == MARKUP
    assert not page.overflows() and not page.texts("#flame img")


def test_a_wide_tree_draws_only_what_is_in_sight(open_report, record):
    page = open_report(record("wide"))
    assert len(page.report["scopes"]) == 10000
    assert len(page.texts("#flame .frame, #flame tr")) < 700
    page.click(f"{FLAME} .is-bundle")
    assert not page.each(f"{FLAME} .flame-reset", "e.disabled")[0]
    page.focus(f"{TREE} table")
    page.press("End")
    assert selected(page) == names(page, TREE)[-1:] == ["op09999"]


def test_search_reaches_the_bottom_of_a_deep_tree(lapwing, open_page, record, monkeypatch):
    monkeypatch.setenv("LAPWING_MAX_DEPTH", "30000")
    command = [lapwing, "report", record("deep"), "--format", "html", "-o", "deep.html"]
    subprocess.run(command, check=True)
    page = open_page("deep.html")
    page.type(SEARCH, "bottom")
    page.press("Enter")
    assert page.texts(frame("bottom", 20001)) and names(page, TREE)[-1] == "bottom"
    assert len(page.texts("#flame .frame, #flame tr")) < 200


def test_candidates_have_a_ratio_and_a_difference_for_one_run(open_report, record):
    page = open_report(record("candidates"))
    shown = page.texts(".ratios tbody tr:last-child > *")
    assert (shown[0], shown[2], shown[-1]) == ("young", "4.50×", "slower")

    rows = {row["name"]: row for row in page.rows("#difference-tree")}
    assert (rows["fused"]["change"], rows["plain"]["change"]) == ("added", "removed")
    assert (rows["shared"]["base"], rows["shared"]["new"]) == ("500 µs", "4.00 ms")
