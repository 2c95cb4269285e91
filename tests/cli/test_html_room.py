"""What a page has no room for, it says that it left out."""

import os
import subprocess
from pathlib import Path

import pytest
from test_html import ns_of
from test_html_flame import FLAME, SEARCH, frame

FOLDED = "Some rows are folded. The JSON report has them all."


@pytest.fixture(scope="module")
def record(compile_c):
    program = compile_c((Path(__file__).parent / "programs/crowded.c").read_text())

    def make(*arguments):
        settings = {"LAPWING_OUTPUT": "out", "LAPWING_CYCLE_COUNTER": "0", "LAPWING_TIMELINE": "1M"}
        subprocess.run([program, *arguments], env=os.environ | settings, check=True)
        return "out"

    return make


def test_a_long_table_is_whole_and_scrolls_under_its_titles(record, open_report):
    page = open_report(record("stats", "100"))
    assert {row["name"]: row["max"] for row in page.rows("#stats")} == {
        f"queue {i}": str(i) for i in range(100)
    }
    assert FOLDED not in page.text("#stats")
    page.focus("#stats .scroll")
    page.press("End")
    page.wait_for("document.querySelector('#stats .scroll').scrollTop > 2000")
    box, titles = page.each("#stats :is(.scroll, thead)", "e.getBoundingClientRect().top")
    assert titles == pytest.approx(box, abs=2)


def test_a_longer_one_says_where_the_rest_is(record, open_report):
    page = open_report(record("stats", "600"), scripts=False)
    rows = page.rows("#stats")
    assert (len(rows), rows[-1]["name"]) == (500, "101 more")
    assert page.texts("#stats p") == [FOLDED] and page.text("main").count(FOLDED) == 1


def test_the_cheapest_paths_go_and_their_time_stays(record, open_report):
    page = open_report(record("paths"))
    outermost = {s["name"]: s["total_ns"] for s in page.report["scopes"] if s["parent"] is None}
    whole = sum(outermost.values())
    note = page.text("#flame .thinned")
    assert f"30,000 of {len(page.report['scopes']):,}" in note
    assert f"took {(whole - outermost['costly']) / whole:.1%} of the time" in note
    for name, level, ns in [("All scopes", 0, whole), ("crowd", 1, outermost["crowd"])]:
        assert ns == ns_of(page.each(frame(name, level), "e.ariaLabel.split(', ')[1]")[0])
    page.type(SEARCH, "inner")
    assert page.text(f"{FLAME} .flame-found") == "No match"
    assert "inner" not in page.text("[data-name=scopes]")


def test_processes_whose_phases_are_not_drawn_are_mentioned(record, open_report):
    for _ in range(29):
        record("phases")
    page = open_report("out")
    assert "room for those of the first 28." in page.text("#timeline .thinned")
    assert [row["runs"] for row in page.rows("#phases > .scroll")] == ["29"] * 150
