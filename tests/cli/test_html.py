"""The HTML report: its shell, its opening answer, its charts of runs, and the machine."""

import json
import os
import pty
import random
import re
import subprocess
from pathlib import Path

import pytest
from browser import SHIFT, Page

PROGRAMS = Path(__file__).parent / "programs"
NS_IN = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9}
ORDER, SPREAD = ".runs-card .order", ".runs-card .distribution"
MARKUP = "</script><!--<script>alert(1)</script><img src=x onerror=alert(2)>&amp;\"'</title>"


def ns_of(text):
    """What a time that is shown with three digits may stand for."""
    number, unit = text.split()
    return pytest.approx(float(number) * NS_IN[unit], rel=0.0051)


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def phase_of(report, name):
    return next(phase for phase in report["phases"] if phase["name"] == name)


def tooltip(page):
    assert not page.each("#tooltip", "e.hidden")[0]
    return dict(zip(page.texts("#tooltip dt"), page.texts("#tooltip dd"), strict=True))


def figures(page):
    labels, values = page.texts(".figures dt"), page.texts(".figures dd")
    return dict(reversed(list(zip(labels, values, strict=True))))


@pytest.fixture(scope="module")
def record(lapwing, compile_c, tmp_path_factory):
    program = compile_c((PROGRAMS / "for_pages.c").read_text())

    def make(*arguments):
        folder = tmp_path_factory.mktemp("recording") / "run"
        run(lapwing, "run", "-o", folder, "--", program, *arguments)
        return folder

    return make


@pytest.fixture(scope="module")
def phases(record):
    return record("phases", "step")


def test_the_answer_needs_no_script_and_has_the_reports_figures(lapwing, phases, open_report):
    page = open_report(phases, scripts=False)
    assert page.text("#summary p") == run(lapwing, "report", phases).stdout.splitlines()[0]
    assert page.report["usage"]["wall_ns"] == ns_of(figures(page)["wall"])
    rows = page.rows("#phases")
    assert [row["name"] for row in rows] == ["load", "step", "execute"]
    for key in ("total", "first", "min", "mean", "p50", "p90", "p99", "max"):
        assert phase_of(page.report, "execute")[f"{key}_ns"] == ns_of(rows[2][key])
    flat = {each["name"]: each for each in page.report["flat"]}
    costliest = page.rows("#scopes")[0]
    assert flat[costliest["name"]]["self_ns"] == max(each["self_ns"] for each in flat.values())
    assert flat[costliest["name"]]["self_ns"] == ns_of(costliest["self"])


def test_the_keyboard_reads_each_run_in_order(phases, open_report):
    page = open_report(phases)
    times = phase_of(page.report, "execute")["run_ns"]
    page.focus(ORDER)
    for key, modifiers, number in [
        ("ArrowLeft", 0, 1),
        ("ArrowRight", 0, 2),
        ("End", 0, 120),
        ("ArrowLeft", SHIFT, 114),
    ]:
        page.press(key, modifiers)
        assert tooltip(page)["run"] == str(number)
        assert times[number - 1] == ns_of(tooltip(page)["time"])
    page.press("Escape")
    assert page.each("#tooltip", "e.hidden") == [True]


def test_a_run_is_drawn_where_its_axes_say(phases, open_report):
    page = open_report(phases)
    page.hover(ORDER, 0.6, 0.1)
    assert tooltip(page)["run"] == "71"
    middle = "(({y, height}) => y + height / 2)(e.getBoundingClientRect())"
    labels = page.texts(f"{ORDER} .tick[text-anchor=end]")
    lines = list(zip(labels, page.each(f"{ORDER} .grid", middle), strict=True))
    assert len(lines) > 2 and "(log scale)" in page.text(f"{ORDER} .title")
    slow, (place,) = (
        phase_of(page.report, "execute")["run_ns"][70],
        page.each(f"{ORDER} .cursor", middle),
    )
    for label, y in lines:
        assert abs(place - y) < 2 or (place < y) == (slow > ns_of(label).expected)


def test_the_distribution_marks_the_percentiles_and_accounts_for_every_run(phases, open_report):
    page = open_report(phases)
    execute = phase_of(page.report, "execute")
    marks = [text.removesuffix(" →").split(" ", 1) for text in page.texts(".percentiles text")]
    assert [name for name, _ in marks] == ["p50", "p90", "p99"]
    assert all(execute[f"{name}_ns"] == ns_of(text) for name, text in marks)
    beyond = int(re.search(r"short of (\d+) slower run", page.text(".runs-card .note"))[1])
    page.focus(SPREAD)
    page.press("End")
    assert tooltip(page)["this fast or faster"] == f"{(120 - beyond) / 1.2:.1f}%"


def test_another_phase_can_be_chosen(phases, open_report):
    page = open_report(phases)
    assert page.texts(".runs-card [aria-pressed=true]") == ["execute"]
    page.click(".runs-card .segments button")
    page.focus(ORDER)
    page.press("End")
    assert (page.text("#tooltip strong"), tooltip(page)["run"]) == ("step", "3")
    assert len(page.texts(".percentiles text")) == 1


