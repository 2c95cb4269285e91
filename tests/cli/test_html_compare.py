"""`lapwing compare --format html`, from reports with known figures."""

import json
import math
import subprocess
from pathlib import Path

import pytest
from made_up_reports import compare_reports, repeat, report
from made_up_stacks import Site, Stacks
from test_html import MARKUP, ns_of

pytestmark = pytest.mark.usefixtures("yajl")

MS = 10**6
FLAME = "#difference-flame"
BASE = {"step": 1, "step/mlp": 20, "step/attention": 30, "step/old": 9}
NEW = {"step": 1, "step/mlp": 40, "step/attention": 24, "step/fused": 15}


def side(scopes, offset, runs=10):
    """Eight repeats that take turns with the other side's, with a little scatter."""
    repeats = []
    for turn in range(8):
        factor = MS * (1 + 0.004 * math.sin(turn * (offset + 2)))
        times = [round(sum(scopes.values()) * factor / 10) + i % 7 * 9000 for i in range(runs)]
        figures = {path: (10, round(ms * factor)) for path, ms in scopes.items()}
        repeats.append(repeat(2 * turn + offset, times, figures))
    return json.loads(json.dumps(report(repeats)).replace('"fused"', json.dumps(MARKUP)))


@pytest.fixture
def compare(lapwing, open_page):
    def open_one(base, new, *gate, status=0, **options):
        result = compare_reports(lapwing, base, new, *gate, "--format", "html", "-o", "page.html")
        assert (result.returncode, result.stdout, bool(result.stderr)) == (status, "", status == 2)
        page = open_page("page.html", **options)
        page.json = json.loads(compare_reports(lapwing, base, new, *gate, "--format=json").stdout)
        page.plain = compare_reports(lapwing, base, new, *gate).stdout
        return page

    return open_one


@pytest.fixture
def failed(compare):
    return lambda **options: compare(
        side(BASE, 0), side(NEW, 1), "--fail-above=3%", status=1, **options
    )


def test_it_opens_on_the_gate_without_scripts(failed):
    page = failed(scripts=False)
    assert page.text("#summary p") == page.plain.splitlines()[0]
    assert page.text("#summary p").startswith("Failed: 2 of ")
    row = next(row for row in page.rows("#stats") if row["name"] == "step › mlp")
    assert (row["base"], row["new"], row["verdict"]) == ("20.0 ms", "40.0 ms", "slower, fails")


def test_it_ends_on_the_machine_and_the_settings(compare):
    facts = [{"key": MARKUP, "value": MARKUP}]
    more = [{"key": "threads", "value": "2"}]
    page = compare(side(BASE, 0) | {"facts": facts}, side(NEW, 1) | {"facts": facts + more})
    shared = dict(zip(page.texts("#machine dt"), page.texts("#machine dd"), strict=True))
    assert shared == {"host": "bench1", "command": "./server", MARKUP: MARKUP}
    assert "threads was not given and is now 2" in page.text("#machine")


def test_ratios_stand_where_their_figures_say(failed):
    page = failed()
    shown = page.each(
        ".ratios tbody tr:not(.ratio-group)", "[...e.cells].map((c) => c.textContent)"
    )
    rows = [row for key in ("phases", "memory", "scopes", "calls") for row in page.json[key]]
    assert len(shown) == sum(row["low"] is not None for row in rows)
    table = {row["name"]: row for row in page.rows("#stats")}
    for name, _, *figures in shown:
        assert figures == [table[name][key] for key in ("change", "interval", "verdict")]

    one = page.each(".ratios", "parseFloat(e.style.getPropertyValue('--one'))")[0]
    lefts = page.each(".ratio-point", "parseFloat(e.style.left)")
    reach = {row[0]: left - one for row, left in zip(shown, lefts, strict=True)}
    logs = {row["name"]: math.log(row["ratio"] or 1) for row in page.json["scopes"]}
    assert reach["step › mlp"] > 0
    wanted = pytest.approx(logs["mlp"] / logs["attention"], rel=0.01)
    assert reach["step › mlp"] / reach["step › attention"] == wanted


def test_both_sides_have_a_distribution(failed):
    page = failed()
    assert page.texts(".runs-card .legend li") == ["base: base.json", "new: new.json"]
    typical = [text.removeprefix("typical ") for text in page.texts(".percentiles text")]
    execute = page.json["phases"][0]
    assert [execute[key]["value"] for key in ("base", "new")] == list(map(ns_of, typical))


def test_the_differential_graph_zooms_searches_and_sorts(failed):
    page = failed()
    rows = page.rows("#difference-tree")
    assert [row["name"] for row in rows] == ["step", "mlp", MARKUP, "old", "attention"]
    assert [row["change"] for row in rows[2:4]] == ["added", "removed"]
    assert page.json["scopes"][0]["new"]["total"] == ns_of(rows[0]["new"])
    assert page.texts(f"{FLAME} .is-faster .frame-name") == ["attention", "old"]

    mlp = f'{FLAME} [aria-label^="mlp, "]'
    share = "e.offsetWidth / e.parentNode.offsetWidth"
    assert page.each(mlp, share) == [pytest.approx(60 / 140, abs=0.01)]
    page.click(f"{FLAME} .segments button:last-child")
    assert page.each(mlp, share) == [pytest.approx(40 / 80, abs=0.01)]
    page.click(mlp)
    assert page.each(mlp, share) == [pytest.approx(1, abs=0.01)]
    page.click("#difference-tree th:nth-child(2) button")
    assert page.rows("#difference-tree")[1]["name"] == "attention"
    page.type(f"{FLAME} input", "old")
    assert [row["name"] for row in page.rows("#difference-tree")] == ["step", "old"]


def test_it_fits_a_narrow_window(failed):
    page = failed(width=360, dark=True)
    assert not page.overflows() and not page.texts("main img")


def test_single_runs_give_no_ratios_to_draw(compare):
    one = report([repeat(0, [MS], {"step": (1, MS)})])
    page = compare(one, one, "--fail-above=3%", status=2)
    assert page.text("#summary p").startswith("Not judged")
    assert not page.texts(".ratios, .runs-card") and page.texts(f"{FLAME} .frame")


def test_a_large_comparison_stays_small(lapwing, open_page):
    scopes = {f"op{i}": (10, 1000 + i) for i in range(10000)}
    large = report([repeat(0, [MS + i % 999 for i in range(200000)], scopes)])
    assert compare_reports(lapwing, large, large, "--format=html", "-opage.html").returncode == 0
    assert Path("page.html").stat().st_size < 5e6
    page = open_page("page.html")
    assert "one run in every 4 is plotted" in page.text(".runs-card .note")
    assert page.each("#difference-tree table", "e.ariaRowCount") == ["10001"]


def test_it_names_the_function_that_got_slower(lapwing, build_dir, open_page):
    for folder, ms in (("a", 500), ("b", 2500)):
        Stacks().add("solve", 1000).add([Site(MARKUP)], ms).write(build_dir, folder)
    subprocess.run([lapwing, "compare", "a", "b", "-o", "page.html"], check=True)
    page = open_page("page.html", width=400)
    assert "is slower: its own CPU time went from 500 ms to 2.50 s" in page.text("#summary")
    (row,) = page.rows("#summary")
    assert (row["name"], row["change"], row["verdict"]) == (MARKUP, "+2.00 s", "slower")
    assert not page.overflows()
