"""The page's timeline, in Chromium. The programs' clock moves only when they say so."""

import os
import subprocess

import pytest
from browser import CTRL, SHIFT

pytest_plugins = ["gpu_standins"]

SECOND = 10**9
TRACKS, PLOTS = "#timeline .tracks", "#timeline .plots"
SEARCH = "#timeline input[type=search]"
NAPS = """
#include <lapwing/lapwing.h>
#include <unistd.h>
int main(void)
{
    for (int i = 0; i < 3; i++) {
        LAPWING_PHASE("nap");
        usleep(100000);
    }
}
"""
# The page's own reader, given the page's own data.
READ_SLICES = """(async () => {
    const source = document.querySelector('[data-module="timeline/data.js"]').text.replace(
        /^import .*/m,
        "const data = () => JSON.parse(document.querySelector('[data-name=timeline]').text);");
    const blob = new Blob([source], {type: "text/javascript"});
    const [{lanes}] = (await import(URL.createObjectURL(blob))).readTimeline([]).tracks;
    return lanes.flatMap((lane, depth) =>
        lane.map((b) => [b.name, b.start, b.busy, depth].join(' ')));
})()"""


@pytest.fixture(scope="module")
def program(compile_c, source_dir):
    return compile_c((source_dir / "tests/cli/programs/traced.c").read_text())


@pytest.fixture
def open_run(program, open_report):
    def run(*arguments, timeline="64M", **options):
        settings = {"LAPWING_OUTPUT": "out", "LAPWING_CYCLE_COUNTER": "0"}
        settings |= {"LAPWING_TIMELINE": timeline} if timeline else {}
        command = [program, *arguments]
        printed = subprocess.run(
            command, env=os.environ | settings, capture_output=True, check=False
        )
        page = open_report("out", **options)
        page.printed = printed.stdout.decode()
        return page

    return run


def shown(page):
    return tuple(page.each("#timeline .range", "[+e.dataset.from, +e.dataset.to]")[0])


def tooltip(page):
    assert page.each("#tooltip", "e.hidden") == [False]
    rows = dict(zip(page.texts("#tooltip dt"), page.texts("#tooltip dd"), strict=True))
    return rows | {"title": page.text("#tooltip strong"), "note": "".join(page.texts("#tooltip p"))}


def after(page, *keys):
    for key in keys:
        page.press(key)
    return tooltip(page)


def drag(page, selector, start, end):
    start, end = page.point(selector, start), page.point(selector, end)
    page.mouse("Pressed", start, button="left", buttons=1, clickCount=1)
    page.mouse("Moved", end, button="left", buttons=1)
    page.mouse("Released", end, button="left", clickCount=1)


def picture(page):
    return page.each(f"{TRACKS} canvas", "e.toDataURL()")[0]


def test_the_keyboard_reaches_every_kind_of_event(open_run):
    page = open_run("everything")
    assert shown(page) == (0, 10 * SECOND + 4100)
    assert not page.texts("#timeline .thinned")
    page.focus(TRACKS)
    assert after(page, "ArrowDown").items() >= {"title": "outer", "Duration": "10.0 s"}.items()
    assert after(page, "ArrowDown")["title"] == "long"
    lap = after(page, "ArrowLeft")
    assert (lap["title"], lap["Start"], lap["Duration"]) == ("cycle 100", "2.00 µs", "1.00 µs")
    assert after(page, "ArrowDown")["title"] == "mark"
    unended = after(page, "ArrowDown")
    assert (unended["title"], unended["Duration"]) == ("abandoned", "≥ 100 ns")
    assert after(page, "ArrowDown")["title"] == "net/request"
    assert after(page, "ArrowDown", "ArrowDown", "ArrowRight")["Value"] == "12.5"


def test_keys_and_buttons_zoom_and_pan(open_run):
    page = open_run("trees")
    whole = shown(page)
    page.click("[aria-label='Zoom in']")
    assert shown(page) == pytest.approx((whole[1] / 4, whole[1] * 3 / 4))
    page.focus(TRACKS)
    page.press("ArrowRight", SHIFT)
    assert shown(page)[0] == pytest.approx(whole[1] * 0.35)
    for key in "ddds":
        page.press(key)
    assert shown(page) == pytest.approx(whole)
    page.press("w")
    page.press("0")
    assert shown(page) == whole


def test_the_mouse_zooms_pans_and_points(open_run):
    page = open_run("everything")
    total, before = shown(page)[1], picture(page)
    page.mouse("Wheel", page.point(TRACKS, 0.9), deltaX=0, deltaY=-50, modifiers=CTRL)
    start, end = shown(page)
    assert end - start < total * 0.7 and start > total - end
    drag(page, TRACKS, 0.5, 0.6)
    assert shown(page)[0] < start and picture(page) != before
    page.click("[aria-label='Show the whole run']")
    drag(page, "#timeline .overview", 0.5, 0.6)
    start, end = shown(page)
    assert total * 0.1 < end - start < total * 0.15
    corner = page.point(TRACKS, 0.5, 0)
    on_second_level = corner | {"y": corner["y"] + 58}
    page.mouse("Moved", on_second_level)
    assert tooltip(page)["title"] == "long"
    for kind in ("Pressed", "Released"):
        page.mouse(kind, on_second_level, button="left", clickCount=2)
    assert shown(page) == (0, total)