def test_memory_is_shown_by_phase_and_sorts(phases, open_report):
    page = open_report(phases)
    load = phase_of(page.report, "load")
    kinds = page.each(".phase-memory tbody tr:first-child i", "e.style.getPropertyValue('--share')")
    parts = [load["start_rss_bytes"], load["rss_growth_bytes"], 32 << 20]
    assert [float(each) for each in kinds] == pytest.approx(
        [p / sum(parts) for p in parts], abs=0.02
    )
    for place in (0, -1):
        page.click(".phase-memory th:nth-child(4) button")
        assert page.rows(".phase-memory")[place]["name"] == "load"


def test_memory_by_phase_of_several_processes_is_that_of_one(lapwing, phases, open_report):
    command = json.loads(run(lapwing, "report", phases, "--format", "json").stdout)["processes"]
    for _ in range(2):
        run(lapwing, "run", "-o", "out", "--append", "--", *command[0]["command"].split())
    page = open_report("out")
    assert float(page.rows(".phase-memory")[0]["growth"].split()[0]) == pytest.approx(32, abs=1)
    assert "the one that went highest" in page.text(".phase-memory .note")


def test_a_run_has_its_machine_on_the_page_but_not_in_its_summary(lapwing, open_report):
    summary = run(lapwing, "run", "-o", "run", "--", "true").stderr
    page, names = open_report("run"), os.uname()
    machine = dict(zip(page.texts("#machine dt"), page.texts("#machine dd"), strict=True))
    assert machine["system"] == f"{names.sysname} {names.release} {names.machine}"
    assert machine["CPUs allowed"] == str(len(os.sched_getaffinity(0)))
    assert page.texts("#machine h3") == ["Machine"]
    assert "Facts" not in summary and names.release not in summary
    assert names.release in open_report("run", scripts=False).text("#machine")


def test_a_long_list_of_runs_is_thinned_and_says_so(record, open_report):
    page = open_report(record("runs", "130000"))
    execute = phase_of(page.report, "execute")
    assert "one run in every 2 is plotted" in page.text(".runs-card .note")
    assert execute["p50_ns"] == ns_of(page.text(".percentiles text").removeprefix("p50 "))
    page.focus(ORDER)
    page.press("End")
    assert tooltip(page)["run"] == "129,999"
    assert execute["run_ns"][129998] == ns_of(tooltip(page)["time"])


@pytest.mark.parametrize(
    ("name", "shown"),
    [(MARKUP, MARKUP), (b"a\x1b\n\xe2\x80\xaeb", r"a\x1b\n\u202eb"), ("W" * 200, "W" * 200)],
    ids=["markup", "controls", "long"],
)
def test_a_name_stays_text_and_fits_a_narrow_window(record, open_report, name, shown):
    page = open_report(record("phases", name), width=360)
    assert page.rows("#phases")[1]["name"] == shown
    assert shown in [row["name"] for row in page.rows("#scopes")]
    assert shown in page.texts(".runs-card :is(option, button)")
    assert page.evaluate("document.title").endswith(" · Lapwing report")
    assert not page.texts("img") and not page.overflows()


def test_a_killed_run_opens_on_where_it_was_and_its_warnings(record, open_report):
    page = open_report(record("killed"))
    assert page.text("#summary .failure") == "The process was killed by SIGKILL in serve › decode."
    assert "serve › decode" in page.text("#summary .item")
    assert "includes open calls" in page.each("#scopes abbr", "e.title")[0]
    warnings = [f"warning: {each['message']}" for each in page.report["warnings"]]
    assert warnings and page.texts("#summary p:has(> .warning)") == warnings


def test_a_recording_without_scopes_says_how_to_get_some(lapwing, open_report):
    run(lapwing, "run", "-o", "run", "--", "true")
    page = open_report("run")
    assert page.text("#summary .strong").startswith("Ran for ")
    assert 'LAPWING_SCOPE("name")' in page.text("#summary .advice")
    assert not page.texts("#benchmarks, #phases, #scopes, #flame, #ranks")
    assert page.report["processes"][0]["host"] in page.texts("#machine dd")


def test_bench_writes_a_page_with_its_verdict_and_settings(lapwing, open_page):
    commands = ["-c", "true", "-c", "sleep 0.05", "--runs", "6", "--warmup", "1", "--seed", "7"]
    Path("ab.html").write_text(
        run(lapwing, "bench", "-o", "ab", *commands, "--format", "html").stdout
    )
    report = json.loads(run(lapwing, "report", "ab", "--format", "json").stdout)
    page = open_page("ab.html")
    assert figures(page)["verdict"] == report["comparison"]["verdict"]
    assert page.texts(".runs-card .legend li") == ["true", "sleep 0.05"]
    page.focus(ORDER)
    page.press("ArrowDown")
    assert report["benchmarks"][0]["candidates"][1]["run_ns"][0] == ns_of(tooltip(page)["time"])
    settings = dict(zip(page.texts("#machine dt"), page.texts("#machine dd"), strict=True))
    assert [settings[key] for key in ("runs", "warm-up runs", "seed of the order")] == [
        "6",
        "1",
        "7",
    ]


