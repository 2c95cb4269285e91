"""The page of an imported trace in Chromium, and its exports in Perfetto's trace processor."""

import subprocess
from pathlib import Path

import pytest
import trace_processor
from trace_files import GEMM, HOST, RELU, call, save, training, work

pytestmark = pytest.mark.usefixtures("yajl")

US = 1000
STREAMS, SEARCH = "#timeline .streams", "#timeline input[type=search]"
KERNELS, GAPS = '[aria-label="Kernels"]', '[aria-label^="Idle gaps"]'


@pytest.fixture
def open_trace(open_report):
    return lambda events, **options: open_report(save(Path("trace.json"), events), **options)


def pairs(page, selector):
    return dict(zip(page.texts(f"{selector} dt"), page.texts(f"{selector} dd"), strict=True))


def find(page, text):
    page.type(SEARCH, text)
    page.press("Enter")
    return pairs(page, "#tooltip")


def test_the_top_leads_with_the_gpu_and_claims_nothing_that_a_trace_lacks(open_trace):
    page = open_trace(training())
    figures = pairs(page, "#summary")
    assert next(iter(figures.items())) == ("GPU busy", "56.0%")
    assert figures["communication not hidden"] == "450 µs"
    assert not {"CPU", "peak RSS"} & set(figures)
    machine = pairs(page, "#machine")
    assert machine["GPU"] == "Test GPU" and "started" not in machine
    assert page.each("main > section", "e.id")[:3] == ["summary", "timeline", "gpus"]


def test_streams_stay_in_sight_under_deep_calls(open_trace):
    deep = [call(f"level {i}", 10 + i, 250 - 2 * i) for i in range(100)]
    page = open_trace(training() + deep)
    page.click("#timeline .segments button:last-child")
    (card,) = page.each("#timeline .card", "e.clientHeight")
    assert card < 900
    assert page.each(STREAMS, "e.scrollHeight == e.clientHeight && e.clientHeight > 40") == [True]
    for down, name in ((0.2, "GPU 0 stream 7"), (0.7, "GPU 0 stream 20")):
        page.hover(STREAMS, 0.03, down)
        assert (page.text("#tooltip strong"), pairs(page, "#tooltip")) == (name, {})


def test_streams_have_room_beyond_the_limit_on_tracks(open_trace):
    threads = [call("wait", 0, 10, tid=HOST + 100 + i) for i in range(8200)]
    page = open_trace(training() + threads)
    assert "no room for the tracks" in page.text("#timeline .thinned")
    assert find(page, "wgrad")["Track"] == "GPU 0 stream 7"


def test_a_long_kernel_name_is_short_on_the_timeline_and_whole_in_the_table(open_trace):
    name = f"void demo::long_kernel<demo::Tile>({'SomeArgument, ' * 300}int)"
    page = open_trace([*training(), work(name, 910, 50)], width=400)
    assert find(page, "someargument")["Duration"] == "50.0 µs"
    assert page.text("#tooltip strong") == "long_kernel<Tile>"
    assert page.text("#tooltip p").startswith(name[:200])
    assert page.each("#tooltip", "e.scrollWidth <= e.clientWidth") == [True]
    assert name in page.each(f"{KERNELS} tbody span", "e.title")
    assert not page.overflows()


def test_the_tables_sort_by_their_figures_and_show_more(open_trace):
    others = [work(f"k{i}", 10_000 * (i + 1), 700 + 100 * i) for i in range(12)]
    page = open_trace(training() + others)
    assert [row["name"] for row in page.rows(KERNELS)] == [f"k{i}" for i in range(11, 1, -1)]
    for _ in range(2):
        page.click(f"{KERNELS} th:nth-child(3) button")
    totals = [row["total"] for row in page.rows(KERNELS)]
    assert totals[:2] == ["120 µs", "450 µs"] and totals[-3:] == ["1.00 ms", "1.10 ms", "1.20 ms"]
    assert page.each(f"{KERNELS} tbody span", "e.title")[0] == RELU
    page.click(f"div:has(> .scroll > {KERNELS}) > .more")
    assert len(page.rows(KERNELS)) == 16


def test_a_gap_leads_to_its_place_on_the_timeline(open_trace):
    page = open_trace(training())
    page.click(f"{GAPS} tbody tr:nth-child(2) a")
    assert page.each("#timeline .range", "[+e.dataset.from, +e.dataset.to]") == [
        [1875 * US, 2325 * US]
    ]


def test_the_flame_graph_has_each_scopes_gpu_time(open_trace):
    page = open_trace(training())
    rows = {row["name"]: row["GPU"] for row in page.rows("#scope-tree")}
    assert (rows["forward"], rows["backward"], rows["load"]) == ("720 µs", "1.05 ms", "")
    figures = pairs(page, "#scope-detail .detail-figures")
    assert page.text("#scope-detail h3") == "ProfilerStep"
    assert (figures["GPU"], figures["GPU self"]) == ("1.83 ms", "0 ns")


def test_the_page_of_a_saved_report_has_the_tables_and_no_links(lapwing, open_report):
    trace = save(Path("trace.json"), training())
    subprocess.run([lapwing, "report", trace, "--format=json", "-o", "saved.json"], check=True)
    page = open_report("saved.json")
    assert page.rows(GAPS) and not page.texts(f"{GAPS} a")
    assert GEMM in page.each(f"{KERNELS} tbody span", "e.title")


def test_a_comparisons_page_names_and_charts_the_kernel(lapwing, open_page):
    sides = [save(Path(f"{gemm}.json"), training(6, gemm)) for gemm in (100, 200)]
    subprocess.run([lapwing, "compare", *sides, "-o", "compared.html"], check=True)
    page = open_page("compared.html")
    assert "cutlass" in page.text("#summary .item")
    (slower,) = page.texts("#comparison .is-slower th")
    assert "cutlass" in slower
    assert "GPU busy time" in page.texts("#comparison th")


@pytest.mark.parametrize("form", ["chrome", "perfetto"])
def test_exports_keep_tracks_apart_whatever_their_ids(lapwing, require, form):
    require(trace_processor.ENGINE and trace_processor.DENO.exists(), "Perfetto and Deno")
    ids = [(HOST, -5), (HOST, -1), (HOST, 2**32 + HOST), (HOST, 2**47), (HOST, "worker")]
    ids += [("server", "main"), (2**40, 2**40), (-7, -7)]
    odd = [call(f"odd {i}", i, 100, pid=pid, tid=tid) for i, (pid, tid) in enumerate(ids)]
    trace = save(Path("trace.json"), training() + odd)
    subprocess.run([lapwing, "report", trace, "--format", form, "-o", "export"], check=True)
    errors, tracks = trace_processor.query(
        "export",
        "select name from stats where severity != 'info' and value > 0",
        "select thread.name, count(*) from slice join thread_track t on t.id = track_id "
        "join thread using (utid) group by utid",
    )
    assert errors == []
    assert len(tracks) == len(ids) + 4
    named = {("GPU 0 stream 7", 12), ("GPU 0 stream 20", 3), ("(thread -5)", 1), ("main", 1)}
    assert named <= set(tracks)


def test_a_total_that_was_lowered_is_marked_and_its_calls_are_not(open_trace):
    page = open_trace([call("loop", 0, 200), call("a", 0, 150), call("b", 50, 150)])
    rows = {row["name"]: (row["total"], row["p50"]) for row in page.rows("#scope-tree")}
    shared = ("~100 µs", "150 µs")
    assert rows == {"loop": ("200 µs", "200 µs"), "a": shared, "b": shared}