def test_two_fingers_zoom_in_a_narrow_window(open_run):
    page = open_run("everything", width=360, dark=True)
    total = shown(page)[1]
    for kind, reach in [("Start", 0.05), ("Move", 0.1), ("Move", 0.2)]:
        fingers = [page.point(TRACKS, 0.6 + side * reach) | {"id": side + 1} for side in (-1, 1)]
        page.call("Input.dispatchTouchEvent", type=f"touch{kind}", touchPoints=fingers)
    page.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
    page.settle()
    start, end = shown(page)
    assert end - start == pytest.approx(total / 4, rel=0.1)
    assert not page.overflows()


def test_every_slice_arrives_exactly(open_run):
    page = open_run("trees")
    assert sorted(page.evaluate(READ_SLICES)) == sorted(page.printed.splitlines())


def test_a_thinned_timeline_says_so_and_keeps_the_stall(open_run):
    page = open_run("crowd")
    assert os.path.getsize("report0.html") < 4e6
    note = page.text("#timeline .thinned")
    assert "Of 1.00M events" in note and "longer than 100 ns" in note and "perfetto" in note
    page.focus(TRACKS)
    merged = after(page, "ArrowDown")
    calls = int(merged["title"].removesuffix(" × tick"))
    assert merged["Their total"] == f"{calls / 10:.2f} µs (100%)" and "Merged" in merged["note"]
    page.type(SEARCH, "STAL")
    stall = after(page, "Enter")
    assert (stall["title"], stall["Start"], stall["Duration"]) == ("stall", "60.00 ms", "1.00 ms")
    page.type(SEARCH, "?")
    page.press("Enter")
    assert "No match" in page.text("#timeline .toolbar")


def test_names_stay_text(open_run):
    names = ["</script><img src=x onerror=alert(1)>", "__proto__", "a\nb", "é" * 2000]
    page = open_run("names", *names)
    page.focus(TRACKS)
    titles = [after(page, key)["title"] for key in ["ArrowDown", *["ArrowRight"] * 3]]
    assert titles[:3] == [*names[:2], "a\\nb"] and titles[3].startswith("é" * 500)
    assert not page.texts("img") and not page.overflows()


def test_phases_that_take_turns_have_a_band_for_each_run(open_run):
    page = open_run("turns")
    page.focus(PLOTS)
    assert after(page, "ArrowDown", "ArrowRight")["Start"] == "2.00 s"
    killed = after(page, "ArrowRight", "ArrowRight")
    assert (killed["title"], killed["note"]) == ("unload", "It had not ended.")


def test_a_phase_killed_in_a_later_run_is_drawn_to_its_end(lapwing, compile_c, open_report):
    program = compile_c(NAPS.replace("usleep(100000);", "usleep(100000); if (i == 2) _exit(0);"))
    subprocess.run([lapwing, "run", "-o", "out", "--timeline", "--", program], check=True)
    page = open_report("out")
    page.focus(PLOTS)
    page.press("ArrowDown")
    last = after(page, "ArrowRight", "ArrowRight")
    assert last["title"] == "nap" and "not ended" in last["note"]


def test_each_process_of_a_repeated_run_has_its_phases(lapwing, compile_c, open_report):
    program = compile_c(NAPS)
    for _ in range(2):
        subprocess.run([lapwing, "run", "-o", "out", "--append", "--", program], check=True)
    page = open_report("out")
    page.focus(PLOTS)
    first, second = after(page, "ArrowDown"), after(page, "ArrowRight")
    assert first["Runs"] == second["Runs"] == "3" and first["Start"] != second["Start"]


def test_resources_and_phases_need_no_timeline(lapwing, compile_c, open_report):
    program = compile_c(NAPS)
    subprocess.run([lapwing, "run", "-o", "out", "--", program], check=True)
    page = open_report("out")
    assert "--timeline" in page.text("#timeline") and page.each(TRACKS, "e.hidden") == [True]
    page.focus(PLOTS)
    assert after(page, "ArrowDown").items() >= {"title": "nap", "Runs": "3"}.items()
    assert after(page, "ArrowDown")["tree CPU"].endswith(" cores")
    assert "iB" in after(page, "ArrowDown")["tree RSS"]


@pytest.mark.usefixtures("standins")
def test_gpus_are_plotted(lapwing, open_report, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    script = 'echo $$ 700 80 >part; mv part "$STANDIN_LOAD"; sleep 1'
    subprocess.run([lapwing, "run", "-o", "out", "--", "sh", "-c", script], check=True)
    page = open_report("out")
    page.focus(PLOTS)
    page.press("ArrowDown")
    for _ in range(35):
        page.press("ArrowRight")
    utilization = after(page, "ArrowDown", "ArrowDown")
    assert utilization["title"].startswith("GPU utilization") and "80.0%" in utilization.values()
    assert "800 MiB" in after(page, "ArrowDown").values()


def test_a_recording_with_nothing_over_time_has_no_timeline(open_run):
    assert not open_run("everything", timeline=None).texts("#timeline")