def test_a_candidates_name_stays_text(lapwing, open_report):
    names = ["--name", MARKUP, "--name", "W" * 200]
    run(lapwing, "bench", "-o", "ab", "-c", "true", "-c", "true 2", *names, "--runs", "5")
    page = open_report("ab", width=360)
    assert page.texts(".runs-card .legend li") == [MARKUP, "W" * 200]
    assert MARKUP in page.text("#summary .strong")
    page.focus(ORDER)
    assert page.text("#tooltip strong") == MARKUP
    assert not page.texts("img") and not page.overflows()


def test_every_candidate_of_a_sweep_is_charted_beside_the_first(lapwing, open_report):
    sweep = ["--sweep", "n=0,1,2,3,4,5,6,7", "-c", "true {n}", "--runs", "2", "--warmup", "0"]
    run(lapwing, "bench", "-o", "sweep", *sweep)
    page = open_report("sweep")
    names = [each["name"] for each in page.report["benchmarks"][0]["candidates"]]
    assert page.texts(".runs-card .legend li") == names[:6]
    page.click(".runs-card .segments button:last-child")
    assert page.texts(".runs-card .legend li") == [names[0], *names[6:]]


def test_the_page_follows_the_theme_the_width_and_its_links(phases, open_report):
    page = open_report(phases, dark=True)
    ground = "Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0])"
    assert page.evaluate(ground) < 64
    page.focus("button.theme")
    page.press("Enter")
    assert page.evaluate(ground) > 192
    page.resize(360)
    assert 280 < page.each(ORDER, "e.clientWidth")[0] < 360 and not page.overflows()
    assert page.each("header nav a", "e.hash") == page.each("main > section", "'#' + e.id")
    page.click("header nav a[href='#machine']")
    assert page.texts("header [aria-current=true]") == ["Machine"]
    page.evaluate("scrollTo({top: 0, behavior: 'instant'})")
    page.wait_for("document.querySelector('header nav').scrollLeft == 0")


def test_the_pages_units_are_those_of_the_text(
    compile_c, source_dir, build_dir, phases, open_report
):
    flags = [f"-I{source_dir / 'src'}", build_dir / "lib" / "liblapwing.a"]
    program = compile_c((PROGRAMS / "units.c").read_text(), *flags)
    chance = random.Random(7)
    numbers = [0, 0.5, 0.995, 1, 999.4, 999.5, 1125, 1152, 12250, 100500, 999500, 3600e9]
    numbers += [10 ** chance.uniform(-5, 16) for _ in range(2000)]
    numbers += [chance.randrange(10 ** chance.randrange(1, 8)) for _ in range(2000)]
    text = subprocess.check_output([program], input="".join(f"{n}\n" for n in numbers), text=True)
    shown = open_report(phases).evaluate(f"""(async () => {{
        const source = document.querySelector('[data-module="units.js"]').text;
        const blob = new Blob([source], {{type: "text/javascript"}});
        const u = await import(URL.createObjectURL(blob));
        return {numbers}.map((n) => [u.time(n), u.fineTime(n), u.bytes(n), u.value(n),
            u.count(Math.floor(n)), u.cores(n), u.share(n), u.change(n)].join("|"));
    }})()""")
    assert shown == text.splitlines()


def test_the_pages_policy_forbids_fetching_and_the_harness_notices(lapwing, phases, browser):
    run(lapwing, "report", phases, "--format", "html", "-o", "page.html")
    page = Page(browser, "page.html")
    assert not page.problems()
    assert page.evaluate("fetch('data:,x').then(() => 'fetched', () => 'refused')") == "refused"
    page.evaluate("reportError(new Error('on purpose'))")
    page.settle()
    problems = str(page.problems())
    page.close()
    assert "Content Security Policy" in problems and "on purpose" in problems


def test_options_that_a_page_would_ignore_are_refused(lapwing, phases):
    for option in (["--view", "tree"], ["--min-share", "1%"], ["--from", "1s"]):
        result = run(lapwing, "report", phases, "--format", "html", *option)
        assert (result.returncode, result.stdout) == (2, "")


def test_a_page_is_not_written_to_a_terminal(lapwing, phases):
    ends = pty.openpty()
    for command in (["report", phases], ["bench", "-c", "true"]):
        arguments = [lapwing, *command, "--format", "html"]
        result = subprocess.run(
            arguments, stdout=ends[1], stderr=subprocess.PIPE, timeout=60, check=False
        )
        assert result.returncode == 2 and b"send it to a file" in result.stderr
    for end in ends:
        os.close(end)


def test_a_failed_write_is_an_error(lapwing, phases):
    result = run(lapwing, "report", phases, "--format", "html", "-o", "/dev/full")
    assert result.returncode == 2 and "No space left" in result.stderr


def test_the_library_carries_none_of_the_page(build_dir):
    for library in ("liblapwing.a", "liblapwing.so"):
        assert b"createObjectURL" not in (build_dir / "lib" / library).read_bytes()
